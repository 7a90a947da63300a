"""Patches given as text: `git diff`, `git show`, `git format-patch` or `diff -u`."""

import codecs
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from moot.core.subject import Pin, Text, Trees
from moot.subject.git import GitError
from moot.subject.repository import Repository, scratch_index
from moot.subject.text import as_bytes, decode, lines, printable

if TYPE_CHECKING:
    from unidiff.patch import PatchedFile

_COMMIT = r"(commit|From) [0-9a-f]{7,}\b"
_START = re.compile(rf"\s*({_COMMIT}|[0-9a-f]{{7,}} |diff |--- |Index: |Only in |From: )")
_FILE_START = re.compile(r"diff -|--- \S|Index: ")
_BOOKKEEPING = re.compile(
    r"diff -(?!-cc|-combined)|--- |\+\+\+ |index |Index: |={10}|(old|new|new file|deleted file) mode "
    r"|(dis)?similarity index |(rename|copy) (from|to) |Binary files |-- ?$|\d+\.\d+\.\d+.{0,30}$| $"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Patch(NamedTuple):
    files: "list[tuple[PatchedFile, str]]"
    """Each file's header, and its hunks."""
    message: str
    text: str


def parse(name: str, text: str) -> Patch | None:
    """None unless all of the text is accounted for. It is then reviewed whole, so nothing is lost."""
    if text.startswith("\x1b["):
        text = _COLOUR.sub("", text)
    if not (_START.match(text) or name.endswith((".patch", ".diff"))):
        return None
    from unidiff.constants import RE_HUNK_HEADER
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    text = text if text.endswith("\n") else text + "\n"
    rows = [" \n" if line == "\n" else line for line in lines(text)]  # Editors strip the lone space.
    try:
        files = list(PatchSet(rows, metadata_only=True))
    except UnidiffParseError:
        return None
    bodies: list[list[str]] = [[] for _ in files]
    coming = ((bodies[n], hunk.source_length + hunk.added) for n, file in enumerate(files) for hunk in file)
    body: list[str] = []
    message, place, owed = [], "message", 0
    for line in rows:
        if owed or (body and line.startswith("\\ ")):
            body.append(line)
            owed -= not line.startswith("\\")
            continue
        if RE_HUNK_HEADER.match(line) and (hunk := next(coming, None)):
            body, owed = hunk
            body.append(line)
            continue
        if re.match(_COMMIT, line):
            place = "message"
        elif _FILE_START.match(line):
            place = "diff"
        elif line == "GIT binary patch\n":
            place = "binary"
        if place == "message":
            message.append(line.rstrip())
        elif (place == "diff" or line[0] in "+@") and not _BOOKKEEPING.match(line):
            return None
    paired = [(file, "".join(body)) for file, body in zip(files, bodies, strict=True)]
    return Patch(paired, "\n".join(message).strip(), text) if files else None


def names(file: "PatchedFile") -> tuple[str, str]:
    """The old and new path, without git's quoting and prefixes. They are equal unless it is a rename."""
    old, new = (_unquote(name) for name in (file.source_file, file.target_file))
    if all(re.match(r"[abciow]/|/dev/null$", name) for name in (old, new)):
        old, new = (name if name == "/dev/null" else name[2:] for name in (old, new))
    if new == "/dev/null":
        return old, old
    renamed = any(line.startswith("rename from ") for line in file.patch_info or ())
    return old if renamed else new, new


def _unquote(name: str) -> str:
    if not re.fullmatch(r'"([^\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"', name):
        return name
    return printable(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))


def apply_patch(pin: Pin, repo: Repository) -> Pin:
    """If the only patch fits the snapshot, or is already in it, pin it as real trees for look-ups."""
    patches = list(_patches(pin))
    if len(patches) != 1 or pin.trees is None or repo.work_tree is None:
        return pin
    [(text, patch)] = patches
    for data in dict.fromkeys((as_bytes(text.content), patch.text.encode())):
        if trees := _apply(data, pin.trees, repo):
            others = tuple(other for other in pin.texts if other is not text)
            return replace(pin, trees=trees, texts=others, message=patch.message)
    return pin


def _patches(pin: Pin) -> Iterator[tuple[Text, Patch]]:
    for text in pin.texts:
        data = as_bytes(text.content)
        if not text.in_folder and b"@" in data and (patch := parse(text.name, decode(data) or "")):
            yield text, patch


def _apply(data: bytes, now: Trees, repo: Repository) -> Trees | None:
    with scratch_index(repo) as index:
        index("read-tree", now.head)
        for reverse in (True, False):
            try:
                flags = (
                    "--cached",
                    "--whitespace=nowarn",
                    "--no-ignore-whitespace",
                    *["--reverse"] * reverse,
                )
                index("apply", *flags, stdin=data)
                other = index("write-tree")
            except GitError:
                continue
            if other == now.head:
                continue
            if not reverse:
                return replace(now, head=other)
            # HEAD may hold the patch too, so policy comes from HEAD with the patched files as they were.
            patched = index("diff-tree", "-r", "-z", "--name-only", "--no-renames", other, now.head)
            index("read-tree", now.policy)
            listed = "".join(f":(top,literal){path}\0" for path in patched.split("\0") if path)
            index(
                "reset",
                "-q",
                other,
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
                stdin=os.fsencode(listed),
            )
            return replace(now, base=other, policy=index("write-tree"))
    return None
