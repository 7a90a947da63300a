"""Progress on stderr: a live line per seat on a terminal, and plain lines elsewhere."""

import contextlib
import sys
from collections.abc import Callable, Iterator

import click

from moot.core.result import Event
from moot.report.escape import plain


@contextlib.contextmanager
def progress() -> Iterator[Callable[[Event], None]]:
    if not sys.stderr.isatty():
        yield _line
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    rows: dict[str, TaskID] = {}
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as live:

        def update(event: Event) -> None:
            if event.seat not in rows:
                rows[event.seat] = live.add_task("", total=1)
            if event.kind == "asked":
                live.reset(rows[event.seat])
            done = event.kind in ("answered", "lost", "waiting")
            live.update(rows[event.seat], description=_text(event), completed=done)

        yield update


def _text(event: Event) -> str:
    return plain(f"  {event.seat}: {event.text}" if event.seat else event.text)


def _line(event: Event) -> None:
    if event.kind != "asked":
        with contextlib.suppress(OSError):  # A closed log must not end a run that is being paid for.
            click.echo(_text(event), err=True)
