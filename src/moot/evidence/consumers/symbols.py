"""Functions, classes, constants and members: which ones changed, and who uses them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from moot.evidence.consumers.edits import Edit
from moot.evidence.consumers.names import (
    CERTAIN,
    FAINT,
    LIKELY,
    POSSIBLE,
    UNRELATED,
    WORD,
    Change,
    Mention,
    Name,
    Use,
    closest,
    is_distinctive,
)
from moot.evidence.consumers.paths import resolve
from moot.evidence.consumers.places import is_comment, language, module, role
from moot.evidence.consumers.search import Site
from moot.evidence.consumers.syntax import Definition, code_lines, definitions, imports
from moot.subject.kinds import is_test

KINDS = ("function", "class", "module", "constant", "field")
MOVED, SIGNATURE, BODY = 0.6, 0.6, 0.15
CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize")
_WILDCARD = re.compile(r"(?m)^(from \S+ import \*|def __getattr__|export \* from|pub\S* use .*::\*)")
_EXPLICIT_IMPORTS = ("python", "tsx")
_KEYWORDS = (
    r"def|class|fn|func|fun|function\*?|struct|enum|trait|type|interface|const|let|var|val|static|mut|mod"
    r"|as|for|macro_rules!|#define"
)


def changed(edits: Sequence[Edit]) -> Iterator[Name]:
    code = [edit for edit in edits if role(edit.old_path) == "code" and edit.before != edit.after]
    versions = [(e, definitions(e.old_path, e.before), definitions(e.path, e.after)) for e in code]
    arrived = {key for _, old, new in versions for key in new.keys() - old.keys()}
    for edit, old, new in versions:
        imported = imports(edit.after)
        for (owner, text), was in old.items():
            now = new.get((owner, text))
            if was == now or (owner and not now and ("", owner) in old.keys() - new.keys() - arrived):
                continue
            change: Change = "altered"
            successor = ""
            if now:
                weight = SIGNATURE if now.signature != was.signature or now.private > was.private else BODY
            elif (owner and (owner, text) in arrived) or (not owner and text in imported):
                weight = BODY if text in imported else MOVED
            elif not owner and _WILDCARD.search(edit.after):  # which may still supply the name
                weight = MOVED
            else:
                fresh = {key[1]: new[key] for key in new.keys() - old.keys() if key[0] == owner}
                successor = _successor(text, was, fresh)
                change, weight = "renamed" if successor else "removed", 1.0
            kind = was.kind
            if text in CONSTRUCTORS:
                owner, text, kind, change, weight = "", owner, "class", "altered", min(weight, SIGNATURE)
            if (
                len(text) > 1
                and not text.endswith("__")
                and not (weight == BODY and (was.private or is_test(edit.path)))
            ):
                yield Name(
                    text=text,
                    needle=text,
                    kind=kind,
                    change=change,
                    origin=edit.old_path,
                    owner=owner,
                    successor=successor,
                    weight=weight,
                )


def _successor(text: str, was: Definition, fresh: dict[str, Definition]) -> str:
    twins = sorted(name for name, now in fresh.items() if now.body == was.body.replace(text, name))
    return twins[0] if twins else closest(text, (name for name, now in fresh.items() if now.kind == was.kind))


def reachable(name: Name, mentions: Sequence[Mention]) -> list[str]:
    """The files worth reading to judge a name's mentions, the nearest first."""
    paths = {m.path for m in mentions if language(m.path) == language(name.origin)}
    nearest = sorted(paths, key=lambda path: (-len(posixpath.commonprefix([path, name.origin])), path))
    return nearest[: 20 if name.weight == BODY else 150]


def uses(name: Name, mentions: Sequence[Mention], site: Site) -> Iterator[Use]:
    word = re.escape(name.text)
    defining = re.compile(
        rf"(?:^|[\s(])(?:{_KEYWORDS})\s+(?:\([^()]*\)\s*)?{word}\b"
        rf"|^\s*(?:(?:pub\S*|readonly|private|public|protected|async|get)\s+)*(?:self\.|this\.)?{word}"
        rf"(?:(?:, \w+)*\s*:?=(?!=|>)|\??:(?!:)|\(.*\)(?::.*)? \{{$)"
    )
    by_file: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_file[mention.path].append(mention)
    peers = [m for m in mentions if language(m.path) == language(name.origin) and not is_comment(m.text)]
    definers = {m.path for m in peers if defining.search(m.text)}
    rivals = definers
    if name.kind == "field":  # `name=`, `name:` and `name T` may use a field, or declare another
        definers = definers | {m.path for m in peers if re.match(rf"\s*{word}\s+[\w*\[]", m.text)}
        rivals = {m.path for m in peers if re.search(rf"(def|fn|func|get) {word}\b|self\.{word} =", m.text)}
    unique = is_distinctive(name.text) and rivals <= {name.origin}
    gone = name.change != "altered"
    for path, lines in by_file.items():
        if path == name.origin and not gone and not site.checkout:
            continue
        if language(path) != language(name.origin):
            yield from _foreign_uses(name, lines, site, unique=unique, stale=gone and not definers)
            continue
        for mention in lines:
            if is_comment(mention.text):
                yield Use(name, mention, FAINT if unique and gone else UNRELATED, False, site.checkout)
                continue
            judge = _member if name.owner else _top_level
            sureness = judge(name, mention, site, unique=unique, shadowed=path in rivals)
            stale = gone and (not definers or (sureness == CERTAIN and _only_from_origin(name, definers)))
            if stale and sureness >= LIKELY and not _is_code(name, mention, site):
                sureness = LIKELY if re.search(rf"[\"'][\w.:]*{word}[\"']", mention.text) else FAINT
            yield Use(name, mention, sureness, stale, site.checkout)


