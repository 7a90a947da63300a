"""The names and paths that a document says it will change."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from moot.core.subject import File
from moot.evidence.consumers.literals import named
from moot.evidence.consumers.names import Change, Name, is_distinctive
from moot.evidence.consumers.places import role, suffix

_VERBS: dict[Change, str] = {
    "renamed": r"renam\w+|mov(?:e[sd]?|ing)|relocat\w+|becomes?|->|→|=>",
    "removed": r"remov\w+|delet\w+|drop\w*|retir\w+|replac\w+|deprecat\w+|decommission\w*|get rid|go(?:es)? away",
    "altered": r"chang\w+|alter\w*|split\w*|merg\w+|migrat\w+|rewrit\w+|refactor\w*|restructur\w+|updat\w+"
    r"|consolidat\w+|switch\w*|modif\w+|no longer|will (?:now|take|return)",
}
_VERB = re.compile("|".join(rf"(?<!\w)(?P<{k}>{v})(?!\w)" for k, v in _VERBS.items()), re.IGNORECASE)
_DENIAL = re.compile(r"(?i)(\bnot|n't|\bnever|\bno|\bnothing|\bwithout)\s+(\w+\s+){0,2}$")
_TOKEN = re.compile(r"`([^`\n]+)`|((?:--|[~.]*/)?\w(?:[\w./-]*[\w/])?)")
_TARGET = re.compile(
    r"(?i)(?:\b(?:to|into|with|by|as|becomes?|favou?r of)|->|→|=>)\s+(?:(?:the|a|an|new)\s+)*$"
)
_FILLERS = ("the", "an", "this", "that", "each", "every", "one", "its", "our", "old", "new", "config")
_ITEM = re.compile(r"\s*([-*+|]|\d+[.)])\s")


def is_plan(file: File) -> bool:
    return file.status == "whole" and (role(file.path) == "doc" or suffix(file.path) in ("", ".txt"))


def changed(text: str) -> Iterator[Name]:
    """A list under `Files to delete:`, or under such a heading, takes its verb from there."""
    inherited: Change | None = None
    for block in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+[.)]))", text):
        item = bool(_ITEM.match(block))
        for sentence in re.split(r"(?<=[.;!?])\s+|,\s+(?=but|and keep|keeping|while)", block):
            verb = _VERB.search(re.sub(r"`[^`]*`", "`", sentence))
            denied = verb and _DENIAL.search(verb.string[: verb.start()])
            change = next((c for c in _VERBS if verb[c]), None) if verb else inherited if item else None
            if change and not denied:
                yield from _names(sentence, change)
            if not item:
                inherited = None if denied else change


def _names(sentence: str, change: Change) -> Iterator[Name]:
    for match in _TOKEN.finditer(sentence):
        text = re.sub(r"\(.*|^(?:GET|POST|PUT|PATCH|DELETE) |^[~.]/|/?[*{<].*|/$", "", match[1] or match[2])
        labelled = re.match(r"\s+(service|column|table|flag|key)\b", sentence[match.end() :])
        coded = re.search(r"_|^--|^/|/.*[/.]|/$|[a-z][A-Z].*[a-z]|\w\w\.\w\w", match[0])
        if (
            _VERB.fullmatch(match[0])
            or not (match[1] or coded or (labelled and text.lower() not in _FILLERS))
            or not re.fullmatch(r"\S*[A-Za-z]{2}\S*", text)
        ):
            continue
        if change != "altered" and _TARGET.search(sentence[: match.start()]):
            continue
        name = named(text, _kind(text))
        yield replace(name, change=change, weight=0.5 if change == "altered" else 1.0)
        member = re.split(r"\.|::", text)[-1]
        if member != text and "/" not in text and is_distinctive(member):
            yield replace(name, text=member, needle=member, change=change)


def _kind(text: str) -> str:
    kinds = {
        "flag": r"--.*",
        "route": r"/.*",
        "environment variable": r"[A-Z0-9]+_[A-Z0-9_]+",
        "file": r".*/.*",
    }
    return next((kind for kind, pattern in kinds.items() if re.fullmatch(pattern, text)), "name")
