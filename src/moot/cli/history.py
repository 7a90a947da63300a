"""The commands that read or amend stored runs."""

from typing import Any

import click

from moot import api
from moot.cli.options import format_options
from moot.cli.output import Output, echo_json
from moot.core.reply import Verdict
from moot.report import terminal

DECISIONS: dict[str, Verdict] = {"approve": "APPROVE", "reject": "CHANGES REQUESTED", "block": "BLOCK"}

all_option = click.option(
    "--all", "everywhere", is_flag=True, help="Every repository's runs, not only this one's."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command()
@click.argument("run", metavar="[ID]", default="last")
@format_options
@click.option("--html", "as_html", is_flag=True, help="The same as --format html: one self-contained page.")
@click.option("--brief", is_flag=True, help="The result alone, without the transcript.")
@click.option("--mask", "terms", metavar="TERM", multiple=True, help="Hide a project's term, for publishing.")
def show(run: str, brief: bool, terms: tuple[str, ...], **options: Any) -> None:
    """Show a run in full: every finding, prompt and reply."""
    output, result = Output.take(options), api.load(run)
    calls = api.transcript(result.id) if output.format == "text" and not brief and not terms else None
    if terms:
        from moot.report.redact import redact

        result = redact(result, terms)
    output._replace(explain=output.explain or not brief).show(result)
    if calls:
        click.echo(terminal.transcript(calls))


@click.command()
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="How many runs.")
@all_option
@json_option
def log(limit: int, everywhere: bool, as_json: bool) -> None:
    """List the latest runs."""
    runs = api.log(limit, everywhere)
    if as_json:
        echo_json(runs)
    else:
        click.echo(terminal.log(runs))


@click.command()
@click.argument("run", metavar="ID")
@click.argument("decision", type=click.Choice(list(DECISIONS), case_sensitive=False), required=False)
@click.option("--dismiss", metavar="FINDING", multiple=True, help="Dismiss a finding until its code changes.")
@click.option("-m", "--reason", required=True, help="Why. It is kept with the run.")
@click.option("--share", is_flag=True, help="Also add the dismissals to .moot-dismissals.jsonl, to commit.")
@format_options
def decide(
    run: str, decision: str | None, dismiss: tuple[str, ...], reason: str, share: bool, **options: Any
) -> None:
    """Override a verdict, or dismiss a finding, with a reason."""
    Output.take(options).show(api.decide(run, reason, DECISIONS.get(decision or ""), dismiss, share))


@click.command()
@all_option
@json_option
def stats(everywhere: bool, as_json: bool) -> None:
    """Show what the runs cost, and what each model and each round contributed."""
    from moot.report.stats import render

    figures = api.stats(everywhere)
    if as_json:
        echo_json(figures)
    else:
        click.echo(render(figures))
