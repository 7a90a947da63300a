"""Options that several commands share, and the sources that they describe."""

import select
import sys
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import click

from moot.core.subject import Source, Text
from moot.subject.limits import MAX_BYTES

F = TypeVar("F", bound=Callable[..., Any])
FORMATS = ("text", "json", "markdown", "html", "sarif", "github")


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


git_options = _together(
    click.option("-gs", "--staged", is_flag=True, help="The staged changes."),
    click.option("-g", "--unstaged", is_flag=True, help="The changes that are not staged."),
    click.option("-gb", "--branch", metavar="REF", help="What this branch has added since it left REF."),
    click.option("--head", metavar="REV", default="HEAD", help="With --branch, the tip to review."),
    click.option("--commit", metavar="REV", help="One commit."),
)
context_options = _together(
    click.option("-f", "--file", "files", metavar="FILE...", multiple=True, type=click.Path(), help="Files."),
    click.option(
        "-d", "--dir", "folders", multiple=True, type=click.Path(), help="A folder, less ignored files."
    ),
    click.option("-c", "--context", "contexts", metavar="TEXT", multiple=True, help="Text."),
    git_options,
)
limit_options = _together(
    click.option("--budget", type=float, metavar="USD", help="A hard cap on the cost.  [default: 5]"),
    click.option("--token-budget", type=int, metavar="N", help="The cap for models without a known price."),
    click.option("--deadline", type=float, metavar="SECONDS", help="For the whole run.  [default: 1800]"),
)
format_options = _together(
    click.option("--format", "format", type=click.Choice(FORMATS), help="How to print the result."),
    click.option("--json", "as_json", is_flag=True, help="The same as --format json."),
    click.option("--markdown", "as_markdown", is_flag=True, help="The same as --format markdown."),
    click.option("--explain", is_flag=True, help="Unfold every finding, and show a panel's arithmetic."),
)
output_options = _together(
    format_options,
    click.option("--exit-zero", is_flag=True, help="Exit 0 whatever the outcome, short of bad usage."),
)
run_options = _together(
    click.option("--seat", "seats", metavar="[ROLE=]MODEL", multiple=True, help="Repeat it for each seat."),
    click.option(
        "--judge", "--scribe", "judge", metavar="MODEL", help="A panel's judge, or a debate's scribe."
    ),
    click.option("--tier", type=click.Choice(["full", "mini"]), help="Which default models sit."),
    click.option("--mini", is_flag=True, help="The same as --tier mini."),
    click.option(
        "--local", is_flag=True, help="Use embedded models: no key, and no code leaves this machine."
    ),
    click.option(
        "--effort", type=click.Choice(["low", "medium", "high"]), help="How long the models reason."
    ),
    click.option("--rounds", type=int, metavar="N", help="The most rounds, the blind one included."),
    click.option("--lookups", type=int, metavar="N", help="Look-up hops per seat and round.  [default: 2]"),
    limit_options,
    click.option("--fresh", is_flag=True, help="Ignore stored verdicts, and start over."),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and its cost. Send nothing."),
    output_options,
)


class TakesFiles(click.Command):
    """Lets `-f a.py b.py` name several files, before the question or after it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        last_added = None
        for arg in args:
            if spread[-2:-1] in (["-f"], ["--file"]) and not arg.startswith("-"):
                last_added = len(spread)
                spread.append("-f")
            spread.append(arg)
        values, _, _ = self.make_parser(ctx).parse_args(list(spread))
        if last_added is not None and not isinstance(values.get("question"), str):
            del spread[last_added]
        return super().parse_args(ctx, spread)


def one_of(options: dict[str, Any], *flags: str) -> str | None:
    """Take these flags out of the options, and name the one that was given."""
    given = [flag for flag in flags if options.pop(flag)]
    if len(given) > 1:
        raise click.UsageError(f"Give either --{given[0]} or --{given[1]}.")
    return given[0] if given else None


def piped() -> tuple[Text, ...]:
    """Standard input, unless it is a terminal or empty. A slow writer is waited for."""
    if sys.stdin is None or sys.stdin.isatty():
        return ()
    if sys.platform != "win32" and not select.select([sys.stdin], [], [], 5)[0]:
        click.echo("moot: waiting for standard input. If nothing is piped in, add </dev/null.", err=True)
    content = sys.stdin.buffer.read(MAX_BYTES + 1)
    return (Text("stdin", content),) if content.strip() else ()


def source_from(options: dict[str, Any], paths: tuple[str, ...], texts: tuple[Text, ...]) -> Source:
    """Take the git options out of `options`."""
    ref = options["branch"] or options["commit"] or ""
    if "" in (options["branch"], options["commit"]):
        raise click.UsageError("--branch and --commit need a revision.")
    if options["head"] != "HEAD" and not options["branch"]:
        raise click.UsageError("--head goes with --branch.")
    git: Literal["staged", "unstaged", "branch", "commit"] | None
    git = one_of(options, "staged", "unstaged", "branch", "commit")  # type: ignore[assignment]
    return Source(git=git, ref=ref, head=options.pop("head"), paths=paths, texts=texts)


def overrides_from(options: dict[str, Any]) -> dict[str, Any]:
    """Only what the user gave, so that the configuration decides the rest."""
    if options.pop("mini", False):
        options["tier"] = "mini"
    return {
        name: value
        for name, value in options.items()
        if value is not None and value is not False and value != ()
    }
