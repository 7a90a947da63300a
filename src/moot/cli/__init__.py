"""The command line: parse, call the API, render."""

import gc
import importlib
import os
import signal
import sys
from itertools import pairwise
from typing import NoReturn

import click
import msgspec

from moot.core.base import MootError
from moot.core.result import Coverage, Usage
from moot.report.escape import plain

COMMANDS = {
    "review": "runs:review",
    "ask": "runs:ask",
    "debate": "runs:debate",
    "resume": "runs:resume",
    "show": "history:show",
    "log": "history:log",
    "decide": "history:decide",
    "stats": "history:stats",
    "init": "setup:init",
    "doctor": "setup:doctor",
    "hook": "hook:hook",
    "mcp": "mcp:command",
    "comment": "github:command",
    "slack": "slack:slack",
    "completion": "setup:completion",
}


class Commands(click.Group):
    """Imports only the command that is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"moot.cli.{module}"), name)
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="moot")
def moot() -> None:
    """Models from different labs debate a change, a plan or a decision.

    \b
    Exit: 0 approved or answered, 1 stopped, 2 bad usage or input, 3 inconclusive, 4 waiting.
    """


def main() -> NoReturn:
    """The one error boundary. Whatever goes wrong, the exit code is never 0 and never a verdict's."""
    gc.set_threshold(500_000)  # The provider libraries make garbage collection a third of start-up.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it as ignored.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        code = moot(standalone_mode=False, color=False if os.environ.get("NO_COLOR") else None) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = 2
    except click.ClickException as error:
        code = _fail(f"{error.format_message()} See --help.", 2)
    except MootError as error:
        code = _fail(str(error), 2)
    except click.Abort:
        code = _fail("Interrupted. Finished calls are kept: `moot resume last` goes on.", 130)
    except Exception as error:
        if os.environ.get("MOOT_DEBUG"):
            raise
        code = _fail(f"Unexpected {type(error).__name__}: {error}. Set MOOT_DEBUG=1 for details.", 3)
    gc.freeze()
    sys.exit(code)


def _fail(message: str, code: int) -> int:
    click.echo("moot: " + "\n".join(map(plain, message.splitlines())), err=True)
    if {"--json", "--format=json"} & set(sys.argv) or ("--format", "json") in pairwise(sys.argv):
        nothing: dict[str, object] = {
            "id": None,
            "status": "inconclusive",
            "verdict": None,
            "findings": [],
            "seats": [],
        }
        failure = {
            **nothing,
            "coverage": Coverage(),
            "usage": Usage(),
            "error": plain(message),
            "exit_code": code,
        }
        click.echo(msgspec.json.encode(failure))
    return code
