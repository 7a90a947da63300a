"""Replaying a commit with its users' edits hidden, for the finder and for `git grep`."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath

from benchmarks.consumers.mine import Case, patches
from moot.core.subject import Source, Subject
from moot.subject.freeze import freeze
from moot.subject.git import git
from moot.subject.pin import pin

WORD = re.compile(r"[A-Za-z_]\w{3,}")
IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")


def borrow(clone: Path, scratch: Path) -> Path:
    """A repository that shares the clone's objects, so that nothing is written to the clone."""
    root = scratch / clone.name
    if not root.exists():
        git(str(scratch), "clone", "-q", "--shared", "--no-checkout", str(clone.resolve()), str(root))
    return root


def hide(root: Path, case: Case) -> str:
    """A commit like the case's, in which the users were left as they were."""
    if not case.hidden:
        return case.commit
    cwd, parent = str(root), f"{case.commit}^"
    git(cwd, "read-tree", case.commit)
    git(
        cwd, "update-index", "-z", "--index-info", stdin=git(cwd, "ls-tree", "-z", parent, "--", *case.hidden)
    )
    tree = git(cwd, "write-tree", "--missing-ok").decode().strip()
    return git(cwd, *IDENTITY, "commit-tree", tree, "-p", parent, "-m", "Hidden").decode().strip()


def subject_of(root: Path, commit: str) -> Subject:
    return freeze(pin(Source(cwd=str(root), git="commit", ref=commit)))


def touched(root: Path, commit: str) -> set[str]:
    return {path for patch in patches(root, f"{commit}^", commit) for path in (patch.old, patch.new)}


def grep(root: Path, commit: str) -> list[str]:
    """Files that hold a changed word, those with the rarest words first.

    A changed word is one that a file's removed lines have and its added lines lack, or a lost file's stem.
    """
    words = set()
    for patch in patches(root, f"{commit}^", commit):
        words |= set(WORD.findall(patch.removed)) - set(WORD.findall(patch.added))
        if patch.old != patch.new:
            words |= set(WORD.findall(PurePosixPath(patch.old).stem))
    if not words:
        return []
    hits, ordered = set(), sorted(words)
    for start in range(0, len(ordered), 1000):
        pattern = rf"\b(?:{'|'.join(ordered[start : start + 1000])})\b"
        output = git(str(root), "grep", "-I", "-o", "-z", "-P", pattern, commit, ok=(0, 1))
        hits |= set(re.findall(r"(?m)^\w+:(.*)\0(\w+)$", output.decode(errors="replace")))
    spread, scores = Counter(word for _, word in hits), Counter()
    for path, word in sorted(hits):
        scores[path] += 1 / spread[word]
    return [path for path, _ in scores.most_common()]
