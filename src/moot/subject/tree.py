"""Reading a frozen git tree. Ignored files are not in one, and links are never followed."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from moot.subject.git import GitError, git, objects
from moot.subject.secrets import mask
from moot.subject.text import decode, printable

_HIT = re.compile(rb"[^:]+:([^\0]+)\0(\d+)\0(.*)\n")
# With -I in place of -a, a line in .gitattributes could hide any file from the search.
_GREP_FLAGS = ("-z", "-n", "-a", "--no-color", "--no-column", "--full-name", "--no-recurse-submodules")
_MOST_NEEDLES = 400
"""PCRE limits the size of a pattern."""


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
        rows = (row.partition("\t") for row in printable(listing).split("\0") if row)
        return {path: meta.split()[2] for meta, _, path in rows if " blob " in meta}

    def read_many(self, paths: Iterable[str]) -> dict[str, str]:
        """The unmasked text of those paths that exist and are not binary."""
        wanted = [path for path in paths if path in self.blobs]
        blobs = objects(self.root, (self.blobs[path] for path in wanted))
        texts = ((path, decode(blob.data)) for path, blob in zip(wanted, blobs, strict=True) if blob)
        return {path: text for path, text in texts if text is not None}

    def read(self, path: str) -> str | None:
        return self.read_many([path]).get(path)

    def masked(self, path: str) -> str | None:
        """A file as it may be shown. Masking the whole of it catches a secret that a range would cut."""
        if path not in self._masked:
            text = self.read(path)
            self._masked[path] = None if text is None else mask(text)
        return self._masked[path]

    def grep(self, needles: Sequence[str], *, words: bool = False) -> list[Hit]:
        """Lines that hold any of these literal strings. A file with CR endings, one line to git, comes whole."""
        wanted = [needle for needle in needles if needle]
        batches = (wanted[start : start + _MOST_NEEDLES] for start in range(0, len(wanted), _MOST_NEEDLES))
        return [
            Hit(printable(path), number, row.decode(errors="replace"))
            for batch in batches
            for path, line, text in map(re.Match.groups, _HIT.finditer(self._grep(batch, words)))
            if b"\0" not in text
            for number, row in enumerate(
                text.splitlines() if line == b"1" else [text.removesuffix(b"\r")], int(line)
            )
        ]

    def _grep(self, needles: Sequence[str], words: bool) -> bytes:
        """One alternation is one pass. Given a list of strings, git starts over after every hit."""

        def run(pattern: str, *flags: str) -> bytes:
            command = ("grep", *_GREP_FLAGS, *flags, "-f", "-", self.oid)
            return git(
                self.root, *command, stdin=pattern.encode(errors="replace"), env={"LC_ALL": "C"}, ok=(0, 1)
            )

        either = "|".join(map(re.escape, needles))
        try:
            return run(rf"(?<!\w)(?:{either})(?!\w)" if words else either, "-P")
        except GitError:  # This git was built without PCRE.
            return run("\n".join(needles), "-F", *["-w"] * words)
