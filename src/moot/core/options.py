"""The options in a "which one?" question, as models spell them."""

import re
from collections.abc import Iterable

_FILLER = {"the", "use", "choose", "pick", "option"}
_QUALIFIERS = {"and", "both", "instead", "no", "not", "or", "over", "plus", "than", "then", "without"}
_HEDGE = re.compile(
    r"\b(it|that|this)( \w+)? (depends|varies)\b|\bdepend(s|ing) on\b|^\W*(either|no preference)\b|"
    r"^\W*(depends|undecided|unclear)\W*$",
    re.IGNORECASE,
)
_STEM = 5
"""The shortest word that is taken for another that it starts, as Postgres is for PostgreSQL."""


def hedges(choice: str) -> bool:
    return bool(_HEDGE.search(choice))


def offers(question: str, choice: str) -> bool:
    """The question sets options against each other, and this is one of them."""
    asked = _words(question)
    return bool({"or", "vs", "versus", "which"} & set(asked)) and any(
        len(word) > 3 or word == choice.casefold() for word in _words(choice) if word in asked
    )


def spellings(choices: Iterable[str], question: str) -> dict[str, str]:
    """One name for each option. Spellings that may be different options stay apart."""
    names: dict[str, str] = {}
    for choice in sorted(
        dict.fromkeys(choices), key=lambda choice: (not _named(question, choice), len(choice))
    ):
        matches = [name for name in dict.fromkeys(names.values()) if _same(name, choice, question)]
        names[choice] = matches[0] if len(matches) == 1 else choice
    return names


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+(?:\.\d+)*[+#]*", text.casefold()) if word not in _FILLER]


def _named(question: str, choice: str) -> bool:
    return f" {' '.join(_words(choice))} " in f" {' '.join(_words(question))} "


def _same(name: str, choice: str, question: str) -> bool:
    """Equal but for case and punctuation, or a longer or shorter form of what the question calls it."""
    short, long = sorted((_words(name), _words(choice)), key=lambda words: len("".join(words)))
    if not short:
        return False
    if "".join(short) == "".join(long):
        return True
    if not _named(question, name) or _named(question, choice) or _QUALIFIERS & (set(long) - set(short)):
        return False
    return all(any(other == w or (len(w) >= _STEM and other.startswith(w)) for other in long) for w in short)
