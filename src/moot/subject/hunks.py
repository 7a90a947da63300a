"""Unified-diff hunks as numbered rows, so that they can be trimmed and cut and keep true line numbers."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moot.subject.text import lines

_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)\n", re.MULTILINE)


class Row(NamedTuple):
    text: str
    """With its marker and its line end."""
    old: int
    new: int
    """On a side that lacks this row, the number of that side's next line."""


class Hunk(NamedTuple):
    heading: str
    rows: Sequence[Row]

    def header(self) -> str:
        old = _span(self.rows[0].old, sum(row.text[0] in " -" for row in self.rows))
        new = _span(self.rows[0].new, sum(row.text[0] in " +" for row in self.rows))
        return f"@@ -{old} +{new} @@ {self.heading}".rstrip() + "\n"

    def __str__(self) -> str:
        return self.header() + "".join(row.text for row in self.rows)


def _span(start: int, count: int) -> str:
    """An empty range goes by the line before it."""
    return f"{start if count else start - 1},{count}"


def parse(text: str) -> Iterator[Hunk]:
    """The hunks in one file's diff, as git or moot wrote it."""
    headers = list(_HEADER.finditer(text))
    for header, end in zip(headers, [*(later.start() for later in headers[1:]), len(text)], strict=False):
        old, new = int(header[1]) + (header[2] == "0"), int(header[3]) + (header[4] == "0")
        rows = []
        for line in lines(text[header.end() : end]):
            rows.append(Row(line, old, new))
            old += line[0] in " -"
            new += line[0] in " +"
        if rows:
            yield Hunk(header[5], rows)


def counts(text: str) -> tuple[int, int]:
    """How many lines a diff adds, and how many it removes."""
    return text.count("\n+"), text.count("\n-")
