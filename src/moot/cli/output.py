"""Running to the end with progress on stderr, and printing the result on stdout."""

import importlib
import shutil
from typing import Any, NamedTuple, Self

import click
import msgspec

from moot import api
from moot.core.result import Result
from moot.core.spec import Spec
from moot.report import terminal


class Output(NamedTuple):
    format: str = "text"
    explain: bool = False
    exit_zero: bool = False

    @classmethod
    def take(cls, options: dict[str, Any]) -> Self:
        """Take the output options out of a command's options."""
        named = options.pop("format")
        flagged = [name for name in ("json", "markdown", "html") if options.pop(f"as_{name}", False)]
        chosen = flagged[0] if flagged else named or "text"
        return cls(chosen, options.pop("explain"), options.pop("exit_zero", False))

    def show(self, result: Result) -> int:
        """Print the result, and return the exit code."""
        if self.format == "json":
            echo_json(result)
        elif self.format == "text":
            width = min(shutil.get_terminal_size((100, 24)).columns, 120)
            click.echo(terminal.render(result, width=width, everything=self.explain, arithmetic=self.explain))
        else:
            module = "annotations" if self.format == "github" else self.format
            click.echo(importlib.import_module(f"moot.report.{module}").render(result).encode())
        return 0 if self.exit_zero else result.exit_code


def echo_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def finished(prepared: Spec | Result) -> Result:
    if not isinstance(prepared, Spec):
        return prepared
    import asyncio

    from moot.cli.progress import progress

    with progress() as on_event:
        return asyncio.run(api.finish(prepared, on_event))
