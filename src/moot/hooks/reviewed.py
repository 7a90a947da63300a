"""What has passed a review already.

Nothing is waved through for being a merge or a revert. The passed changes are replayed to make a base,
and whatever differs from that base is reviewed. So a wrong guess here can only mean more to review.
"""

import re
from collections.abc import Sequence

from moot import api
from moot.core.base import digest
from moot.core.result import ReviewResult
from moot.core.subject import Trees
from moot.engine.store import Store
from moot.hooks import history
from moot.hooks.gate import Gate
from moot.hooks.history import Commit
from moot.subject.git import resolve
from moot.subject.pin import patch_id, repo_id

_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)


class Reviewed:
    """Trees may be named as git names them, such as `HEAD^{tree}`."""

    def __init__(self, root: str, empty: str, gate: Gate) -> None:
        self.root, self.empty, self.gate = root, empty, gate
        self._journal = f"hook/{repo_id(root)}"
        self.relied_on: list[str] = []
        """Every run that has spared something a review. A stricter hook may not accept them."""

    def runs(self, base: str, head: str) -> list[str] | None:
        """The runs that passed this patch between them, or None if it has not passed."""
        trees = self._trees(base, head)
        whole = api.review_of(trees)
        if whole and not self.gate.passes(whole):
            return None
        with Store() as store:
            in_steps = store.entries(self._journal, f"{patch_id(trees)}/", list[str]).values()
            for runs in [[whole.id], *in_steps] if whole else in_steps:
                if all(isinstance(r, ReviewResult) and self.gate.accepts(r) for r in map(store.result, runs)):
                    self.relied_on += runs
                    return runs
        return None

    def remember(self, base: str, head: str, runs: Sequence[str]) -> None:
        """For a patch that passed with no run of its own: in steps, or with nothing in it to review."""
        with Store() as store:
            store.record(self._journal, f"{patch_id(self._trees(base, head))}/{digest(runs)}", runs)

    def before(self, commit: Commit) -> str:
        """The tree that a commit's author started from."""
        return history.merge(self.root, *commit.parents).tree if commit.parents else self.empty

    def passed(self, commit: Commit) -> bool:
        before = self.before(commit)
        if self.same(before, commit.tree) or self.runs(before, commit.tree) is not None:
            return True
        undone = _REVERTS.search(commit.message)
        if not undone or len(commit.parents) != 1:
            return False
        return self.same(self.reverted(commit.parents[0], undone[1]), commit.tree)

    def reverted(self, onto: str, undone: str) -> str:
        """The tree of the commit `onto`, with one of its own ancestors undone."""
        tree = f"{onto}^{{tree}}"
        after, before = resolve(self.root, f"{undone}^{{tree}}", f"{undone}^1^{{tree}}")
        if not after or not history.is_ancestor(self.root, undone, onto):
            return tree
        return history.pick(self.root, tree, after, before or self.empty).tree

    def base_of(self, new: Sequence[Commit]) -> str:
        """The tree that the last of these commits would have, were it only for what has passed."""
        passed = {commit.id for commit in new if self.passed(commit)}
        tainted: dict[str, Commit] = {}
        for commit in new:
            if commit.id not in passed or not tainted.keys().isdisjoint(commit.parents):
                tainted[commit.id] = commit
        if not tainted:
            return new[-1].tree
        sound = dict.fromkeys(p for commit in tainted.values() for p in commit.parents if p not in tainted)
        base = history.merge(self.root, *sound).tree if sound else self.empty
        for commit in tainted.values():
            if commit.id in passed and len(commit.parents) == 1:
                picked = history.pick(self.root, base, self.before(commit), commit.tree)
                base = picked.tree if picked.clean else base
        return base if self.runs(base, new[-1].tree) is None else new[-1].tree

    def same(self, one: str, other: str) -> bool:
        return len(set(resolve(self.root, one, other))) == 1

    def _trees(self, base: str, head: str) -> Trees:
        return Trees(root=self.root, base=base, head=head, policy=base)
