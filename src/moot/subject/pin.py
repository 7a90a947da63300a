"""Tying a source to exact content. A stored verdict waits for this, so it loads and runs little."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from moot.core.base import MootError, digest
from moot.core.subject import Pin, Source, Text, Trees
from moot.subject import repository, revisions
from moot.subject.git import git, objects
from moot.subject.limits import TooLarge, check_size
from moot.subject.text import as_bytes, printable

# What a rebase changes in a patch: line numbers, and blob ids, which are all there is of a binary file.
_POSITIONS = re.compile(rb"^@@ [-+,\d ]+@@|^index .*\n(?!Binary files )", re.MULTILINE)


def pin(source: Source, skip: Callable[[Trees | None], Sequence[str]] = lambda _: ()) -> Pin:
    """`skip` gives that setting under a change's policy. It is asked only if the folders hold too much,
    since skipped files are otherwise still scanned for secrets."""
    if source.cwd is None and (source.git or source.paths):
        raise MootError("Files and git changes cannot be read here. Give the text itself.")
    given = [Text(printable(text.name), as_bytes(text.content)) for text in source.texts]
    names = [*map(printable, source.paths), *(text.name for text in given)]
    repo = repository.find(source.cwd) if source.cwd is not None and (source.git or names) else None
    pinned = Pin(title="", digest="", texts=tuple(given))

    if source.git:
        if repo is None:
            raise MootError("This is not a git repository. Run moot in one, or name the files to review.")
        change = revisions.change(repo, source)
        names.insert(0, change.title)
        pinned = replace(pinned, trees=change.trees, message=change.message)
    if source.paths:
        from moot.subject.paths import read_paths

        try:
            texts, skipped = read_paths(source, repo)
        except TooLarge:
            texts, skipped = read_paths(source, repo, skip(pinned.trees))
        pinned = replace(pinned, texts=(*texts, *given), skipped=skipped)
    check_size(sum(len(text.content) for text in pinned.texts))
    if repo and not source.git:
        from moot.subject.patch import apply_patch

        pinned = apply_patch(replace(pinned, trees=revisions.snapshot(repo)), repo)

    base, head = (pinned.trees.base, pinned.trees.head) if pinned.trees else ("", "")
    unread = any(entry.unread for entry in pinned.skipped)
    return replace(
        pinned,
        title=", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else ""),
        digest=digest(base, head, pinned.texts, pinned.skipped),
        empty=base == head and not unread and not any(text.content.strip() for text in pinned.texts),
    )


def policy_trees(cwd: str | None) -> Trees | None:
    """Where settings come from when nothing of the repository is under review."""
    repo = repository.find(cwd) if cwd is not None else None
    head = repo and revisions.committed_tree(repo)
    return Trees(root=repo.root, base=head, head=head, policy=head) if repo and head else None


def policy_file(trees: Trees, path: str) -> bytes | None:
    """A file as the change under review cannot have altered it."""
    [found] = objects(trees.root, [f"{trees.policy}:{path.removeprefix('./')}"])
    return found.data if found and found.kind == "blob" else None


def repo_id(cwd: str) -> str:
    """The same for all of a repository's worktrees and folders, and empty outside one."""
    repo = repository.find(cwd)
    return digest(as_bytes(repo.common_dir)) if repo else ""


def patch_id(trees: Trees) -> str:
    """Survives a rebase or cherry-pick, but no edit. `git patch-id` would overlook one to whitespace."""
    flags = (
        "-r",
        "-p",
        "-U3",
        "--full-index",
        "--no-renames",
        "--ignore-submodules=none",
        "--indent-heuristic",
    )
    config = ("core.quotePath=true", "diff.suppressBlankEmpty=false")
    return digest(
        _POSITIONS.sub(b"", git(trees.root, "diff-tree", *flags, trees.base, trees.head, config=config))
    )
