"""The numbered, masked lines of any file that a review may see, before and after the change."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from moot.core.finding import Spot
from moot.core.subject import File, Subject
from moot.subject import hunks
from moot.subject.kinds import is_env_file
from moot.subject.tree import Tree

Side = Literal["head", "base"]
Page = dict[int, str]
"""Lines by number, in order. A page that was read from a diff has gaps."""

MARGIN = 3
WIDEST = 400


class Row(NamedTuple):
    """A line of a diff. It has no number on the side where it does not exist."""

    base: int | None
    head: int | None
    text: str


def page_of(text: str, first: int = 1) -> Page:
    return dict(enumerate(text.removesuffix("\n").split("\n"), first)) if text else {}


def rows_of(file: File) -> Iterator[Row]:
    if file.status == "whole":
        yield from (Row(None, number, text) for number, text in page_of(file.text, file.first_line).items())
        return
    for hunk in hunks.parse(file.text):
        for text, base, head in hunk.rows:
            if (marker := text[0]) in " +-":
                yield Row(
                    None if marker == "+" else base, None if marker == "-" else head, text[1:].rstrip("\n")
                )


def side_of(rows: Iterable[Row], side: Side) -> Page:
    return {number: row.text for row in rows if (number := getattr(row, side)) is not None}


def clip(line: str, width: int = WIDEST) -> str:
    return line if len(line) <= width else f"{line[:width]} ..."


def spot_at(path: str, page: Page, line: int, end_line: int, side: Side = "head") -> Spot:
    first = last = line
    while first > line - MARGIN and first - 1 in page:
        first -= 1
    while last < end_line + MARGIN and last + 1 in page:
        last += 1
    excerpt = "\n".join(clip(page[number], 5 * WIDEST) for number in range(first, last + 1))
    return Spot(path=path, line=line, end_line=end_line, excerpt=excerpt, excerpt_line=first, side=side)


class Pages:
    """The subject's own files, laid over its frozen trees if it has any."""

    def __init__(self, subject: Subject) -> None:
        self.files = {file.path: file for file in subject.files}
        self._pieces: dict[str, list[File]] = {}
        for file in subject.files:
            self._pieces.setdefault(file.path, []).append(file)
        self.renamed = {file.old_path: file.path for file in subject.files if file.old_path}
        self.folders = {folder for path in self.files for folder in PurePosixPath(path).parents}
        self.trees: dict[Side, Tree] = {}
        if trees := subject.trees:
            self.trees = {"head": Tree(trees.root, trees.head), "base": Tree(trees.root, trees.base)}

    @cached_property
    def paths(self) -> set[str]:
        """Every path on either side."""
        return {*self.files, *self.renamed}.union(*(tree.blobs for tree in self.trees.values()))

    def rows(self, path: str) -> Iterator[Row]:
        """What the subject shows of a file. Rows take several times the memory of their text, so none is kept."""
        return (row for piece in self._pieces.get(path, ()) for row in rows_of(piece))

    def page(self, path: str, side: Side = "head") -> Page | None:
        """None if the file is binary, is an environment file, or does not exist on that side."""
        tree, file = self.trees.get(side), self.files.get(path)
        stored = file.old_path if file and file.old_path and side == "base" else path
        text = tree.masked(stored) if tree and stored in tree.blobs and not is_env_file(stored) else None
        full = None if text is None else page_of(text)
        if file is None or self.is_frozen(file):
            return full
        if side == "head" and file.status == "deleted":
            return None
        # A document or a piped patch may differ from the repository around it, and then it is the truth.
        own = side_of(self.rows(path), side)
        return full if full is not None and own.items() <= full.items() else own or None

    def is_frozen(self, file: File) -> bool:
        """Whether this file's diff is the one between the trees."""
        if file.status == "whole" or not self.trees:
            return False
        return self.trees["head"].blobs.get(file.path) != self.trees["base"].blobs.get(file.path)

    def resolve(self, written: str) -> str | None:
        """The one file that a model's spelling of a path can mean. It is never used to open anything."""
        if written in self.paths:
            return written
        path = re.sub(r"(:\d+(-\d+)?|#L\d+(-L?\d+)?)+$", "", written[:1000].strip(" \t\n`'\""))
        path = path.replace("\\", "/").removeprefix("./")
        if self.trees:
            path = path.removeprefix(f"{self.trees['head'].root}/")
        spellings = (path, re.sub(r"^[ab]?/", "", path))
        if exact := next((spelling for spelling in spellings if spelling in self.paths), None):
            return exact
        endings = tuple(f"/{spelling}" for spelling in spellings)
        found = [p for p in self.files if p.endswith(endings)] or [
            p for p in self.paths if p.endswith(endings)
        ]
        return found[0] if len(found) == 1 else None
