"""Bytes to text."""

import os
import re
from collections.abc import Iterator

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LINE = re.compile(".*\n|.+")
_STRAY = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> str | None:
    """The text with LF line ends and any stray NUL made visible, or None if it is binary."""
    try:
        text = _guess(data) if b"\0" in data else data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = _guess(data)
    return text and with_lf(text).replace("\0", "\N{SYMBOL FOR NULL}")


def with_lf(text: str) -> str:
    """A lone CR ends a line only where no LF does, so that other files keep git's line numbers."""
    text = text.replace("\r\n", "\n")
    return text if "\n" in text.rstrip("\n") else text.replace("\r", "\n")


def _guess(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_UNICODE if b"\0" in data else None)
    # A few accents fit many code pages equally well. Western European is by far the likeliest of them.
    match = min(matches, key=lambda m: (m.chaos, "cp1252" not in m.could_be_from_charset), default=None)
    if match is None or (text := str(match)).count("\0") * 4 > len(text):
        return None
    if match.encoding in _UNICODE[1:] and not match.bom and not text.isascii():
        return None  # Nearly any bytes spell something in UTF-16.
    return text


def printable(name: str | bytes) -> str:
    """A file name or argument that JSON can hold: a byte that is not UTF-8 becomes `\\xNN`."""
    return os.fsencode(name).decode(errors="backslashreplace")


def lines(text: str) -> Iterator[str]:
    """Lines as git numbers them, with their ends. `splitlines` would also break at a form feed."""
    return (match[0] for match in _LINE.finditer(text))


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else _STRAY.sub("\ufffd", content).encode()
