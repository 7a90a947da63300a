"""Mask a project's own terms in a result, so that any report of it can be published."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields, replace

from moot.core.result import Result

_OWN_WORDS = ("id", "created", "verdict", "overrides")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])[\W_]+(?=[^\W_])|(?<=[a-z])(?=[A-Z])")
# Entities and backslashes are there in the fields that hold escaped Markdown.
_GAP = r"(?:&#?\w+;|[\W_]){0,4}"


def redact(result: Result, terms: Sequence[str]) -> Result:
    """The nth term becomes `REDACTEDn` in any case and spelling: `Acme Pay` also masks `acme_pay`."""
    numbered = [(term.strip(), number) for number, term in enumerate(terms, 1) if term.strip()]
    if not numbered:
        return result
    numbered.sort(key=lambda pair: -len(pair[0]))
    pattern = re.compile(
        "|".join(f"(?P<REDACTED{n}>{_spellings(term)})" for term, n in numbered), re.IGNORECASE
    )

    def mask(text: str) -> str:
        # Line breaks stay, or an excerpt's numbers would shift.
        return pattern.sub(lambda match: str(match.lastgroup) + "\n" * match[0].count("\n"), text)

    masked: Result = _walk(result, mask)
    return masked


def _spellings(term: str) -> str:
    def character(one: str) -> str:
        return one if one.isalnum() else rf"\\?{re.escape(one)}(?:&#\d+;)?"

    return _GAP.join("".join(map(character, word)) for word in _BETWEEN_WORDS.split(term))


def _walk(value: Any, mask: Callable[[str], str]) -> Any:
    match value:
        case str():
            return mask(value)
        case tuple():
            return tuple(_walk(item, mask) for item in value)
        case dict():
            return {mask(key): _walk(item, mask) for key, item in value.items()}
        case Struct():
            free = (f.name for f in fields(value) if f.name not in _OWN_WORDS and not _is_choice(f.type))
            return replace(value, **{name: _walk(getattr(value, name), mask) for name in free})
    return value


def _is_choice(kind: Any) -> bool:
    return any(get_origin(option) is Literal for option in (kind, *get_args(kind)))
