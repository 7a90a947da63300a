"""An agent's Write, Edit or MultiEdit call, as a patch against the file on disk."""

import difflib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from moot.core.base import MootError
from moot.core.settings import Settings
from moot.core.subject import File, Subject, Text
from moot.protocols.routing import route
from moot.subject import kinds, repository
from moot.subject.git import git
from moot.subject.text import decode, lines, with_lf

SIGNIFICANT = 20
"""Changed lines, from which a write is reviewed even though nothing about it is risky."""
CONTEXT = 20


class Edit(Struct, frozen=True, kw_only=True):
    old_string: str
    new_string: str
    replace_all: bool = False


class Write(NamedTuple):
    root: str
    file: File
    crlf: bool

    def is_significant(self, settings: Settings) -> bool:
        changed = self.file.added + self.file.removed
        debated, _ = route(Subject(title="", files=(self.file,)), (), settings)
        return changed >= SIGNIFICANT or (changed > 0 and debated)

    def patch(self) -> Text:
        old, new = (_quoted(f"{side}/{self.file.path}") for side in "ab")
        before = "new file mode 100644\n--- /dev/null" if self.file.status == "added" else f"--- {old}"
        hunks = self.file.text.replace("\n", "\r\n") if self.crlf else self.file.text
        return Text(f"write to {self.file.path}", f"diff --git {old} {new}\n{before}\n+++ {new}\n{hunks}")


def proposed(project: Path, path: Path, change: str | Sequence[Edit]) -> Write | None:
    """None for a file that must not be sent. `change` is the new content, or the edits that make it."""
    if (root := _root_if_public(project, path)) is None:
        return None
    path = path.resolve()
    data = path.read_bytes() if path.exists() else None
    old = decode(data or b"") or ""
    old, new = (old, with_lf(change)) if isinstance(change, str) else _edited(old, change)
    rows = list(difflib.unified_diff(list(lines(old)), list(lines(new)), n=CONTEXT))[2:]
    file = File(
        path=path.relative_to(root).as_posix(),
        status="added" if data is None and not old else "modified",
        text="".join(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows),
        added=sum(row[0] == "+" for row in rows),
        removed=sum(row[0] == "-" for row in rows),
    )
    return Write(root, file, crlf=b"\r\n" in (data or b""))


def _root_if_public(project: Path, given: Path) -> str | None:
    """The working tree that holds the file, if that is one of the project's and does not ignore it."""
    path, home = given.resolve(), repository.find(str(project))
    if home is None:
        raise MootError(f"{project} is not a git repository, so its private files cannot be told apart.")
    found = repository.find(str(next(folder for folder in path.parents if folder.is_dir())))
    root = found.work_tree if found and found.common_dir == home.common_dir else home.work_tree
    if root is None or not path.is_relative_to(project.resolve() if root == home.work_tree else root):
        return None
    name = path.relative_to(root)
    if ".git" in name.parts or kinds.is_env_file(name.as_posix()) or kinds.is_env_file(given.name):
        return None
    return None if git(root, "check-ignore", "--no-index", "--", f"./{name}", ok=(0, 1)) else root


def _edited(text: str, edits: Sequence[Edit]) -> tuple[str, str]:
    """The text before and after. The agent's tool matches loosely, so an edit that does not fit here
    may still be made. The edits are then reviewed by themselves."""
    pairs = [(with_lf(edit.old_string), with_lf(edit.new_string)) for edit in edits]
    edited = text
    for edit, (old, new) in zip(edits, pairs, strict=True):
        if old not in edited:
            return "".join(f"{old}\n" for old, _ in pairs), "".join(f"{new}\n" for _, new in pairs)
        edited = edited.replace(old, new, -1 if edit.replace_all and old else 1)
    return text, edited


def _quoted(name: str) -> str:
    """As git quotes a name with spaces, quotes or line breaks in it."""
    quoted = json.dumps(name, ensure_ascii=False)
    return name if quoted[1:-1] == name and " " not in name else quoted