def _top_level(name: Name, mention: Mention, site: Site, *, unique: bool, shadowed: bool) -> float:
    """A top-level name is reached by an import, through its module, or from within its package."""
    path, home = mention.path, module(name.origin)
    match = re.search(rf"(?:(\w*)(\.|::))?\b{re.escape(name.text)}\b", mention.text.replace("...", " "))
    imported = site.imports(path)
    if match and match[2]:
        qualifier = match[1]
        source = imported.get(qualifier)
        if qualifier == posixpath.basename(home).replace("-", "_") and _names_home(name, path, source, site):
            return CERTAIN
        if qualifier in (*home.split("/"), "crate", "super"):
            return LIKELY if unique else POSSIBLE
        return POSSIBLE if unique else UNRELATED
    if source := imported.get(name.text):
        if _leads_to(source, path, home):
            return CERTAIN
        if source.startswith((".", "crate", "super", "@/", "~")) or set(WORD.findall(source)) & set(
            WORD.findall(home)
        ):
            return LIKELY if unique else POSSIBLE
        return POSSIBLE if unique else UNRELATED
    if shadowed:
        return UNRELATED
    if not site.checkout and (path == name.origin or (language(path) == "go" and module(path) == home)):
        plain_variable = name.kind != "class" and not is_distinctive(name.text)
        return POSSIBLE if plain_variable and f"{name.text}(" not in mention.text else CERTAIN
    if language(path) in (*_EXPLICIT_IMPORTS, "go") and "*" not in imported:
        return POSSIBLE if unique else UNRELATED
    if unique:
        return LIKELY
    return POSSIBLE if posixpath.dirname(path) == posixpath.dirname(name.origin) else FAINT


def _member(name: Name, mention: Mention, site: Site, *, unique: bool, shadowed: bool) -> float:
    """Without types, a member is known by its spelling, and by its owner's name in the same file."""
    word, owner, text = re.escape(name.text), re.escape(name.owner), site.text(mention.path)
    if re.search(rf"\b{owner}(\.|::){word}\b", mention.text):
        return CERTAIN
    knows_owner = name.owner in text
    if not re.search(rf"(\.|::|->|(?:def|fn|\)) ){word}\b|\b{word}\s*[(:=](?!=)", mention.text):
        return POSSIBLE if unique else UNRELATED
    if unique:
        own = mention.path == name.origin and name.kind == "function" and name.text.startswith("_")
        return CERTAIN if own else LIKELY
    if knows_owner:
        return LIKELY if is_distinctive(name.text) and not shadowed else POSSIBLE
    nearby = posixpath.dirname(mention.path) == posixpath.dirname(name.origin)
    if is_distinctive(name.text):
        return POSSIBLE if nearby or not shadowed else FAINT
    return FAINT if nearby or name.owner.lower() in mention.text.lower() else FAINT / 2


def _foreign_uses(
    name: Name, lines: Sequence[Mention], site: Site, *, unique: bool, stale: bool
) -> Iterator[Use]:
    """Docs, configs and other languages: an entry point such as `app.cli:main`, or a telling spelling."""
    scope = name.owner or posixpath.basename(module(name.origin))
    qualified = re.compile(rf"\b{re.escape(scope)}(\.|::?){re.escape(name.text)}\b")
    for mention in lines:
        if name.weight == BODY:
            return
        if qualified.search(mention.text):
            sureness = LIKELY
        elif unique:
            sureness = (
                LIKELY if site.checkout or (role(mention.path) == "doc" and not name.owner) else POSSIBLE
            )
        else:
            continue
        yield Use(name, mention, sureness, stale, site.checkout)


def _leads_to(source: str, path: str, home: str) -> bool:
    """Whether an import in `path` names the module at `home`."""
    if source.startswith("."):
        return resolve(source, path) == home
    segments = [s for s in re.split(r"[./:]+", source) if s not in ("", "crate", "@", "~")]
    if segments == ["super"]:
        return posixpath.dirname(module(path)) == home
    tail = "/".join(segments)
    if len(segments) == 1 and not source.startswith("crate"):
        return home in (tail, f"src/{tail}", posixpath.join(posixpath.dirname(path), tail))
    return f"/{home}".endswith(f"/{tail}")


def _names_home(name: Name, path: str, source: str | None, site: Site) -> bool:
    """Whether the `stem` of `stem.name` is the defining module, rather than a variable or a library."""
    home, text = module(name.origin), site.text(path)
    stem = posixpath.basename(home)
    if language(path) == "go":
        return f'/{home}"' in text
    if source:
        joined = source + stem if source.endswith((".", ":")) else f"{source}.{stem}"
        return _leads_to(source, path, home) or _leads_to(joined, path, home)
    plain = re.search(rf"(?m)^\s*import ([\w.]*\b{re.escape(stem)})\b", text)
    return _leads_to(plain[1], path, home) if plain else language(path) not in _EXPLICIT_IMPORTS


def _only_from_origin(name: Name, definers: set[str]) -> bool:
    """A definition elsewhere does not help someone who asks this very module for the name."""
    if name.owner or language(name.origin) not in (*_EXPLICIT_IMPORTS, "go"):
        return False
    home = module(name.origin)
    return not any(module(path) == home or path.startswith(f"{home}/") for path in definers)


def _is_code(name: Name, mention: Mention, site: Site) -> bool:
    lines = code_lines(mention.path, site.text(mention.path), name.text)
    return lines is None or mention.line in lines
