"""Answering a seat's look-ups from the frozen trees. Hops are few, so each answer tries to stand alone."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from moot.core.base import MootError
from moot.core.reply import Lookup
from moot.core.subject import Subject
from moot.evidence.consumers.places import role
from moot.evidence.lookups.layout import cut, extent, fair_shares, heading, label, numbered
from moot.evidence.lookups.queries import (
    LONGEST_QUERY,
    MINIFIED,
    checked,
    defining,
    folder_prefix,
    name_parts,
    word,
)
from moot.evidence.outline import Definition, enclosing, outline
from moot.evidence.pages import Page, Pages, Side, clip
from moot.subject.kinds import by_name, is_env_file, is_test

MOST_LOOKUPS = 10
MOST_DEFINITIONS = 6
MOST_FILES = 20
FILES_WITH_CONTEXT = 8
MOST_HITS = 40
HITS_PER_FILE = 4
CONTEXT = 2
BUILT = re.compile(r"(^|/)(dist|__snapshots__)/|\.(svg|snap)$")
PREAMBLE = re.compile(r"\s*(?:@|#|//|/\*|\*)")


class Library:
    def __init__(self, subject: Subject) -> None:
        self.pages = Pages(subject)
        self.outline = cache(self._outline)

    def answer(self, lookups: Sequence[Lookup], limit: int = 24_000) -> str:
        """One batch's answers, in at most `limit` characters."""
        asked = list(dict.fromkeys(lookups))
        sections = [f"## {heading(lookup)}\n{self._answer(lookup)}" for lookup in asked[:MOST_LOOKUPS]]
        if extra := len(asked[MOST_LOOKUPS:]):
            sections.append(f"## {extra} more not answered: a batch holds at most {MOST_LOOKUPS} look-ups.")
        rooms = fair_shares([len(section) for section in sections], limit - 2 * (len(sections) - 1))
        return "\n\n".join(map(cut, sections, rooms))[: max(limit, 0)]

    def _answer(self, lookup: Lookup) -> str:
        try:
            if lookup.kind in ("read", "before"):
                lines = self._read(lookup, "head" if lookup.kind == "read" else "base")
            else:
                find = {"search": self._search, "definition": self._define, "callers": self._callers}
                lines = find[lookup.kind](checked(lookup.query), self._scope(lookup.path))
                if not self.pages.trees:
                    lines.append("[There is no repository: only the text under review was searched.]")
        except MootError as why:
            lines = [str(why)]
        return "\n".join(lines).encode(errors="replace").decode()

    def _outline(self, path: str, side: Side) -> list[Definition]:
        return outline(path, self.pages.page(path, side) or {})

    def _read(self, lookup: Lookup, side: Side) -> list[str]:
        written = lookup.path or lookup.query
        if (path := self.pages.resolve(written)) is None:
            return self._folder(written)
        if (page := self.pages.page(path, side)) is None:
            raise MootError(self._why_unreadable(path, side))
        if not page:
            return ["The file is empty."]
        start, end = max(lookup.start or 1, 1), lookup.end if (lookup.end or 0) > 0 else None
        start, end = sorted((start, end or max(start, *page)))
        numbers = [number for number in page if start <= number <= end]
        known = f"{max(page)} lines" if max(page) == len(page) else "only the lines under review are known"
        if not numbers:
            raise MootError(f"{label(path)} has no such lines ({known}).")
        return [f"{label(path)} ({known})", *numbered(page, numbers)]

    def _why_unreadable(self, path: str, side: Side) -> str:
        if is_env_file(path):
            return "An environment file is not shown, since any value in it may be a secret."
        if side == "head" and path in self.pages.renamed:
            return f"The change renames it to {label(self.pages.renamed[path])}."
        if self.pages.page(path, "base" if side == "head" else "head") is None:
            return "It is binary, or its text is not known."
        if side == "head":
            return "The change deletes it. Ask for it with `before`."
        return "There is no earlier version. Ask for it with `read`."

    def _folder(self, written: str) -> list[str]:
        prefix = folder_prefix(written)
        below = (path.removeprefix(prefix) for path in self.pages.paths if path.startswith(prefix))
        if entries := sorted({"".join(path.partition("/")[:2]) for path in below}):
            return ["A folder, which holds:", *map(label, entries)]
        raise self._no_such(written)

    def _no_such(self, written: str) -> MootError:
        wanted, paths = written[:LONGEST_QUERY], sorted(self.pages.paths)
        names = get_close_matches(wanted.rpartition("/")[2], {p.rpartition("/")[2] for p in paths})
        near = get_close_matches(wanted, [p for p in paths if p.rpartition("/")[2] in names], 5, cutoff=0)
        where = "among the tracked files" if self.pages.trees else "under review, and there is no repository"
        return MootError(f"No such path {where}." + (f" Near: {', '.join(map(label, near))}" if near else ""))

    def _scope(self, written: str) -> set[str]:
        """The files to look in. Matching happens here, so that nothing a model wrote is a git pathspec."""
        prefix, glob = folder_prefix(written), written[:LONGEST_QUERY].replace("**/", "*")
        paths = {path for path in self.pages.paths if path.startswith(prefix)}
        if not paths and (path := self.pages.resolve(written)):
            return {path}
        paths = paths or {p for p in self.pages.paths if fnmatchcase(p, glob) or fnmatchcase(p, f"*/{glob}")}
        if not paths:
            raise self._no_such(written)
        return {path for path in paths if path in self.pages.files or not is_noise(path)} or paths

    def _matches(
        self, needle: str, scope: set[str], accept: Callable[[str], object], side: Side = "head"
    ) -> Iterator[tuple[str, Page, list[int]]]:
        """Each file's accepted lines that hold the needle, most useful file first.

        Git searches unmasked text, so it only names candidates. Whatever is shown or counted must come
        from the masked page, or a seat could guess a secret letter by letter.
        """
        paths = {p for p, file in self.pages.files.items() if p in scope and not self.pages.is_frozen(file)}
        if tree := self.pages.trees.get(side):
            paths |= {
                path
                for path, _, line in tree.grep([needle])
                if path in scope and (len(line) < MINIFIED or role(path) == "doc") and accept(line)
            }
        for path in sorted(paths, key=self._usefulness):
            page = self.pages.page(path, side) or {}
            if numbers := [number for number, line in page.items() if needle in line and accept(line)]:
                yield path, page, numbers

    def _usefulness(self, path: str) -> tuple[bool, bool, bool, int, str]:
        """Source, then configuration, tests and docs; within each, the nearest to the change."""
        folders = PurePosixPath(path).parents
        distance = next((far for far, folder in enumerate(folders) if folder in self.pages.folders), 0)
        return role(path) not in ("code", "config"), is_test(path), role(path) != "code", distance, path

    def _search(self, query: str, scope: set[str]) -> list[str]:
        needle = max((line.strip() for line in query.split("\n")), key=len)
        lines = self._excerpts(self._matches(needle, scope, bool), needle)
        note = [] if needle == query else ["[A search covers one line, so the longest was used.]"]
        return note + (lines or ["No match. The search is for literal text, and case matters."])

    def _callers(self, query: str, scope: set[str]) -> list[str]:
        """Without types a use is known by its name alone, so those that spell out the owner come first."""
        *owners, name = name_parts(query)
        patterns = [word(name)]
        if owners:
            spelt = rf"(?i:{re.escape(owners[-1])})(?:\(\))?(?:\.|::|->){word(name)}"
            patterns = [spelt, rf"^(?!.*{spelt}).*{word(name)}"]
        uses = (
            (path, page, [number for number in numbers if number not in own])
            for pattern in patterns
            for path, page, numbers in self._matches(name, scope, re.compile(pattern).search)
            for own in [self._defining_lines(path, page, name)]
        )
        lines = self._excerpts((use for use in uses if use[2]), name)
        return lines or [f"No use of the name {name} was found."]

    def _defining_lines(self, path: str, page: Page, name: str) -> set[int]:
        return {
            d.line
            for d in self.outline(path, "head")
            if d.name == name and d.kind != "value" and len(re.findall(word(name), page[d.line])) == 1
        }

    def _excerpts(self, matches: Iterable[tuple[str, Page, list[int]]], needle: str) -> list[str]:
        files = list(islice(matches, MOST_FILES + 1))
        most = max(HITS_PER_FILE, MOST_HITS // max(len(files), 1))
        lines = []
        for place, (path, page, numbers) in enumerate(files[:MOST_FILES]):
            context = CONTEXT if place < FILES_WITH_CONTEXT else 0
            hits = sorted(sorted(numbers, key=lambda number: f"{needle}(" not in page[number])[:most])
            shown: dict[Definition | None, set[int]] = {}
            for hit in hits:
                near = shown.setdefault(enclosing(self.outline(path, "head"), hit), set())
                near.update(page.keys() & range(hit - context, hit + context + 1))
            for owner, near in shown.items():
                lines.append(label(path) + (f", in {owner.title} ({extent(owner)})" if owner else ""))
                lines += numbered(page, sorted(near), needle)
            if rest := [str(number) for number in numbers if number not in hits]:
                lines.append(clip(f"[{len(rest)} more in this file, at lines {', '.join(rest[:30])}]"))
        if len(files) > MOST_FILES:
            lines.append(f"[Only the first {MOST_FILES} files are shown. Narrow the look-up with a path.]")
        return lines

    def _define(self, query: str, scope: set[str]) -> list[str]:
        *owners, name = name_parts(query)
        side: Side = "head"
        lines = []
        if not (found := self.definitions(name, scope, owners)):
            side, lines = "base", ["It is not defined after the change. Before the change it was:"]
            found = self.definitions(name, scope, owners, side)
        if not found:
            uses = self._excerpts(islice(self._matches(name, scope, re.compile(word(name)).search), 3), name)
            return ["No definition was found. It may come from a dependency, or be generated.", *uses]
        for path, definition in found[:MOST_DEFINITIONS]:
            page, first = self.pages.page(path, side) or {}, definition.line
            while PREAMBLE.match(page.get(first - 1, "")) and first > definition.line - 20:
                first -= 1
            lines.append(f"{label(path)}, {definition.title} ({extent(definition)})")
            lines += numbered(page, range(first, definition.end_line + 1))
        if rest := found[MOST_DEFINITIONS:]:
            places = ", ".join(f"{label(path)}:{definition.line}" for path, definition in rest)
            lines.insert(0, f"[There are more. Narrow with an owner or a path: {clip(places)}]")
        return lines

    def definitions(
        self, name: str, scope: set[str], owners: Sequence[str] = (), side: Side = "head"
    ) -> list[tuple[str, Definition]]:
        """Where a name is defined. If any definition belongs to the last of `owners`, only those."""
        if owners:
            homes = {path for path, _, _ in self._matches(owners[-1], scope, defining(owners[-1]), side)}
            homes |= {path for path in scope if PurePosixPath(path).stem == owners[-1]}
            found = self.definitions(name, homes, side=side)
            if found := [pair for pair in found if owners[-1] in pair[1].owners] or found:
                return found
        every = (
            (path, definition)
            for path, _, _ in self._matches(name, scope, defining(name), side)
            for definition in self.outline(path, side)
            if definition.name == name
        )
        found = list(islice(every, MOST_HITS))
        owned = [pair for pair in found if owners and owners[-1] in pair[1].owners]
        major = [(path, d) for path, d in found if d.kind != "value" or not d.owners]
        return owned or major or found


def is_noise(path: str) -> bool:
    return bool(by_name(path) or BUILT.search(path))
