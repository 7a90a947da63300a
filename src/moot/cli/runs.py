"""The commands that call models."""

import os
from typing import Any

import click
from msgspec.structs import replace

from moot import api
from moot.cli.options import (
    TakesFiles,
    context_options,
    git_options,
    limit_options,
    one_of,
    output_options,
    overrides_from,
    piped,
    run_options,
    source_from,
)
from moot.cli.output import Output, finished
from moot.core.finding import SEVERITIES
from moot.core.spec import Protocol
from moot.core.subject import Source, Text


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True))
@git_options
@click.option("--example", is_flag=True, help="The bundled example.")
@click.option("--full", is_flag=True, help="Hold the debate, however small the change.")
@click.option("--light", is_flag=True, help="Tools and one model. A serious finding still gets the debate.")
@click.option("--second-opinion", is_flag=True, help="In a light review, add a model from another lab.")
@click.option(
    "--fail-on", type=click.Choice(SEVERITIES), help="Exit 1 only on BLOCK or a likely finding this bad."
)
@click.option(
    "--accept-majority",
    metavar="[NOTE]",
    is_flag=False,
    flag_value="no reason given",
    help="After a 2-1 blind round, hold only the blast-radius pass.",
)
@click.option(
    "--checkout",
    "checkouts",
    multiple=True,
    type=click.Path(resolve_path=True),
    help="Search it for consumers too.",
)
@run_options
def review(paths: tuple[str, ...], example: bool, **options: Any) -> int:
    """Review a change, files or a plan, and give a verdict.

    With nothing named, it reviews what is piped in, or else the staged changes. `-` names the pipe.
    """
    output = Output.take(options)
    if (note := options["accept_majority"]) and (note == "-" or os.path.exists(note)):  # noqa: PTH110
        raise click.UsageError(f"--accept-majority took {note} as its note. Name the files before it.")
    source = source_from(options, tuple(path for path in paths if path != "-"), ())
    if example:
        from moot.api.example import example_source

        source = example_source()
    elif "-" in paths:
        source = replace(source, texts=piped())
    elif not (paths or source.git):
        texts = piped()
        source = Source(texts=texts) if texts else Source(git="staged")
    options["route"] = one_of(options, "full", "light")
    return output.show(finished(api.prepare("review", source, "", overrides_from(options))))


@click.command(cls=TakesFiles)
@click.argument("question")
@context_options
@click.option("-q", "--quick", is_flag=True, help="Two seats and a lighter judge.")
@click.option("--deep", is_flag=True, help="Five seats with the fact checker, and three rounds.")
@run_options
def ask(question: str, **options: Any) -> int:
    """Put a question to a panel of roles and a judge. It reads a pipe too."""
    options["depth"] = one_of(options, "quick", "deep")
    return _with_context("ask", question, options)


@click.command(cls=TakesFiles)
@click.argument("question", metavar="PROPOSITION")
@context_options
@click.option("--premortem", is_flag=True, help="Argue why a decision already taken will fail.")
@click.option("--as-given", is_flag=True, help="Do not reframe the proposition.")
@click.option("--single-lab", is_flag=True, help="Allow a debate among one lab's models.")
@click.option(
    "--output-dir", type=click.Path(resolve_path=True), help="Where to save it.  [default: docs/debates]"
)
@click.option("--no-save", is_flag=True, help="Write no files.")
@run_options
def debate(question: str, **options: Any) -> int:
    """Have assigned sides argue a proposition, and a scribe record it. The decision stays yours."""
    return _with_context("debate", question, options, **({"save": False} if options.pop("no_save") else {}))


def _with_context(protocol: Protocol, question: str, options: dict[str, Any], **more: bool) -> int:
    output = Output.take(options)
    contexts = [Text(f"context {number}", text) for number, text in enumerate(options.pop("contexts"), 1)]
    paths = tuple(path for path in (*options.pop("files"), *options.pop("folders")) if path != "-")
    source = source_from(options, paths, (*contexts, *piped()))
    return output.show(finished(api.prepare(protocol, source, question, overrides_from(options) | more)))


@click.command()
@click.argument("run", metavar="ID")
@limit_options
@output_options
def resume(run: str, **options: Any) -> int:
    """Go on with a run that is waiting, was interrupted or was inconclusive."""
    output = Output.take(options)
    return output.show(finished(api.reopen(run, overrides_from(options))))
