"""What a fix changed, for a review that need not start again."""

from itertools import chain

from msgspec.structs import replace

from moot.core.subject import Subject
from moot.subject.changes import read_changes
from moot.subject.freeze import fill
from moot.subject.git import GitError


def delta(before: Subject, after: Subject) -> Subject | None:
    """The change from one head to the next, or None if the two have no base in common any more."""
    if not before.trees or not after.trees or before.trees.base != after.trees.base:
        return None
    if any(file.status == "whole" for file in (*before.files, *after.files)):
        return None
    trees = replace(after.trees, base=before.trees.head)
    # The earlier head is the author's work, so a "generated" comment in it must count for nothing.
    read = {path for file in after.files for path in (file.path, file.old_path)}
    reasons = {
        s.path: s.reason for s in (*before.skipped, *after.skipped) if not s.unread and s.path not in read
    }
    unread = {s.path: s for s in after.skipped if s.unread}
    changes = read_changes(trees, lambda path, _: reasons.get(path, ""))
    items = chain(unread.values(), (item for item in changes if item.path not in unread))
    try:
        return fill(replace(after, title=f"{after.title}, since the last review", trees=trees), items)
    except GitError:
        return None
