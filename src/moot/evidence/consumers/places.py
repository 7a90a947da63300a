"""What a path says about a file."""

import posixpath
import re
from functools import cache
from typing import Literal

from moot.subject.kinds import by_name

Role = Literal["code", "config", "doc", "sample", "record"]

_GRAMMARS = {
    "python": "py pyi",
    "typescript": "ts mts cts",
    "tsx": "tsx js jsx mjs cjs",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "swift": "swift",
    "csharp": "cs",
    "scala": "scala",
    "ruby": "rb",
    "php": "php",
    "cpp": "c h cc cpp hpp",
    "lua": "lua",
    "bash": "sh bash zsh",
}
_GRAMMAR = {f".{suffix}": name for name, suffixes in _GRAMMARS.items() for suffix in suffixes.split()}
_FAMILY = _GRAMMAR | dict.fromkeys((".ts", ".mts", ".cts", ".vue", ".svelte", ".astro"), "tsx")
_FAMILY |= {".java": "kotlin", ".dart": "dart", ".ex": "elixir", ".exs": "elixir", ".m": "cpp"}

_ROLES: dict[Role, re.Pattern[str]] = {
    "record": re.compile(
        r"(^|/)(\.changeset|changelogs?(\.d)?|(?-i:CHANGES)|release-?notes)/"
        r"|^news/|(^|/)(change(s|log)|history|news|release[-_]?notes)([-_.][^/]*\.(md|rst|txt)|\.(md|rst|txt))?$"
        r"|(^|/)(migrations?|migrate|alembic/versions)/[^/]*\d[^/]*$"
        r"|(\.(map|svg|patch|diff)|\.\w+ignore)$",
        re.IGNORECASE,
    ),
    "doc": re.compile(r"\.(mdx?|rst|adoc|\d)$|(^|/)(docs?/.*|readme|plan)\.txt$|(^|/)readme$", re.IGNORECASE),
    "sample": re.compile(r"(^|/)_*(testdata|fixtures?|snapshots|cassettes)_*/|\.(snap|golden|stderr|log)$"),
}


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def grammar(path: str) -> str | None:
    return _GRAMMAR.get(suffix(path))


@cache
def language(path: str) -> str | None:
    """Equal for files that can call each other's code."""
    return _FAMILY.get(suffix(path))


@cache
def role(path: str) -> Role:
    """A `record` is history, or somebody else's code: nobody is expected to keep it up to date."""
    if by_name(path):
        return "record"
    found = next((name for name, pattern in _ROLES.items() if pattern.search(path)), None)
    return found or ("code" if language(path) else "config")


def module(path: str) -> str:
    """The path by which code imports a file: no suffix, and the folder for a package."""
    folder, file = posixpath.split(path)
    stem = posixpath.splitext(file)[0].removesuffix(".d")
    if folder and (stem in ("__init__", "index", "mod", "lib") or language(path) == "go"):
        return folder.removesuffix("/src")
    return posixpath.join(folder, stem)


def is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(#(?![\[!]|include|import)|//|/\*|\*(\s|$)|--\s|<!--)", line))
