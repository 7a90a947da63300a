"""Finding and masking secrets, offline: no key is ever tried against its provider."""

import threading
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

MASK = b"[secret masked]"
_building = threading.Lock()


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner()


def mask(text: str) -> str:
    """The text with each secret replaced. Every line keeps its number."""
    if not text:
        return text
    with _building:
        scanner = _scanner()
    data, pieces, at = text.encode(errors="replace"), [], 0
    for start, end in sorted((f.location["start_offset"], f.location["end_offset"]) for f in scanner.scan(data)):
        if end > at:
            start = max(start, at)
            pieces += [data[at:start], b"\n".join(MASK for _ in data[start:end].split(b"\n"))]
            at = end
    return b"".join([*pieces, data[at:]]).decode(errors="replace")
