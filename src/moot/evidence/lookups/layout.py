"""How answers are written out, and cut to share a batch's room."""

import json
from collections.abc import Iterable, Iterator, Sequence

from moot.core.reply import Lookup
from moot.evidence.lookups.queries import (
    MINIFIED,
)
from moot.evidence.outline import Definition
from moot.evidence.pages import WIDEST, Page, clip


def label(text: str) -> str:
    """On one line, so that no path or query can pass for a heading or a numbered line."""
    return text if text.isprintable() else json.dumps(text)


def heading(lookup: Lookup) -> str:
    if lookup.kind in ("read", "before"):
        lines = f"lines {lookup.start or 1}-{lookup.end or 'end'}" if lookup.start or lookup.end else ""
        words = [lookup.path or lookup.query, lines]
    else:
        words = [lookup.query, f"in {lookup.path}" if lookup.path else ""]
    return " ".join([lookup.kind, *(label(clip(text, 120)) for text in words if text)])


def extent(definition: Definition) -> str:
    return f"lines {definition.line}-{definition.end_line}"


def numbered(page: Page, numbers: Iterable[int], needle: str = "") -> Iterator[str]:
    above = None
    for number in numbers:
        if above not in (None, number - 1):
            yield "..."
        line, above = page[number], number
        if not needle:
            line = clip(line, MINIFIED)
        elif (start := line.find(needle) - WIDEST // 2) > 0 and len(line) > WIDEST:
            line = clip(f"... {line[start:]}")
        else:
            line = clip(line)
        yield f"{number}| {line}"


def fair_shares(sizes: Sequence[int], room: int) -> list[int]:
    """Equal shares, with what the small ones leave going to the large."""
    shares = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], max(room, 0) // (len(sizes) - done))
        room -= shares[index]
    return shares


def cut(section: str, room: int) -> str:
    if len(section) <= room:
        return section
    note = "\n[Cut to fit: {} more lines. Ask for a range, or narrow with a path.]"
    kept = section[: max(room - len(note) - 8, 0)]
    kept = kept.rpartition("\n")[0] or kept
    return (kept + note.format(section.count("\n", len(kept))))[:room]
