"""Reading a frozen git tree. Ignored files are not in one, and links are never followed."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from moot.subject.git import git
from moot.subject.secrets import mask
from moot.subject.text import decode


class Hit(NamedTuple):
    path: str
    line: int
    text: str
    """Not masked: show the line from `Tree.masked` instead."""


class Tree:
    def __init__(self, root: str, oid: str) -> None:
        self.root = root
        self.oid = oid
        self._masked: dict[str, str | None] = {}

    @cached_property
    def blobs(self) -> dict[str, str]:
        """Each file's path and object id."""
        listing = git(self.root, "ls-tree", "-r", "-z", "--full-tree", self.oid)
        rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0") if row)
        return {path: meta.split()[2] for meta, _, path in rows if " blob " in meta}

    def read_many(self, paths: Iterable[str]) -> dict[str, str]:
        """The unmasked text of those paths that exist and are not binary."""
        wanted = [path for path in paths if path in self.blobs]
        ids = "".join(f"{self.blobs[path]}\n" for path in wanted)
        output, at, texts = git(self.root, "cat-file", "--batch", stdin=ids.encode()), 0, {}
        for path in wanted:
            start = output.index(b"\n", at) + 1
            size = int(output[at:start].split()[2])
            at = start + size + 1
            if (text := decode(output[start : start + size])) is not None:
                texts[path] = text
        return texts

    def read(self, path: str) -> str | None:
        return self.read_many([path]).get(path)

    def masked(self, path: str) -> str | None:
        """A file as it may be shown. Masking the whole of it catches a secret that a range would cut."""
        if path not in self._masked:
            text = self.read(path)
            self._masked[path] = None if text is None else mask(text)
        return self._masked[path]

    def grep(self, needles: Sequence[str], *, words: bool = False, within: Sequence[str] = ()) -> list[Hit]:
        """Lines that hold any of these literal strings, optionally within some pathspecs."""
        flags = ["-z", "-n", "-I", "-F", "--no-color", "--no-column", "--full-name", *["-w"] * words]
        patterns = "\n".join(needles).encode()
        output = git(self.root, "grep", *flags, "-f", "-", self.oid, "--", *within, stdin=patterns, ok=(0, 1))
        rows = (row.split(b"\0", 2) for row in output.split(b"\n"))
        return [
            Hit(os.fsdecode(row[0][len(self.oid) + 1 :]), int(row[1]), row[2].decode(errors="replace"))
            for row in rows
            if len(row) == 3
        ]
