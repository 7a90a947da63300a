"""Replaying merges and picks in git's object store. Only trees and blobs are added to it."""

from tempfile import TemporaryDirectory
from typing import NamedTuple

from moot.subject.git import GitError, git

_NOBODY = ("author moot <> 0 +0000", "committer moot <> 0 +0000")


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    message: str


class Merged(NamedTuple):
    tree: str
    """It holds conflict markers unless it is clean."""
    clean: bool


def commits(root: str, *revisions: str) -> list[Commit]:
    """What `git rev-list` finds, parents first."""
    flags = ("--topo-order", "--reverse", "--encoding=UTF-8", "--format=%x00%H %T %P%x00%B%x00")
    fields = git(root, "rev-list", *flags, *revisions, "--").decode(errors="replace").split("\0")
    rows = zip(map(str.split, fields[1::3]), fields[2::3], strict=True)
    return [Commit(ids[0], ids[1], ids[2:], message) for ids, message in rows]


def is_ancestor(root: str, older: str, newer: str) -> bool:
    return not git(root, "rev-list", "-1", older, "--not", newer, "--")


def merge(root: str, ours: str, *others: str) -> Merged:
    """What git makes of these commits unaided."""
    if not others:
        return Merged(f"{ours}^{{tree}}", clean=True)
    with TemporaryDirectory(prefix="moot-") as scratch:
        return _merge(root, scratch, ours, *others)


def pick(root: str, onto: str, before: str, after: str) -> Merged:
    """The tree `onto`, with the change from the tree `before` to the tree `after`."""
    with TemporaryDirectory(prefix="moot-") as scratch:
        fork = _commit(root, scratch, before)
        return _merge(root, scratch, *(_commit(root, scratch, tree, fork) for tree in (onto, after)))


def _merge(root: str, scratch: str, ours: str, *others: str) -> Merged:
    """A git older than 2.38 cannot say, which leaves ours."""
    env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": scratch}
    tree, clean = git(root, "rev-parse", f"{ours}^{{tree}}", env=env).decode().strip(), True
    for number, theirs in enumerate(others, 1):
        flags = ("--write-tree", "--allow-unrelated-histories", "--name-only")
        try:
            output = git(root, "merge-tree", *flags, ours, theirs, env=env, ok=(0, 1))
        except GitError:
            return Merged(tree, clean=False)
        tree, *conflicts = output.decode(errors="replace").split()
        clean = clean and not conflicts
        if number < len(others):
            ours = _commit(root, scratch, tree, ours, theirs)
    return Merged(tree, clean)


def _commit(root: str, scratch: str, tree: str, *parents: str) -> str:
    """Git merges only commits. These stand-ins go to a folder outside the repository."""
    [tree] = git(root, "rev-parse", tree).decode().split()
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents), *_NOBODY, "", ""]
    flags, env = ("-t", "commit", "-w", "--stdin"), {"GIT_OBJECT_DIRECTORY": scratch}
    return git(root, "hash-object", *flags, stdin="\n".join(lines).encode(), env=env).decode().strip()
