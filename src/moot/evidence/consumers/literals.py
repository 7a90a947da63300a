"""Names that live in strings and configs: variables, flags, routes, keys, labels and columns."""

import re
from collections.abc import Iterator, Sequence

from moot.evidence.consumers.edits import Edit
from moot.evidence.consumers.names import (
    CERTAIN,
    FAINT,
    LIKELY,
    POSSIBLE,
    UNRELATED,
    WORD,
    Mention,
    Name,
    Use,
    closest,
    is_distinctive,
)
from moot.evidence.consumers.places import is_comment, language, role, suffix
from moot.evidence.consumers.search import Site
from moot.subject.kinds import is_test

_Q = "[\"'`]"
_ENV = r"([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b"
# The places where source code declares a name to the outside world.
_DECLARED = {
    "environment variable": re.compile(rf"(?i:env\w*)(?:\.get|::var\w*)?(?:\s*[(\[=]\s*{_Q}|\.){_ENV}"),
    "flag": re.compile(
        rf"(?:argument|[oO]ption|addopt|^\s*)\(?(?:{_Q}-\w{_Q}?, )?{_Q}?(?<=[\"' ])(--[a-z][\w-]+)(?=[\"'/ ])"
    ),
    "route": re.compile(
        rf"(?:@[\w.]+|\b(?:app|\w*[rR]outer?|mux|r|server)\.\w+|\.route|HandleFunc|#\[\w+)"
        rf"\(\s*{_Q}(?:[A-Z]+ )?(/[\w/.-]*\w)"
    ),
    "column": re.compile(r"^\s*(\w+)\b.*= *(?:\w+\.)?(?:Column|mapped_column|models\.\w+Field)\("),
}
_GO_FLAG = re.compile(r"(?:[fF]lags(?:\(\))?|flag)\.[A-Z]\w+\((?:&[\w.]+, )?\"([a-z][\w-]+)\"")
_STRING = re.compile(rf"{_Q}(?:~|\$?\{{\w+\}})?([\w/][\w./:-]{{3,80}}\w)/?(?=[\"'`{{$,])")
_KEY = re.compile(
    r"^\s*(?:export |ENV |ARG |- (?=[A-Z_]+=))?[\"']?([A-Za-z_][\w.-]*\w)[\"']?\s*(?::(?!\S)|=)"
)
_SQL_COLUMN = re.compile(
    r"^\s*[\"`]?(\w+)[\"`]?\s+(?:text|varchar|char|\w*int\w*|bool\w*|date\w*|time\w*|numeric|decimal|real"
    r"|float|double|uuid|jsonb?|blob|\w*serial)\b",
    re.IGNORECASE,
)
_MIGRATION = re.compile(
    r"(?:drop|rename)\s+(?P<sql>column|table)\s+(?:if exists\s+)?[\"`]?(?P<old>\w+)[\"`]?"
    r"(?:\s+to\s+[\"`]?(?P<new>\w+))?"
    r"|(?:drop|remove|rename)_column\W+\w+\W+(?P<orm>\w+)",
    re.IGNORECASE,
)
_SERVICES = re.compile(r"^services:.*\n((?:[ \t#].*\n?|\n)*)", re.MULTILINE)
_LABEL = re.compile(r"<key>Label</key>\s*<string>([\w.-]+)<|container_name:\s*[\"']?([\w.-]+)")
_SETTINGS = (
    ".yml",
    ".yaml",
    ".toml",
    ".json",
    ".ini",
    ".cfg",
    ".conf",
    ".env",
    ".properties",
    ".example",
    "",
)


def changed(edits: Sequence[Edit]) -> Iterator[Name]:
    live = [e for e in edits if role(e.old_path) in ("code", "config") and not is_test(e.old_path)]
    for edit in live:
        if not edit.removed:
            continue
        old = _declared(edit.old_path, edit.removed) | _labels(edit.before)
        new = _declared(edit.path, edit.added) | _labels(edit.after)
        for text, kind in old.items():
            if text in new or text.lstrip("-") not in edit.removed:
                continue
            if kind != "label" and text in edit.after and _pattern(text).search(edit.after):
                continue
            successor = closest(text, (t for t in new.keys() - old.keys() if new[t] == kind))
            yield named(text, kind, origin=edit.old_path, successor=successor)
    for edit in edits:
        if role(edit.path) != "doc" and not is_test(edit.path):
            yield from _migrated(edit)


def named(text: str, kind: str, *, origin: str = "", successor: str = "") -> Name:
    return Name(
        text=text,
        needle=re.sub(r"^\W+|\W+$", "", text),
        kind=kind,
        change="renamed" if successor else "removed",
        origin=origin,
        successor=successor,
        weight=0.5 if kind == "string" else 1.0,
    )


def _declared(path: str, text: str) -> dict[str, str]:
    """Each outward name in these lines, and its kind."""
    found: dict[str, str] = {}
    for line in text.split("\n"):
        if len(line) < 500 and not is_comment(line):
            found |= {
                name: kind for name, kind in _in_line(path, line) if kind != "string" or name not in found
            }
    return {name: kind for name, kind in found.items() if re.search(r"[A-Za-z]{2}", name)}


def _labels(text: str) -> dict[str, str]:
    """The services of a compose file or a launchd job."""
    labels = [plist or container for plist, container in _LABEL.findall(text)]
    for block in _SERVICES.findall(text):
        if indent := re.search(r"(?m)^( +)\w", block):
            labels += re.findall(rf"(?m)^{indent[1]}([\w.-]+):", block)
    return {label: "label" for label in labels if WORD.search(label)}


