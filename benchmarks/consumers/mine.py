"""Cases, picked by a fixed rule that shares nothing with the finder.

Of each repository's newest 1,500 commits that are not merges and touch 2 to 30 files, the newest few
of each kind are taken. A user is another modified file that has the word on a removed line.

name       one file loses a line that defines the word, and no added line has the word
signature  one file loses a line that defines a function, and gains another that defines it
path       a file is deleted or renamed, and the word is its stem, of which each user loses a mention
string     a source file loses a quoted --flag or UPPER_CASE word, and no added line has it

The newest 30 commits of any size are the ordinary ones, reviewed whole.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from msgspec import Struct

from moot.subject.git import git

REPOSITORIES = {
    "Python": ["aio-libs__aiohttp", "pypa__pip", "pytest-dev__pytest", "simonw__datasette"],
    "TypeScript": ["honojs__hono", "vitejs__vite", "vitest-dev__vitest", "vuejs__core"],
    "Go": ["caddyserver__caddy", "cli__cli", "docker__compose", "jesseduffield__lazygit"],
    "Rust": ["astral-sh__uv", "jdx__mise", "nushell__nushell", "tokio-rs__tokio"],
}
QUOTA = {"name": 6, "signature": 3, "path": 3, "string": 1}
DEPTH, ORDINARY = 1500, 30
SOURCE = (".py", ".ts", ".tsx", ".go", ".rs")
MODIFIERS = r"(?m)^\s*(?:(?:export|pub\S*|async|unsafe) )*"
FUNCTION = re.compile(MODIFIERS + r"(?:def|fn|function|func(?: \([^)]*\))?) (\w{4,})")
OTHER = re.compile(MODIFIERS + r"(?:class|struct|enum|trait|interface|type|export const) (\w{4,})\b(?!,|$)")
STRING = re.compile(r"[\"'](--[a-z][\w-]{3,}|[A-Z]+_[A-Z_]+)[\"']")


class Case(Struct, frozen=True, omit_defaults=True):
    repository: str
    commit: str
    kind: str
    hidden: tuple[str, ...] = ()

    @property
    def held_out(self) -> bool:
        return int(hashlib.sha256(self.commit.encode()).hexdigest(), 16) % 3 == 0

    @property
    def language(self) -> str:
        return next(language for language, names in REPOSITORIES.items() if self.repository in names)


@dataclass
class Patch:
    old: str
    new: str
    removed: str
    added: str


def patches(root: Path, base: str, head: str) -> list[Patch]:
    diff = git(str(root), "diff-tree", "-r", "-p", "-U0", "-M", base, head).decode(errors="replace")
    found = []
    for section in re.split(r"(?m)^diff --git ", diff)[1:]:
        header, _, hunks = section.partition("\n@@")
        if names := re.match(r"a/(\S+) b/(\S+)\n", header):
            old = "" if "\nnew file" in header else names[1]
            new = "" if "\ndeleted file" in header else names[2]
            removed, added = ("\n".join(re.findall(rf"(?m)^{sign}(.*)", hunks)) for sign in ("-", r"\+"))
            found.append(Patch(old, new, removed, added))
    return found


def mine(clones: Path) -> Iterator[Case]:
    for repository in (name for names in REPOSITORIES.values() for name in names):
        root, wanted = clones / repository, dict(QUOTA)
        log = git(
            str(root), "log", "--no-merges", f"-{DEPTH}", "--no-renames", "--name-only", "--format=%x00%H"
        )
        commits = [entry.split() for entry in log.decode(errors="replace").split("\0")[1:]]
        yield from (Case(repository, commit, "ordinary") for commit, *_ in commits[:ORDINARY])
        for commit, *files in commits:
            if 2 <= len(files) <= 30 and any(wanted.values()):
                for kind, users in _candidates(patches(root, f"{commit}^", commit)):
                    if users and wanted[kind]:
                        wanted[kind] -= 1
                        yield Case(repository, commit, kind, users)
                        break


def _candidates(changes: list[Patch]) -> Iterator[tuple[str, tuple[str, ...]]]:
    def count(word: str, text: str) -> int:
        return len(re.findall(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)) if word in text else 0

    def users(word: str, origin: Patch) -> list[Patch]:
        return [p for p in changes if p is not origin and p.old == p.new and count(word, p.removed)]

    def is_added(word: str) -> bool:
        return any(count(word, p.added) for p in changes)

    for p in changes:
        if p.old not in ("", p.new) and len(stem := PurePosixPath(p.old).stem) >= 4:
            yield (
                "path",
                tuple(u.old for u in users(stem, p) if count(stem, u.removed) > count(stem, u.added)),
            )
    sources = [p for p in changes if p.old.endswith(SOURCE) and "test" not in p.old.rpartition("/")[2]]
    defined = [(p, {*FUNCTION.findall(p.removed), *OTHER.findall(p.removed)}) for p in sources]
    for p, words in defined:
        for word in sorted(words):
            if sum(word in others for _, others in defined) == 1:
                if not is_added(word):
                    yield "name", tuple(u.old for u in users(word, p))
                elif word in FUNCTION.findall(p.added):
                    yield "signature", tuple(u.old for u in users(word, p))
    for p in sources:
        for word in STRING.findall(p.removed) if "test" not in p.old else ():
            if not is_added(word):
                yield "string", tuple(u.old for u in users(word, p))
