"""Replaying merges and picks in git's object store. No ref, index or working file is touched."""

from typing import NamedTuple

from moot.core.subject import Source, Trees
from moot.subject.git import GitError, git

_NOBODY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "moot"), ("EMAIL", ""), ("DATE", "@0 +0000"))
}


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


def loose_commit(root: str, tree: str, *parents: str, message: str = "") -> str:
    """A commit that no ref holds, so git collects it in time. The same arguments give the same id."""
    links = (word for parent in parents for word in ("-p", parent))
    made = git(root, "commit-tree", "--no-gpg-sign", tree, *links, stdin=message.encode(), env=_NOBODY)
    return made.decode().strip()


def merge(root: str, ours: str, *others: str) -> Merged:
    """What git makes of these commits unaided. A git older than 2.38 cannot say, which leaves ours."""
    merged = Merged(f"{ours}^{{tree}}", clean=True)
    for number, theirs in enumerate(others, 1):
        flags = ("--write-tree", "--allow-unrelated-histories", "--name-only")
        try:
            output = git(root, "merge-tree", *flags, ours, theirs, ok=(0, 1))
        except GitError:
            return merged._replace(clean=False)
        tree, *conflicts = output.decode(errors="replace").split()
        merged = Merged(tree, merged.clean and not conflicts)
        if number < len(others):
            ours = loose_commit(root, tree, ours, theirs)
    return merged


def pick(root: str, onto: str, before: str, after: str) -> Merged:
    """The tree `onto`, with the change from the tree `before` to the tree `after`."""
    fork = loose_commit(root, before)
    return merge(root, loose_commit(root, onto, fork), loose_commit(root, after, fork))


def source_of(trees: Trees, message: str = "") -> Source:
    """Any two trees, as a branch that forks from the first and is judged by the policy's tree."""
    fork = loose_commit(trees.root, trees.base)
    target = loose_commit(trees.root, trees.policy, fork)
    tip = loose_commit(trees.root, trees.head, fork, message=message)
    return Source(cwd=trees.root, git="branch", ref=target[:12], head=tip[:12])
