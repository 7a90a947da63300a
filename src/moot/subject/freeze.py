"""Turning a pin into all that the seats may be shown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from moot.core.subject import File, Pin, Skipped, Subject, Trees
from moot.subject import hunks, kinds, patch
from moot.subject.changes import ABSENT, Entry, Item, Side, read_changes
from moot.subject.limits import check_size
from moot.subject.pin import policy_file
from moot.subject.secrets import mask, screen
from moot.subject.text import as_bytes, decode, lines

if TYPE_CHECKING:
    from unidiff.patch import PatchedFile

PROSE_LIMIT = 12_000
"""Characters of each rules file, and of the author's message. They go into every prompt."""


def freeze(pin: Pin, *, skip: Sequence[str] = (), rules: str | None = None) -> Subject:
    trees, messages = pin.trees, [pin.message]
    attributes = _policy_text(trees, ".gitattributes") or ""
    skipper = kinds.skipper(skip, attributes)
    readers: list[Iterable[Item]] = [pin.skipped]
    if trees and trees.base != trees.head:
        readers.append(read_changes(trees, skipper))

    # Whoever names nothing but a lock file or vendored code means to have it read.
    documents = kinds.skipper(skip, builtin=False) if all(skipper(t.name, "") for t in pin.texts) else skipper
    for given in pin.texts:
        data = as_bytes(given.content)
        if (text := decode(data)) is None:
            reason = skipper(given.name, "")
            readers.append(
                [Skipped(path=given.name, reason=reason) if reason else kinds.not_text(given.name, data)]
            )
        elif not given.in_folder and (parsed := patch.parse(given.name, text)):
            readers += [_patched(file, body, skipper) for file, body in parsed.files]
            messages.append(parsed.message)
            if trees and trees.base == trees.head:
                trees = None  # The patch does not fit this repository, so look-ups would mislead.
        else:
            readers.append(_document(given.name, text, documents))

    found = {
        name: _policy_text(pin.trees, name) for name in ([rules] if rules else ["AGENTS.md", "CLAUDE.md"])
    }
    if rules and pin.trees and found[rules] is None:
        readers.append([Skipped(path=rules, reason="review rules, not found in the base revision")])
    subject = Subject(
        title=mask(pin.title),
        trees=trees,
        message=_bounded("\n\n".join(filter(None, messages)), "the message"),
        rules="\n\n".join(
            _bounded(text, name) for text, name in {t: n for n, t in found.items() if t}.items()
        ),
    )
    return fill(subject, chain.from_iterable(readers))


def fill(subject: Subject, items: Iterable[Item]) -> Subject:
    """The subject with these files, skipped paths and secrets. It stops reading at the size limit."""
    files, skipped, secrets, size = [], [], [], 0
    for item in items:
        if isinstance(item, File):
            check_size(size := size + len(item.text))
            files.append(replace(item, path=mask(item.path), old_path=mask(item.old_path)))
        elif isinstance(item, Skipped):
            skipped.append(replace(item, path=mask(item.path)))
        else:
            secrets.append(item)
    return replace(subject, files=tuple(files), skipped=tuple(skipped), secrets=tuple(secrets))


def _policy_text(trees: Trees | None, path: str) -> str | None:
    data = policy_file(trees, path) if trees else None
    return None if data is None else decode(data)


def _bounded(text: str, name: str) -> str:
    text = mask(text).strip()
    if len(text) <= PROSE_LIMIT:
        return text
    return f"{text[:PROSE_LIMIT]}\n[moot cut {name} here, leaving out {len(text) - PROSE_LIMIT} characters]"


def _document(name: str, text: str, skip: kinds.Skipper) -> Iterator[Item]:
    _, masked, findings = screen(name, "", text)
    yield from findings
    if reason := skip(name, "") or ("" if text.strip() else "empty"):
        yield Skipped(path=name, reason=reason)
    else:
        yield File(path=name, status="whole", text=masked)


def _patched(file: "PatchedFile", body: str, skip: kinds.Skipper) -> Iterator[Item]:
    """One file of a patch that has no trees behind it."""
    old_path, path = patch.names(file)
    entry = Entry(
        Side(old_path, ABSENT if file.source_file == "/dev/null" else file.source_mode or "100644"),
        Side(path, ABSENT if file.target_file == "/dev/null" else file.target_mode or "100644"),
    )
    reason = entry.skip_reason(skip)
    if file.is_binary_file:
        yield Skipped(path=path, reason=reason) if reason else kinds.not_text(path)
        return
    changed = list(hunks.parse(body))
    old, new = (
        [row for hunk in changed for row in hunk.rows if row.text[0] in marks] for marks in (" -", " +")
    )
    before, after = ("".join(row.text[1:] for row in rows) for rows in (old, new))
    before, after, findings = screen(path, before, after, [row.new for row in new])
    yield from findings
    masked = {
        row: row._replace(text=row.text[0] + line)
        for row, line in zip(chain(old, new), lines(before + after), strict=True)
        if line != row.text[1:]
    }
    shown = (hunks.Hunk(mask(hunk.heading), [masked.get(row, row) for row in hunk.rows]) for hunk in changed)
    yield Skipped(path=path, reason=reason) if reason else entry.file("".join(map(str, shown)))
