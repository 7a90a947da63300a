"""The change between two trees, with every path accounted for."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from moot.core.base import digest
from moot.core.finding import Finding
from moot.core.subject import File, Skipped, Trees
from moot.subject import hunks, kinds
from moot.subject.compare import compare
from moot.subject.git import GitError, git, objects
from moot.subject.limits import MAX_BYTES, check_size
from moot.subject.secrets import screen
from moot.subject.text import decode, printable

Item = File | Skipped | Finding

ABSENT, _LINK, SUBMODULE = "000000", "120000", "160000"
_MODES = {
    "100644": "regular file",
    "100755": "executable file",
    _LINK: "symbolic link",
    SUBMODULE: "submodule",
}
_BATCH = 1_000_000
"""Bytes of files held in memory at once."""
_FINGERPRINT = re.compile("\0.*")


class Side(NamedTuple):
    path: str
    mode: str
    oid: str = ""
    size: int = 0


class Entry(NamedTuple):
    old: Side
    new: Side

    @property
    def blobs(self) -> list[Side]:
        return [side for side in self if side.mode not in (ABSENT, SUBMODULE)]

    def skip_reason(self, skip: kinds.Skipper, before: str = "") -> str:
        """Moving source into a skipped folder does not hide it."""
        return skip(self.old.path, before) and skip(self.new.path, before)

    def file(self, changed: str, note: str = "") -> File:
        """What the hunks cannot show goes in the first one's heading, or stands in for them."""
        old, new = self
        status: Literal["added", "modified", "deleted", "renamed", "mode", "submodule"]
        was, now = (_MODES.get(side.mode, side.mode) for side in self)
        notes = [note] if note else []
        if ABSENT not in (old.mode, new.mode) and was != now:
            notes.append(f"changed from {was} to {now}")
        elif _LINK in (old.mode, new.mode):
            notes.append("symbolic link")
        if SUBMODULE in (old.mode, new.mode) and not changed:
            ids = (side.oid[:12] if side.mode == SUBMODULE else "nothing" for side in self)
            status, plain = "submodule", "Submodule moved from {} to {}".format(*ids)
        elif old.mode == ABSENT:
            status, plain = "added", "An empty file was added"
        elif new.mode == ABSENT:
            status, plain = "deleted", "An empty file was deleted"
        elif old.path != new.path:
            status, plain = "renamed", "Renamed, with the same text"
        else:
            status, plain = "mode" if was != now and not changed else "modified", "The text is the same"
        remark = f" ({'; '.join(notes)})" if notes else ""
        text = changed.replace("\n", f"{remark}\n", 1) if changed else f"{plain}{remark}."
        old_path = old.path if old.path != new.path else ""
        added, removed = hunks.counts(text)
        return File(path=new.path, old_path=old_path, status=status, text=text, added=added, removed=removed)


def read_changes(trees: Trees, skip: kinds.Skipper) -> Iterator[Item]:
    entries = _entries(trees)
    check_size(sum(_least_change(entry, skip) for entry in entries))
    batch: list[Entry] = []
    held = 0
    for entry in entries:
        if any(side.size > MAX_BYTES for side in entry):
            yield _oversize(entry, skip)
            continue
        batch.append(entry)
        held += entry.old.size + entry.new.size
        if held > _BATCH:
            yield from _read(trees.root, batch, skip)
            batch, held = [], 0
    yield from _read(trees.root, batch, skip)


def _entries(trees: Trees) -> list[Entry]:
    flags = ("-r", "-z", "--raw", "--no-abbrev", "--find-renames", "-l1000", "--ignore-submodules=none")
    fields = iter(printable(git(trees.root, "diff-tree", *flags, trees.base, trees.head)).split("\0")[:-1])
    entries = []
    for field in fields:
        old_mode, new_mode, old_id, new_id, status = field[1:].split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        entries.append(Entry(Side(old_path, old_mode, old_id), Side(new_path, new_mode, new_id)))
    ids = "".join(f"{side.oid}\n" for entry in entries for side in entry.blobs).encode()
    rows = git(trees.root, "cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=ids).decode()
    sizes = dict(row.split() for row in rows.splitlines())
    if "missing" in sizes.values():
        raise GitError(
            "Some of the changed files are missing from the repository. Run `git fetch --refetch`."
        )
    return [Entry(*(side._replace(size=int(sizes.get(side.oid, 0))) for side in entry)) for entry in entries]


def _least_change(entry: Entry, skip: kinds.Skipper) -> int:
    """What is sure to count towards the limit, known without reading anything."""
    sure = entry.old.mode == ABSENT and "text" in kinds.tags(entry.new.path) and not entry.skip_reason(skip)
    return entry.new.size if sure else 0


def _oversize(entry: Entry, skip: kinds.Skipper) -> File | Skipped:
    path = entry.new.path
    if entry.old.oid == entry.new.oid:
        return entry.file("")
    if reason := entry.skip_reason(skip) or ("binary" if "binary" in kinds.tags(path) else ""):
        return Skipped(path=path, reason=reason)
    reason = f"over {MAX_BYTES // 1_000_000} MB; if it is data, list it under `skip` in moot.toml"
    return Skipped(path=path, reason=reason, unread=True)


def _read(root: str, entries: Sequence[Entry], skip: kinds.Skipper) -> Iterator[Item]:
    ids = {side.oid for entry in entries for side in entry.blobs}
    blobs = {blob.oid: blob.data for blob in objects(root, ids) if blob}
    versions, kept = [], []
    for entry in entries:
        path = entry.new.path
        old_data, new_data = (blobs.get(side.oid, b"") for side in entry)
        old, new = decode(old_data), decode(new_data)
        reason = entry.skip_reason(skip, old or "")
        if entry.old.oid == entry.new.oid and not reason:
            yield entry.file("")
        elif new is None or (old is None and not new):
            unreadable = kinds.not_text(path, new_data, was_text=bool(old))
            yield Skipped(path=path, reason=reason or "binary") if reason or new == "" else unreadable
        else:
            note = _form(old_data, new_data, same_text=old == new) if old is not None else "was binary"
            old = old or ""
            masked_old, masked_new, findings = screen(path, old, new)
            yield from findings
            if reason:
                yield Skipped(path=path, reason=reason)
            else:
                versions.append((path, _comparable(old, masked_old), _comparable(new, masked_new)))
                kept.append((entry, note))
    for (entry, note), changed in zip(kept, compare(versions), strict=True):
        yield entry.file(_FINGERPRINT.sub("", changed), note)


def _comparable(text: str, masked: str) -> str:
    """Masked lines end in a fingerprint, so that swapping one secret for another is still a change."""
    if masked == text:
        return text
    pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
    return "\n".join(shown if shown == line else f"{shown}\0{digest(line)}" for line, shown in pairs)


def _form(old: bytes, new: bytes, *, same_text: bool) -> str:
    """A change that decoding hides, though it can break a script."""
    was, now = (
        "CRLF" if b"\r\n" in data else "CR" if b"\r" in data and b"\n" not in data[:-1] else "LF"
        for data in (old, new)
    )
    if old and new and was != now:
        return f"line endings changed to {now}"
    return "encoding or line endings changed" if same_text and old != new else ""
