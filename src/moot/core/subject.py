"""What is under review: as asked for (Source), pinned to exact content (Pin), and frozen (Subject)."""

from typing import Literal

from msgspec import Struct

from moot.core.finding import Finding


class Text(Struct, frozen=True, omit_defaults=True):
    """Input that is not a file: a pipe, `-c TEXT`, a chat thread. A patch is recognised as one."""

    name: str
    content: str | bytes
    in_folder: bool = False
    """It was found in a folder, not named, so it is a plain file even if it holds a patch."""


class Trees(Struct, frozen=True, kw_only=True):
    """The repository before and after the change, as git tree ids. Equal for a document."""

    root: str
    base: str
    head: str
    policy: str
    """The tree from which moot.toml, review rules and dismissals are read. Never the change's own."""


class Change(Struct, frozen=True):
    """Any two trees, which no commit need hold."""

    title: str
    trees: Trees
    message: str = ""


class Source(Struct, frozen=True, kw_only=True):
    """What to read. A git change, paths and texts may be combined; none of them is also valid."""

    cwd: str | None = "."
    """Where paths and the repository are looked for. None allows no access to any file."""
    git: Literal["staged", "unstaged", "branch", "commit"] | Change | None = None
    ref: str = ""
    """For `branch`, what `head` has added since it left this ref. For `commit`, the commit."""
    head: str = "HEAD"
    paths: tuple[str, ...] = ()
    """Files, or folders (which respect .gitignore)."""
    texts: tuple[Text, ...] = ()
    confined: bool = False
    """Refuse paths that resolve outside `cwd`, and ignored files."""


class Skipped(Struct, frozen=True, kw_only=True):
    path: str
    reason: str
    unread: bool = False
    """True if it should have been read and was not, which rules out an approval."""


class Pin(Struct, frozen=True, kw_only=True):
    """A source tied to exact content. Cheap to make. It holds unmasked text, so it is never stored."""

    title: str
    """For example `staged changes`, `commit 1a2b3c4` or `plan.md`. Never the commit message."""
    digest: str
    """Equal for equal content."""
    trees: Trees | None = None
    texts: tuple[Text, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    message: str = ""
    empty: bool = False
    """There is nothing to review."""


class File(Struct, frozen=True, kw_only=True):
    path: str
    old_path: str = ""
    """Set for a rename."""
    status: Literal["added", "modified", "deleted", "renamed", "mode", "submodule", "whole"]
    text: str
    """Masked, with LF line ends. For `whole`, the document itself. Otherwise unified-diff hunks, from
    the first `@@`, that take in the enclosing function; or one line of prose if there is no hunk."""
    added: int = 0
    removed: int = 0
    first_line: int = 1
    """For a piece of a `whole` file that was split, the number of its first line."""


class Subject(Struct, frozen=True, kw_only=True):
    """All that the seats may be shown, with secrets masked. Saved with the run."""

    title: str
    files: tuple[File, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    trees: Trees | None = None
    message: str = ""
    """The author's description, which stays out of the blind round."""
    rules: str = ""
    """The project's own review rules."""
    secrets: tuple[Finding, ...] = ()
    """A finding for each secret that the change adds."""

    @property
    def size(self) -> int:
        return sum(len(file.text) for file in self.files)