def _in_line(path: str, line: str) -> Iterator[tuple[str, str]]:
    if language(path):
        if not re.match(r"\s*(import|from|export .* from|\} from)\b|\s*(\w+ )?\"\S+\"$", line):
            yield from ((text, "string") for text in _STRING.findall(line) if is_distinctive(text))
        yield from ((f"--{text}", "flag") for text in _GO_FLAG.findall(line))
        for kind, pattern in _DECLARED.items():
            yield from ((text, kind) for text in pattern.findall(line))
    elif suffix(path) == ".sql":
        yield from ((text, "column") for text in _SQL_COLUMN.findall(line))
    elif suffix(path) in _SETTINGS:
        for text in _KEY.findall(line):
            yield text, "environment variable" if re.fullmatch(_ENV, text) else "config key"


def _migrated(edit: Edit) -> Iterator[Name]:
    """A migration removes a column by adding a line. Its way back, which undoes that, does not count."""
    if re.search(r"[._/]down\b", edit.path) or not re.search(r"migrat|alembic|\.sql$", edit.path):
        return
    forward = re.split(r"(?i)def down|(?:goose|migrate)\W+down|down\s*[(=]", edit.added)[0]
    for match in _MIGRATION.finditer(forward):
        text = match["old"] or match["orm"]
        if not re.search(rf"(?i)(create table|add column|rename to)( if not exists)?\W+{text}\b", forward):
            yield named(
                text, (match["sql"] or "column").lower(), origin=edit.path, successor=match["new"] or ""
            )


def _pattern(text: str) -> re.Pattern[str]:
    """The name on its own: `--dry` is not in `--dry-run`, but `/users` is in `host/users/1`."""
    start = "" if text.startswith("/") else r"(?<![\w-])"
    return re.compile(rf"{start}{re.escape(text)}(?![\w-])")


def uses(name: Name, mentions: Sequence[Mention], site: Site) -> Iterator[Use]:
    pattern = _pattern(name.text)
    lines = [m for m in mentions if pattern.search(m.text)]
    rivals = set() if site.checkout else {m.path for m in mentions if _provides(name, m)}
    for mention in lines:
        sureness = _sureness(name, mention, site)
        if is_comment(mention.text) and role(mention.path) != "doc":
            sureness = min(sureness, FAINT)
        if rivals:
            sureness = min(sureness, FAINT) if name.weight == 1 and sureness >= LIKELY else UNRELATED
        yield Use(name, mention, sureness, not rivals, site.checkout)


def _provides(name: Name, mention: Mention) -> bool:
    """Whether this line keeps the name alive, as the line that the change took away did."""
    path = mention.path
    if not name.origin or role(path) not in ("code", "config") or is_test(path):
        return False
    if name.kind in ("column", "table"):
        return False
    same_sort = language(path) == language(name.origin)
    kind = dict(_in_line(path, mention.text)).get(name.text)
    if name.kind == "environment variable" and language(name.origin):
        return same_sort and name.text in mention.text
    return same_sort and kind is not None and (kind == name.kind or name.kind in ("string", "label"))


def _sureness(name: Name, mention: Mention, site: Site) -> float:
    word, line, path = re.escape(name.text), mention.text, mention.path
    distinctive = is_distinctive(name.text)
    quoted = bool(re.search(rf"{_Q}{word}{_Q}", line))
    match name.kind:
        case "label":
            scripted = language(path) == "bash" or role(path) == "config"
            addressed = re.search(rf"//{word}[:/]|\b{word}:\d", line)
            listed = scripted and re.search(rf"(?:^|[\s(=,\[\"']){word}(?:$|[\s),;\]\"'])", line)
            if quoted or addressed or listed:
                return CERTAIN if distinctive and not name.successor.startswith(name.text) else LIKELY
            return POSSIBLE if distinctive else UNRELATED
        case "column" | "table":
            if path == name.origin or (_SQL_COLUMN.match(line) and suffix(path) == ".sql"):
                return UNRELATED
            queried = re.search(r"(?i)\b(select|where|insert|update|order by|join)\b", line)
            if distinctive:
                return LIKELY if queried or quoted else POSSIBLE
            return POSSIBLE if queried else UNRELATED
        case "config key":
            read = quoted or re.search(rf"\.{word}\b", line)
            if distinctive:
                return LIKELY if read and _is_setting(name) else POSSIBLE if read else FAINT
            return FAINT if quoted and _is_setting(name) else UNRELATED
        case "route":
            if re.search(rf"(?:[\"'`}}\s)]|//[^/\s]+|\$\w+){word}(?![\w-])", line):
                return LIKELY
            return POSSIBLE if distinctive else UNRELATED
        case "flag":
            return LIKELY if distinctive else POSSIBLE
        case "environment variable":
            return LIKELY
        case "string":
            return LIKELY if site.checkout and "/" in name.text else POSSIBLE
    return LIKELY if distinctive else POSSIBLE


def _is_setting(name: Name) -> bool:
    """A key in a tool's manifest or workflow belongs to that tool: the project only stops using it."""
    return not re.search(
        r"(^|/)(\.[\w-]+/|\.(?!env)|package\.json|tsconfig|Cargo\.toml|pyproject|\w*[cC]ompose)", name.origin
    )
