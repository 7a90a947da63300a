"""The pre-commit hook: review what is about to be committed, less what has passed before."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from moot.core.result import ReviewResult
from moot.core.subject import Change, Source, Trees
from moot.hooks import history
from moot.hooks.gate import Finish, Gate
from moot.hooks.reviewed import Reviewed
from moot.subject import revisions
from moot.subject.git import git, resolve
from moot.subject.repository import Repository, empty_tree

_COMMIT_ID = re.compile(rb"^(?:commit )?([0-9a-f]{40,64})$", re.MULTILINE)


def review_commit(
    repo: Repository, options: Mapping[str, Any], finish: Finish
) -> list[tuple[Gate, ReviewResult]]:
    source = Source(git="staged")
    staged = revisions.change(repo, source).trees
    merging = _named_in(repo, "MERGE_HEAD")
    if staged.base == staged.head and not merging:
        return []
    gate = Gate.at(repo.root, staged.policy, options)
    reviewed = Reviewed(repo.root, empty_tree(repo), gate)
    base = _merged(staged, merging, reviewed) if merging else _replayed(repo, staged, reviewed)
    if base == staged.base or reviewed.same(base, staged.base):
        results = [gate.review(source, finish)]
    elif reviewed.same(base, staged.head):
        results = []
    else:
        rest = Change("staged changes, less what has been reviewed", replace(staged, base=base))
        results = [gate.review(Source(git=rest), finish)]
    if not merging and all(map(gate.passes, results)):
        _remember(staged, [*reviewed.relied_on, *(result.id for result in results if result.id)], reviewed)
    return [(gate, result) for result in results]


def _named_in(repo: Repository, name: str) -> list[str]:
    """The commits in one of the files with which git keeps track of an operation."""
    path = Path(repo.git_dir, name)
    return [found.decode() for found in _COMMIT_ID.findall(path.read_bytes())] if path.is_file() else []


def _merged(staged: Trees, merging: list[str], reviewed: Reviewed) -> str:
    """What comes in from a remote is published already, and not this commit's to answer for."""
    peeled = (f"{name}^{{commit}}" for name in merging)  # An annotated tag is recorded as itself.
    parents = git(staged.root, "rev-parse", "HEAD", *peeled).decode().split()
    incoming = history.commits(staged.root, *parents, "--not", "HEAD", "--remotes")
    return reviewed.base_of([*incoming, history.Commit("", staged.head, parents, "")])


def _replayed(repo: Repository, staged: Trees, reviewed: Reviewed) -> str:
    """HEAD, with the passed part of a revert, cherry-pick, rebase step or squash."""
    if undone := _named_in(repo, "REVERT_HEAD"):
        return reviewed.reverted("HEAD", undone[0])
    picked = _named_in(repo, "CHERRY_PICK_HEAD") or _named_in(repo, "SQUASH_MSG")[::-1]
    if not picked and any(Path(repo.git_dir, name).is_dir() for name in ("rebase-merge", "rebase-apply")):
        picked = _named_in(repo, "REBASE_HEAD")
    # `cherry-pick --no-commit` leaves nothing but a message behind.
    replaying = picked or Path(repo.git_dir, "MERGE_MSG").exists()
    if replaying and reviewed.runs(staged.base, staged.head) is not None:
        return staged.head
    base = staged.base
    for name in filter(None, resolve(repo.root, *picked) if picked else ()):
        [commit] = history.commits(repo.root, "--no-walk", name)
        if len(commit.parents) == 1 and reviewed.passed(commit):
            base = history.pick(repo.root, base, reviewed.before(commit), commit.tree).tree
    return base


def _remember(staged: Trees, runs: list[str], reviewed: Reviewed) -> None:
    """Git does not tell a hook of `--amend`, so the patch that amending would make is remembered too."""
    reviewed.remember(staged.base, staged.head, runs)
    [parent] = resolve(staged.root, "HEAD^1^{tree}")
    parent = parent or reviewed.empty
    if (earlier := reviewed.runs(parent, staged.base)) is not None:
        reviewed.remember(parent, staged.head, [*earlier, *runs])
