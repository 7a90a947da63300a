"""Diffing decoded text, away from any repository, attribute or setting that could sway git."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.subject import hunks, kinds
from moot.subject.git import git
from moot.subject.hunks import Hunk

NEAREST, REACH = 3, 40
"""How many lines of the enclosing function are shown on each side of a change, at least and at most."""
ROOM = 4_000
"""Characters that any change may spend on lines beyond the nearest."""

_DRIVERS = {
    **{tag: tag for tag in ("python", "rust", "java", "kotlin", "ruby", "php", "perl", "elixir", "css")},
    **dict.fromkeys(("javascript", "jsx", "ts", "tsx", "vue", "svelte"), "script"),
    **dict.fromkeys(("swift", "scala", "dart", "lua", "zig", "groovy", "terraform", "proto"), "default"),
    **{"go": "golang", "c": "cpp", "c++": "cpp", "c#": "csharp", "objective-c": "objc", "shell": "bash"},
}
_SCRIPT_FUNCTIONS = (
    r"!^[[:space:]]*(if|for|while|switch|catch|return|else|await)[ (]",
    r"^[A-Za-z_$].*",
    r"^[[:space:]]+([a-z]+ )*[#*]?[A-Za-z_$][A-Za-z0-9_$]*(<.*>)?\([^'\"`]*\)(: .*)? \{$",
)
_CONFIG = (
    "diff.script.xfuncname=" + "\n".join(_SCRIPT_FUNCTIONS),  # Git has no driver for JavaScript.
    "diff.plain.xfuncname=^.",  # With every line a function, prose and data get ordinary context.
)
_FLAGS = ("--no-index", "--text", "--no-renames", "--function-context", f"--unified={NEAREST}")
_FILE_HEADER = re.compile(r"^diff --git a/old/(\d+)\..*\n", re.MULTILINE)
_OPENING = re.compile(r".([A-Za-z_$]|\s*(\w+ )*(def|fn|func|fun|function) )")


def compare(versions: Sequence[tuple[str, str, str]]) -> list[str]:
    """For each (path, old text, new text), its hunks with their enclosing functions. One git process."""
    if not versions:
        return []
    with TemporaryDirectory(prefix="moot-") as folder:
        attributes = Path(folder, "attributes")
        attributes.write_text("".join(f"*.{name} diff={name}\n" for name in {*_DRIVERS.values(), "plain"}))
        for side in ("old", "new"):
            Path(folder, side).mkdir()
        for number, (path, old, new) in enumerate(versions):
            driver = min((_DRIVERS[tag] for tag in kinds.tags(path) & _DRIVERS.keys()), default="plain")
            Path(folder, "old", f"{number}.{driver}").write_bytes(old.encode())
            Path(folder, "new", f"{number}.{driver}").write_bytes(new.encode())
        env = {
            **dict.fromkeys(("GIT_DIR", "GIT_CONFIG_GLOBAL"), os.devnull),
            **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM"), "1"),
            **dict.fromkeys(("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"), ""),
        }
        config = (*_CONFIG, f"core.attributesFile={attributes}")
        output = git(folder, "diff", *_FLAGS, "old", "new", env=env, config=config, ok=(0, 1))
    _, *fields = _FILE_HEADER.split(output.decode(errors="replace"))
    diffs = dict(zip(map(int, fields[::2]), fields[1::2], strict=True))
    files = [
        (kinds.is_test(path), list(hunks.parse(diffs.pop(number))) if old != new else [])
        for number, (path, old, new) in enumerate(versions)
    ]
    reach = _reach([hunk for test, found in files if not test for hunk in found])
    return [
        "".join(str(piece) for hunk in found for piece in _trim(hunk, NEAREST if test else reach))
        for test, found in files
    ]


def _reach(found: Sequence[Hunk]) -> int:
    """Every seat pays for context in every round, so it may add only ROOM, or half of what changed."""

    def size(reach: int) -> int:
        spans = (hunk.rows[start:end] for hunk in found for start, end in _spans(hunk, reach))
        return sum(len(row.text) for rows in spans for row in rows)

    room = size(NEAREST) + max(ROOM, size(0) // 2)
    return NEAREST + bisect_right(range(NEAREST + 1, REACH + 1), room, key=size)


def _spans(hunk: Hunk, reach: int) -> list[list[int]]:
    """The stretches of rows within reach of a change."""
    spans: list[list[int]] = []
    for at, row in enumerate(hunk.rows):
        if row.text[0] in "+-":
            if not spans or at - reach > spans[-1][1]:
                spans.append([max(at - reach, 0), 0])
            spans[-1][1] = at + reach + 1
    return spans


def _trim(hunk: Hunk, reach: int) -> Iterator[Hunk]:
    """A stretch that lacks the start of its function names it."""
    heading, seen = "", 0
    for start, end in _spans(hunk, reach):
        openings = (row.text for row in reversed(hunk.rows[seen:start]) if _OPENING.match(row.text))
        heading, seen = next(openings, f" {heading}")[1:].partition("\0")[0].strip()[:80], start
        yield Hunk(heading, hunk.rows[start:end])
