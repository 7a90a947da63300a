"""Untrusted text on its way to a terminal or a log."""

from moot.core.markup import visible


def plain(text: str) -> str:
    """One line, which can neither move the cursor, reorder itself nor command a CI runner."""
    return visible(text.replace("\r\n", " ").replace("\n", " ").replace("\t", " "))
