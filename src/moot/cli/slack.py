"""`moot slack`."""

import contextlib
import math
import re
from collections.abc import Callable
from typing import Any

import click

from moot.api.setup import missing_extra
from moot.cli.options import F, overrides_from
from moot.core.base import MootError
from moot.slack.manifest import MANIFEST
from moot.slack.policy import DIRECT, Policy

DEFAULT = Policy()


def _setting(flag: str, name: str, **more: Any) -> Callable[[F], F]:
    variable = f"MOOT_SLACK_{name.upper()}"
    return click.option(flag, name, envvar=variable, show_envvar=True, show_default=True, **more)


def _ids(flag: str, name: str, pattern: str, example: str, help: str) -> Callable[[F], F]:
    """A name in place of an id would match nobody, and an empty list would let everybody in."""

    def parse(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> frozenset[str]:
        ids = " ".join(values).replace(",", " ").split()
        for given in ids or values:
            if not re.fullmatch(pattern, given):
                raise click.BadParameter(f"{given!r} is not a Slack id, such as {example}.")
        return frozenset(ids)

    return _setting(flag, name, multiple=True, metavar="ID", callback=parse, help=help)


def _dollars(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("Give an amount above zero.")
    return value


@click.command()
@click.option("--manifest", is_flag=True, help="Print the app manifest, and exit.")
@_ids("--allow-user", "users", r"[UW][A-Z0-9]+", "U012AB3CD", "Answer only these people.")
@_ids(
    "--allow-channel",
    "channels",
    rf"[CGD][A-Z0-9]+|{DIRECT}",
    "C012AB3CD",
    "Answer only here. `dm` is every DM.",
)
@_ids("--allow-workspace", "workspaces", r"[TE][A-Z0-9]+", "T012AB3CD", "Answer this workspace's people too.")
@_setting(
    "--per-hour",
    "per_hour",
    type=click.IntRange(1),
    default=DEFAULT.per_hour,
    help="Questions from each person.",
)
@_setting(
    "--daily-budget",
    "daily_budget",
    type=float,
    callback=_dollars,
    default=DEFAULT.daily_budget,
    metavar="USD",
    help="A hard cap on any 24 hours.",
)
@_setting(
    "--daily-tokens",
    "daily_tokens",
    type=click.IntRange(0),
    default=DEFAULT.daily_tokens,
    help="The same for models without a known price.",
)
@_setting(
    "--budget", "budget", type=float, callback=_dollars, metavar="USD", help="A hard cap on each question."
)
@click.option("--seat", "seats", metavar="[ROLE=]MODEL", multiple=True, help="Repeat it for each seat.")
@click.option("--judge", metavar="MODEL", help="The panel's judge, and the debate's scribe.")
def slack(manifest: bool, **options: Any) -> int:
    """Answer mentions, direct messages and /moot in Slack.

    It needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN in the environment. Lists of ids take commas.
    """
    if manifest:
        click.echo(MANIFEST, nl=False)
        return 0
    if fix := missing_extra("slack"):
        raise MootError(fix)
    import asyncio
    import logging

    from moot.slack.app import serve

    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.ERROR)
    logging.getLogger("moot.slack").setLevel(logging.INFO)
    policy = Policy(**{name: options.pop(name) for name in Policy.__struct_fields__})
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(policy, overrides_from(options)))
    return 0
