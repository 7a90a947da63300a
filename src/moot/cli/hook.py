"""`moot hook`: installing, removing and running the hooks."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click
import msgspec

from moot.api.config import checked
from moot.cli.options import one_of, overrides_from
from moot.cli.output import Output, finished
from moot.cli.runs import review
from moot.core.base import MootError
from moot.core.result import ReviewResult
from moot.hooks.commit import review_commit
from moot.hooks.gate import Gate, brief, ways_on
from moot.hooks.push import review_push
from moot.report.escape import plain
from moot.seats import roster
from moot.subject import repository
from moot.subject.repository import Repository

AGENT = "claude-code"
KINDS = ("pre-commit", "pre-push", AGENT)
_SHARED_WITH_REVIEW = {
    *("fail_on", "full", "light", "second_opinion", "checkouts", "seats", "tier", "mini", "local"),
    *("effort", "rounds", "lookups", "budget", "token_budget", "deadline"),
}
CARRIED = [
    *(param for param in review.params if param.name in _SHARED_WITH_REVIEW),
    click.Option(
        ["--on-inconclusive"],
        type=click.Choice(["stop", "allow"]),
        help="What to do when there is no verdict.  [default: stop]",
    ),
]
"""The options that `install` writes into a hook, and that `run` takes."""
WHICH: list[click.Parameter] = [
    click.Option(["--pre-commit"], is_flag=True, help="The hook that reviews each commit."),
    click.Option(["--pre-push"], is_flag=True, help="The hook that reviews each push."),
    click.Option([f"--{AGENT}"], is_flag=True, help="The hook that reviews Claude Code's plans and writes."),
]


@click.group()
def hook() -> None:
    """Review every commit, every push, or an agent's plans and writes."""


@hook.command(params=[*WHICH, *CARRIED])
def install(**options: Any) -> None:
    """Install a hook, by default for pre-commit. Existing hooks keep working.

    It stops at `--fail-on high`, unless an option or moot.toml says otherwise.
    """
    from moot.hooks import claude_settings
    from moot.hooks import install as git_hooks

    kinds, arguments, repo = _chosen(options) or KINDS[:1], list(_arguments(options)), _repository()
    roster.parse(checked(_overrides(options), "the options").seats)
    for kind in kinds:
        with _changing_files():
            if kind == AGENT:
                path = claude_settings.install(repo.root, arguments)
            else:
                path = git_hooks.install(repo, kind, arguments)
        click.echo(plain(f"Installed the {kind} hook in {path}."))


@hook.command(params=[*WHICH])
def uninstall(**options: Any) -> None:
    """Remove the hooks named, or else all of moot's, and put back what was there."""
    from moot.hooks import claude_settings
    from moot.hooks import install as git_hooks

    repo, removed = _repository(), False
    for kind in _chosen(options) or KINDS:
        with _changing_files():
            if claude_settings.uninstall(repo.root) if kind == AGENT else git_hooks.uninstall(repo, kind):
                click.echo(f"Removed the {kind} hook.")
                removed = True
    if not removed:
        click.echo("There was no hook to remove.")


@hook.command(params=[*CARRIED])
@click.argument("kind", type=click.Choice(KINDS), default=KINDS[0])
@click.argument("arguments", nargs=-1)
def run(kind: str, arguments: tuple[str, ...], **options: Any) -> int:
    """What an installed hook runs. ARGUMENTS and standard input are the hook's own."""
    overrides = _overrides(options)
    if kind == AGENT:
        return _run_for_agent(overrides)
    action = kind.removeprefix("pre-")
    try:
        if action == "commit":
            return _report(action, review_commit(_repository(), overrides, finished))
        refs = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        return _report(action, review_push(_repository(), "".join(arguments[:1]), refs, overrides, finished))
    except MootError as error:
        raise MootError(f"{error}\nTo {action} without a review: git {action} --no-verify") from error


def _report(action: str, reviews: Iterable[tuple[Gate, ReviewResult]]) -> int:
    """The first review that stops the action ends it, so that no more is paid for."""
    for gate, result in reviews:
        if gate.passes(result):
            click.echo("\n".join(brief(result)))
        elif gate.excuses(result):
            warning = f'moot: NOT REVIEWED. The {action} goes ahead because on_inconclusive is "allow".'
            click.echo("\n".join([*brief(result), click.style(warning, fg="yellow")]))
        else:
            Output().show(result)
            lead = "Fix the findings" if result.status == "complete" else "There is no verdict yet. Get one"
            click.echo(f"\nmoot stopped this {action}. {lead} and {action} again. You can also:")
            click.echo("\n".join([*ways_on(result), f"  skip the review:   git {action} --no-verify"]))
            return result.exit_code or 1
    return 0


def _run_for_agent(overrides: dict[str, Any]) -> int:
    from moot.hooks import agent

    def give_up() -> None:  # The review's own deadline does not cover a download or a wait for a lock.
        click.echo("moot ran out of time, so this is denied. Tell the user.", err=True)
        os._exit(2)

    watchdog = threading.Timer(agent.DEADLINE + 30, give_up)
    watchdog.daemon = True
    watchdog.start()
    if answer := agent.answer(sys.stdin.buffer.read(), overrides, finished):
        click.echo(msgspec.json.encode(answer))
    return 0


def _chosen(options: dict[str, Any]) -> list[str]:
    return [kind for kind in KINDS if options.pop(kind.replace("-", "_"))]


def _overrides(options: dict[str, Any]) -> dict[str, Any]:
    route = one_of(options, "full", "light")
    return overrides_from({**options, "route": route})


def _arguments(options: dict[str, Any]) -> Iterator[str]:
    """The options, as the command line that gave them."""
    for param in CARRIED:
        given = options[str(param.name)]
        for value in given if isinstance(given, tuple) else [given]:
            if value is not None and value is not False:
                yield param.opts[0] if value is True else f"{param.opts[0]}={value}"


def _repository() -> Repository:
    if (repo := repository.find(".")) is None:
        raise MootError("This is not a git repository. Run `moot hook` in one.")
    return repo


@contextmanager
def _changing_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MootError(f"Cannot change {error.filename}: {error.strerror}. Check that path.") from None
