"""Each kind of git change, as a pair of trees."""

from collections.abc import Callable

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.subject import Change, Source, Trees
from moot.subject.git import GitError, git, objects, resolve
from moot.subject.repository import Repository, empty_tree, scratch_index

_DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."


def change(repo: Repository, source: Source) -> Change:
    if isinstance(source.git, Change):
        named = source.git.trees
        return replace(source.git, trees=_trees(repo, named.base, named.head, named.policy))
    if source.git == "commit":
        return _commit(repo, source.ref or source.head)
    if source.git == "branch":
        return _branch(repo, source.ref, source.head)
    committed = committed_tree(repo)
    with scratch_index(repo) as index:
        base, head = committed, _staged(index)
        if source.git == "unstaged":
            base, head = head, _working(index)
    return Change(f"{source.git} changes", Trees(root=repo.root, base=base, head=head, policy=committed))


def snapshot(repo: Repository) -> Trees:
    """The tracked files as they are now, for look-ups around a document."""
    committed = committed_tree(repo)
    try:
        with scratch_index(repo) as index:
            tree = _working(index)
    except MootError:  # A bare or read-only repository can still be read at HEAD.
        tree = committed
    return Trees(root=repo.root, base=tree, head=tree, policy=committed)


def committed_tree(repo: Repository) -> str:
    return resolve(repo.root, "HEAD^{tree}")[0] or empty_tree(repo)


def _trees(repo: Repository, *names: str) -> Trees:
    base, head, policy = git(repo.root, "rev-parse", *(f"{name}^{{tree}}" for name in names)).decode().split()
    return Trees(root=repo.root, base=base, head=head, policy=policy)


def _staged(index: Callable[..., str]) -> str:
    try:
        return index("write-tree")
    except GitError:
        if index("ls-files", "--unmerged"):
            raise MootError(
                "The index has unmerged paths. Resolve the conflicts and `git add` them."
            ) from None
        raise


def _working(index: Callable[..., str]) -> str:
    index("add", "--update")
    return index("write-tree")


def _commits(repo: Repository, *refs: str) -> list[str]:
    for ref in refs:
        if not ref or ref.startswith("-") or not ref.isprintable():
            raise MootError(f"{ref!r} is not a revision. Name a branch, a tag or a commit.")
    found = resolve(repo.root, *(f"{ref}^{{commit}}" for ref in refs))
    if None in found:
        raise MootError(f"No commit is named {refs[found.index(None)]!r}. Check the name, or fetch it first.")
    return [commit for commit in found if commit]


def _commit(repo: Repository, ref: str) -> Change:
    [oid] = _commits(repo, ref)
    commit, parent = objects(repo.root, [oid, f"{oid}^1^{{tree}}"])
    assert commit
    header, _, message = commit.data.decode(errors="replace").partition("\n\n")
    if not parent and "\nparent " in header:
        raise MootError(f"This shallow clone lacks the parent of {oid[:7]}.\n{_DEEPEN}")
    base = parent.oid if parent else empty_tree(repo)
    trees = Trees(root=repo.root, base=base, head=header.split()[1], policy=base)
    return Change(f"commit {oid[:7]}", trees, message.strip())


def _branch(repo: Repository, ref: str, head: str) -> Change:
    target, tip = _commits(repo, ref, head)
    fork = git(repo.root, "merge-base", target, tip, ok=(0, 1)).decode().strip()
    if not fork:
        shallow = git(repo.root, "rev-parse", "--is-shallow-repository").strip() == b"true"
        fix = f"This is a shallow clone. {_DEEPEN}" if shallow else "Name the branch that it started from."
        raise MootError(f"{head} and {ref} have no commit in common.\n{fix}")
    log = git(
        repo.root, "rev-list", "--reverse", "--encoding=UTF-8", "--format=%x00%B%x00", f"{target}..{tip}"
    )
    message = "\n".join(log.decode(errors="replace").split("\0")[1::2]).strip()
    title = f"changes since {ref}" if head == "HEAD" else f"changes on {head} since {ref}"
    return Change(title, _trees(repo, fork, tip, target), message)
