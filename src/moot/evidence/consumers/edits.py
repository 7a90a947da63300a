"""Each changed file, before and after."""

from msgspec import Struct

from moot.core.subject import File, Subject
from moot.subject.tree import Tree


class Edit(Struct, frozen=True, kw_only=True):
    old_path: str
    path: str
    before: str
    after: str
    removed: str
    """The removed lines. Unlike `before` they are masked, so a string taken from them may be shown."""
    added: str


def edits_of(subject: Subject, base: Tree | None, head: Tree | None) -> list[Edit]:
    """A patch that came without its repository has only its hunks to go by."""
    files = [file for file in subject.files if file.status in ("added", "modified", "deleted", "renamed")]
    before = base.read_many(file.old_path or file.path for file in files) if base else {}
    after = head.read_many(file.path for file in files) if head else {}
    return [
        Edit(
            old_path=(old_path := file.old_path or file.path),
            path=file.path,
            before=before.get(old_path) or _side(file, "- "),
            after=after.get(file.path) or _side(file, "+ "),
            removed=_side(file, "-"),
            added=_side(file, "+"),
        )
        for file in files
    ]


def _side(file: File, markers: str) -> str:
    return "\n".join(line[1:] for line in file.text.split("\n") if line and line[0] in markers)
