"""A name that changes, and the lines that mention it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

from msgspec import Struct

Change = Literal["removed", "renamed", "altered"]

# How sure it is that a line means the changed thing, rather than something spelt the same.
CERTAIN, LIKELY, POSSIBLE, FAINT, UNRELATED = 1.0, 0.7, 0.35, 0.12, 0.0

WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Name(Struct, frozen=True, kw_only=True):
    text: str
    kind: str
    change: Change
    needle: str
    """What every mention holds. For a file, its stem."""
    origin: str = ""
    """The file that defined it. Empty for a name in a plan."""
    owner: str = ""
    """The class or type of a member."""
    successor: str = ""
    weight: float = 1.0
    """How likely the change is to break a real user."""


class Mention(Struct, frozen=True):
    path: str
    line: int
    text: str
    """Not masked."""


class Use(Struct, frozen=True):
    name: Name
    mention: Mention
    sureness: float
    stale: bool
    """What it refers to is gone, as far as can be told."""
    checkout: str = ""


def is_distinctive(text: str) -> bool:
    """Made of several words, so unlikely to be spelt the same by chance."""
    return len(text) >= 7 and len(_PART.findall(text)) >= 2


def closest(text: str, candidates: Iterable[str]) -> str:
    """The new name that most resembles an old one, if any does."""
    return next(iter(get_close_matches(text, sorted(candidates)[:200], n=1, cutoff=0.7)), "")
