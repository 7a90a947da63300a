"""Dividing a subject that is too large for one prompt."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.subject import File, Subject
from moot.subject import hunks
from moot.subject.text import lines

T = TypeVar("T")

_HEADER_ROOM = 48
"""Enough for the numbers in a hunk's header."""
_TEST_AFFIX = re.compile(r"^test_|(_test|_spec|\.test|\.spec|Tests?)$")


def split(subject: Subject, limit: int) -> list[Subject]:
    """Parts of at most `limit` characters. The first carries the skipped paths and the secrets."""
    if subject.size <= limit:
        return [subject]
    if limit < 2 * _HEADER_ROOM:
        raise MootError("A seat's window leaves no room for the subject. Choose a model with a larger one.")
    packed = list(_pack(_units(subject.files, limit), _size, limit))
    return [
        replace(
            subject,
            title=f"{subject.title} (part {number} of {len(packed)})",
            files=tuple(file for unit in units for file in unit),
            skipped=subject.skipped if number == 1 else (),
            secrets=subject.secrets if number == 1 else (),
        )
        for number, units in enumerate(packed, 1)
    ]


def _size(files: Sequence[File]) -> int:
    return sum(len(file.text) for file in files)


def _pack(items: Iterable[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Consecutive items, as many at a time as fit."""
    batch: list[T] = []
    used = 0
    for item in items:
        if batch and used + size(item) > limit:
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size(item)
    if batch:
        yield batch


def _units(files: Sequence[File], limit: int) -> Iterator[list[File]]:
    """The largest groups that fit: a folder, or else a file with its tests, or else a file or a piece."""
    for families in _folders(files):
        if _size(folder := [file for family in families for file in family]) <= limit:
            yield folder
            continue
        for family in families:
            if _size(family) <= limit:
                yield family
            else:
                yield from ([piece] for file in family for piece in _pieces(file, limit))


def _folders(files: Sequence[File]) -> list[list[list[File]]]:
    """Files by folder and then by source file, where a test counts as part of what it tests."""
    paths = [PurePosixPath(file.path) for file in files]
    sources: dict[tuple[object, str], PurePosixPath] = {}
    for path in paths:
        if not _TEST_AFFIX.search(path.stem):
            for place in _places(path):
                sources.setdefault((place, path.stem), path)
    folders: dict[PurePosixPath, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    for file, path in zip(files, paths, strict=True):
        keys = ((place, _TEST_AFFIX.sub("", path.stem)) for place in _places(path))
        home = next((sources[key] for key in keys if key in sources), path)
        folders[home.parent][home.stem].append(file)
    return [list(folders[folder].values()) for folder in sorted(folders)]


def _places(path: PurePosixPath) -> tuple[object, ...]:
    """Where to look for a test's source, nearest first: its folder, one of the same name, anywhere."""
    return path.parent, path.parent.name, None


def _pieces(file: File, limit: int) -> Iterator[File]:
    if len(file.text) <= limit:
        yield file
    elif file.status != "whole" and file.text.startswith("@@"):
        for batch in _pack(
            (text for hunk in hunks.parse(file.text) for text in _cut(hunk, limit)), len, limit
        ):
            added, removed = hunks.counts(text := "".join(batch))
            yield replace(file, text=text, added=added, removed=removed)
    else:
        line = file.first_line
        for batch in _pack((part for row in lines(file.text) for part in _slices(row, limit)), len, limit):
            yield replace(file, text=(text := "".join(batch)), first_line=line)
            line += text.count("\n")


def _cut(hunk: hunks.Hunk, limit: int) -> Iterator[str]:
    """A line too long for any part goes on in the next, under the same number."""
    if len(text := str(hunk)) <= limit:
        yield text
        return
    heading = hunk.heading[: limit // 4]
    room = limit - _HEADER_ROOM - len(heading)
    rows = (
        row._replace(text=f"{row.text[0]}{part}\n")
        for row in hunk.rows
        for part in _slices(row.text[1:].removesuffix("\n"), room - 2)
    )
    # Of a long line's slices only the last is short, so each of them starts a hunk of its own.
    yield from (str(hunks.Hunk(heading, batch)) for batch in _pack(rows, lambda row: len(row.text), room))


def _slices(text: str, width: int) -> list[str]:
    return [text[at : at + width] for at in range(0, len(text), width)] or [""]
