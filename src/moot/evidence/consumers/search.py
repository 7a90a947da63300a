"""One pass over a tree for every name."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from moot.core.base import MootError
from moot.evidence.consumers.names import WORD, Mention, Name
from moot.evidence.consumers.places import role
from moot.evidence.consumers.syntax import imports
from moot.subject.git import GitError, git
from moot.subject.tree import Tree

LONGEST_LINE = 1000
"""A longer line was written by a machine."""


class Site:
    """A tree in which consumers are sought: the change's own, or another checkout."""

    def __init__(self, tree: Tree, checkout: str = "") -> None:
        self.tree = tree
        self.checkout = checkout
        self._texts: dict[str, str] = {}
        self._has: dict[str, bool] = {}
        self._imports: dict[str, dict[str, str]] = {}

    @classmethod
    def of_checkout(cls, checkout: str) -> "Site":
        folder = Path(checkout).expanduser()
        if not folder.is_dir():
            raise MootError(
                f"The checkout {checkout} is not a folder. Correct it, or take it off `checkouts`."
            )
        try:
            oid = git(str(folder), "rev-parse", "HEAD^{tree}", "HEAD:./").split()[0].decode()
        except GitError:
            raise MootError(
                f"The checkout {checkout} is not a git repository with a commit. "
                "Commit its files, or take it off `checkouts`."
            ) from None
        return cls(Tree(str(folder), oid), checkout)

    def mentions(self, names: Sequence[Name]) -> dict[str, list[Mention]]:
        """The lines that hold each needle."""
        by_word: dict[str, set[str]] = defaultdict(set)
        for name in names:
            by_word[max(WORD.findall(name.needle), key=len)].add(name.needle)
        found: dict[str, list[Mention]] = defaultdict(list)
        for path, line, text in self.tree.grep(sorted({name.needle for name in names}), words=True):
            if len(text) <= LONGEST_LINE and role(path) != "record":
                for word in by_word.keys() & WORD.findall(text):
                    for needle in by_word[word]:
                        if needle in text:
                            found[needle].append(Mention(path, line, text.lstrip("\ufeff")))
        return found

    def has(self, segments: str) -> bool:
        """Whether some path in the change's own tree runs through these segments, suffix or not."""
        if segments not in self._has:
            self._has[segments] = not self.checkout and f"/{segments}/" in self._listing
        return self._has[segments]

    def load(self, paths: Iterable[str]) -> None:
        """Read in one batch the files that `text` will be asked for."""
        self._texts |= self.tree.read_many(set(paths) - self._texts.keys())

    def text(self, path: str) -> str:
        return self._texts.get(path, "")

    def imports(self, path: str) -> dict[str, str]:
        if path not in self._imports:
            self._imports[path] = imports(self.text(path))
        return self._imports[path]

    @cached_property
    def _listing(self) -> str:
        """Every path as `/path/`, one a line, so that a run of segments is one substring test."""
        stems = (posixpath.splitext(path)[0] for path in self.tree.blobs if not path.endswith(".go"))
        return "".join(f"/{path}/\n" for path in (*self.tree.blobs, *stems))
