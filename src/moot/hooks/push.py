"""The pre-push hook: review the commits that the remote lacks, less what has passed before."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.result import ReviewResult
from moot.core.subject import Change, Source, Trees
from moot.hooks import history
from moot.hooks.gate import Finish, Gate
from moot.hooks.history import Commit
from moot.hooks.reviewed import Reviewed
from moot.subject.git import git, resolve
from moot.subject.repository import Repository, empty_tree
from moot.subject.text import printable


class Update(NamedTuple):
    ref: str
    new: str
    old: str
    """Like `new`, all zeros where there is none."""


def review_push(
    repo: Repository, remote: str, stdin: bytes, options: Mapping[str, Any], finish: Finish
) -> Iterator[tuple[Gate, ReviewResult]]:
    updates = _updates(stdin) or _from_pre_commit_tool()
    if not updates:
        return
    published = _published(repo.root, remote or os.environ.get("PRE_COMMIT_REMOTE_NAME", ""), updates)
    empty = empty_tree(repo)
    for tip, ref in _tips(repo.root, updates).items():
        if not (new := history.commits(repo.root, tip, "--not", *published)):
            continue
        fork = _fork(new)
        policy = f"{fork}^{{tree}}" if fork else empty
        gate = Gate.at(repo.root, policy, options)
        reviewed = Reviewed(repo.root, empty, gate)
        base = reviewed.base_of(new)
        if reviewed.same(base, new[-1].tree):
            continue
        trees = Trees(root=repo.root, base=base, head=new[-1].tree, policy=policy)
        change = Change(f"push to {ref}", trees, "\n".join(commit.message for commit in new))
        # A stored verdict comes with the title of the run that gave it.
        yield gate, replace(gate.review(Source(git=change), finish), title=change.title)


def _updates(stdin: bytes) -> list[Update]:
    rows = [printable(line).rsplit(" ", 3) for line in stdin.splitlines() if line.strip()]
    if any(len(row) != 4 for row in rows):
        raise MootError("Standard input is not git's list of pushed refs. Pass the hook's own input on.")
    return [Update(ref, new, old) for _, new, ref, old in rows]


def _from_pre_commit_tool() -> list[Update]:
    """That tool keeps git's input to itself. It names no range for a push that holds the first commit."""
    told = {
        key.removeprefix("PRE_COMMIT_"): v for key, v in os.environ.items() if key.startswith("PRE_COMMIT_")
    }
    new = told.get("TO_REF") or told.get("LOCAL_BRANCH")
    return [Update(told.get("REMOTE_BRANCH", new), new, told.get("FROM_REF", "0" * 40))] if new else []


def _tips(root: str, updates: Sequence[Update]) -> dict[str, str]:
    """Each pushed commit, and a ref that it goes to. A deletion has none, nor has a tag of a blob."""
    tips: dict[str, str] = {}
    for update in (update for update in updates if update.new.strip("0")):
        exists, commit = resolve(root, update.new, f"{update.new}^{{commit}}")
        if not exists:
            raise MootError(f"No commit is named {update.new!r}, so the push cannot be reviewed.")
        if commit:
            tips.setdefault(commit, update.ref)
    return tips


def _published(root: str, remote: str, updates: Sequence[Update]) -> list[str]:
    """What the remote has. Of a new fork or a bare URL nothing is known, so the other remotes stand in."""
    known = [old for old in resolve(root, *(f"{update.old}^{{commit}}" for update in updates)) if old]
    if remote and git(root, "rev-list", "-1", f"--remotes={remote}"):
        return [*known, f"--remotes={remote}"]
    return known or ["--remotes"]


def _fork(new: Sequence[Commit]) -> str | None:
    """The published commit that the tip's own line starts from. Its moot.toml is the policy."""
    first_parents = {commit.id: next(iter(commit.parents), None) for commit in new}
    at: str | None = new[-1].id
    while at in first_parents:
        at = first_parents[at]
    return at
