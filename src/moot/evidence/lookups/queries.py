"""From what a model wrote to the names and patterns to look for."""

import re
from collections.abc import Callable

from moot.core.base import MootError
from moot.evidence.outline import FUNCTION_WORDS, TYPE_WORDS

LONGEST_QUERY = 500
MINIFIED = 2_000
"""The length of a line that no person wrote."""


def checked(query: str) -> str:
    query = query.strip()
    if not 2 <= len(query) <= LONGEST_QUERY or re.search(r"[\0\ud800-\udfff]", query):
        raise MootError(f"Give a query of 2 to {LONGEST_QUERY} characters of plain text.")
    return query


def name_parts(query: str) -> list[str]:
    """`def Store.save(x)` gives Store and save."""
    last = re.sub(r"(?<=\w)[(<].*", "", query, flags=re.DOTALL).split()[-1]
    if not (parts := re.findall(r"\w[\w$-]*(?<!-)[?!]?", last)):
        raise MootError("Give a name, such as `save` or `Store.save`.")
    return parts


def folder_prefix(written: str) -> str:
    return "" if written.strip() in ("", ".", "./") else written.removeprefix("./").rstrip("/") + "/"


def word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def defining(name: str) -> Callable[[str], object]:
    """A cheap, generous test of whether a line may define the name, which spares parsing every user of it."""
    keywords = (
        rf"(?i:{FUNCTION_WORDS}|{TYPE_WORDS}|const|static|let|var|val|impl|mod|union|record|object|define)"
    )
    between = r"(?: mut| \([^)]*\)|<.*>|.* for|(?i: if not exists))?[ *\"`!]+(?:\w+\.)*"
    after_keyword = rf"\b{keywords}{between}{word(name)}"
    declared = rf"^[\w\s<>\[\],.*&?@$#\"'}}]*{word(name)}[\"'?!]?\s*(?:\??=|[:;{{<]|,?$)"
    signature = rf"^(?!\s*(?:return|await|new|if)\b)[\w\s<>\[\],.*&:?@]*(?<!\.){word(name)}\s*\("
    field = rf"^\s*{word(name)}(?:\s+[\w*\[]|\()"
    pattern = re.compile("|".join((after_keyword, declared, signature, field)))
    return lambda line: pattern.search(line[:MINIFIED])
