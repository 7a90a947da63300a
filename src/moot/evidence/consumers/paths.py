"""Files, folders and modules that a change deletes or moves, and who still points at them."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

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
    is_distinctive,
)
from moot.evidence.consumers.places import is_comment, language, module, role, suffix
from moot.evidence.consumers.search import Site

KINDS = ("path", "folder")
_IMPORTING = re.compile(
    r"\s*(from|import|(pub\S* )?(use|mod))\s|.*\b(require|import|mock|patch|from)\W+['\"]"
)


def changed(moves: Mapping[str, str], remaining: Collection[str] | None) -> Iterator[Name]:
    """`moves` maps each lost path to its new one, or to nothing. `remaining` is the head tree, if known."""
    kept = {folder for path in remaining or moves.values() for folder in _folders(path)} if moves else set()
    folders: dict[str, str] = {}
    for old, new in moves.items():
        if role(old) == "record":
            continue
        yield from _name(old, "path", new)
        for folder in _folders(old):
            if folder not in kept and (remaining is not None or new):
                inner = old.removeprefix(folder)
                folders.setdefault(folder, new.removesuffix(inner) if new.endswith(inner) else "")
    for old, new in folders.items():
        yield from _name(old, "folder", new)


def _name(old: str, kind: str, new: str) -> Iterator[Name]:
    if needle := re.sub(r"^\W+|\W+$", "", _stem(old, kind)):
        change: Change = "renamed" if new else "removed"
        yield Name(text=old, needle=needle, kind=kind, change=change, origin=old, successor=new)


def _stem(path: str, kind: str) -> str:
    return posixpath.basename(path if kind == "folder" else posixpath.splitext(path)[0])


def _folders(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


def resolve(reference: str, path: str) -> str:
    """The module that a relative import in `path` names: `../a/b.js`, or Python's `..a.b`."""
    if language(path) == "python" and "/" not in reference:
        rest = reference.lstrip(".")
        reference = "../" * (len(reference) - len(rest) - 1) + rest.replace(".", "/")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), reference))
    return module(target) if language(target) else target.removesuffix("/index")


def uses(name: Name, mentions: Sequence[Mention], site: Site) -> Iterator[Use]:
    stem = re.escape(_stem(name.text, name.kind))
    around = re.compile(rf"(?<![\w./:@-])([\w./:@-]*?)(?<![\w-]){stem}(?![\w-])((?:\.\w+)*)")
    for mention in mentions:
        text = re.sub(
            r"^\s*from (\.*)([\w.]*) import \(?(?:\w+, )*?(?=" + re.escape(name.needle) + r"\b)",
            _dotted,
            mention.text,
        )
        sureness = max((_sureness(name, m, mention, site) for m in around.finditer(text)), default=UNRELATED)
        if is_comment(mention.text) and role(mention.path) != "doc":
            sureness = min(sureness, FAINT)
        yield Use(name, mention, sureness, True, site.checkout)


def _dotted(match: re.Match[str]) -> str:
    """`from a import b` as `import a.b`."""
    return f"import {match[1]}{match[2]}{'.' if match[2] else ''}"


def _sureness(name: Name, match: re.Match[str], mention: Mention, site: Site) -> float:
    """How surely the reference around the stem leads to the old path, and to nothing that still exists."""
    lead, ending = match[1], match[2]
    old, path = name.text, mention.path
    extension = suffix(old) if name.kind == "path" else ""
    stem_path = old[: len(old) - len(extension)]
    stem = posixpath.basename(stem_path)
    spelt = name.kind == "path" and ending.lower() == extension and "." in posixpath.basename(old)
    peer = language(path) is not None and (name.kind == "folder" or language(path) == language(old))
    importing = peer and bool(_IMPORTING.match(mention.text))
    dotted = not spelt and "/" not in lead and lead.endswith((".", ":"))
    if (
        not spelt
        and extension
        and (language(old) in (None, "go") or (ending and not dotted and not importing))
    ):
        return _as_label(name, match, site)
    if not extension and ending and not dotted and not importing:
        return UNRELATED

    def exists(run: str) -> bool:
        return site.has(run + extension if spelt else run)

    if lead.startswith(".") and (importing or lead.startswith(("./", "../"))) and not site.checkout:
        target = resolve(lead + stem, path)
        if target in (stem_path, stem_path.removesuffix("/index")):
            return UNRELATED if exists(stem_path) else CERTAIN
        if importing or exists(target):
            return UNRELATED

    said = [s for s in re.split(r"\.|::?" if dotted else "/", lead + stem) if WORD.search(s)]
    segments = stem_path.split("/")
    shared = len(posixpath.commonprefix([said[::-1], segments[::-1]]))
    if not shared or exists("/".join(said[-shared - 1 :])):
        return UNRELATED
    whole = shared == len(segments)
    agrees = whole or shared == len(said) or said[-shared - 1] in ("crate", "super")
    if exists("/".join(said[-shared:])) and not (whole and shared == len(said) and (spelt or shared > 1)):
        return UNRELATED
    if shared > 1:
        sure = agrees and (spelt or importing or whole) and "://" not in lead
        return CERTAIN if sure else LIKELY if agrees else POSSIBLE
    if spelt:
        beside = posixpath.dirname(old) in ("", posixpath.dirname(path))
        if not agrees:
            return POSSIBLE if is_distinctive(name.needle) else FAINT
        if site.checkout:
            return LIKELY
        if beside and len(said) == 1:  # A program may mean a file that it makes or finds when it runs.
            return CERTAIN if language(path) in (None, "bash") else LIKELY
        return POSSIBLE if language(path) else LIKELY
    if importing and agrees:
        near = posixpath.dirname(old) in ("", "src", posixpath.dirname(path), module(path))
        declared = language(path) == "python" or re.search(rf"\bmod {name.needle};", mention.text)
        return CERTAIN if near and declared else LIKELY if near else POSSIBLE
    follows = match.string[match.end() : match.end() + 2]
    if whole and (follows.startswith("/") or lead.endswith("/")):
        return LIKELY if len(said) == 1 or site.checkout else POSSIBLE
    if is_distinctive(name.needle):
        return POSSIBLE
    return FAINT if peer and follows == "::" else UNRELATED


def _as_label(name: Name, match: re.Match[str], site: Site) -> float:
    """A unit file's stem is the service's label: `sync.service`, `com.acme.sync.plist`."""
    if suffix(name.text) not in (".service", ".timer", ".socket", ".plist") or match[1] or match[2]:
        return UNRELATED
    if site.has(posixpath.basename(name.text)):
        return UNRELATED
    return LIKELY if is_distinctive(name.needle) else POSSIBLE
