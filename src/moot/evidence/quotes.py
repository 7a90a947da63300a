"""Finding the lines that a model quotes. Its quotes are reliable; its line numbers and paths are less so."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, groupby, islice

from moot.core.finding import Spot
from moot.core.subject import Subject
from moot.evidence.pages import Page, Pages, Row, Side, side_of, spot_at
from moot.subject.git import GitError

Reading = tuple[str, ...]
"""One way to understand a quote: pieces that must appear in order, as `spaced` text."""

TOKEN = re.compile(r"[A-Za-z0-9_]+|\S")
FENCE = re.compile(r"\A```[\w+-]*\n(.*)```\Z|\A`(.*)`\Z", re.DOTALL)
NUMBER = re.compile(r"^ *(?:[^\s:]{1,300}:|L)?\d+(?: *[:|│→]|\t| (?=[ +-])|$) ?", re.MULTILINE)
ELISION = re.compile(r"^[ \t]*(?://|#|/\*) ?(?:\.{3}|…).*$|\[(?:\.{3}|…)\]|\.{3}|…", re.MULTILINE)
LONGEST_QUOTE = 50_000
LONGEST_ELISION = 150
"""In lines."""
MOST_REPEATS = 2_000


class Locator:
    def __init__(self, subject: Subject) -> None:
        self._pages = Pages(subject)
        self._shown = cache(self._in_subject)
        self._stored = cache(self._in_tree)

    def locate(self, path: str, quote: str, line: int | None = None) -> Spot | None:
        """Where the quote is. `line` only chooses between repeats."""
        ways = readings(quote)
        if not ways:
            return None
        with suppress(GitError):  # The repository has gone since the freeze: the subject still answers.
            if spot := self._in_named_file(path, ways, line):
                return spot
        return self._anywhere([way for way in ways if not is_trivial(way)])

    def _in_named_file(self, written: str, ways: Sequence[Reading], hint: int | None) -> Spot | None:
        files = self._pages.files
        if not written and len(files) == 1:
            written = next(iter(files))
        path = written if written in files else self._pages.resolve(written)
        if path is None:
            return None
        if path not in files:
            path = self._pages.renamed.get(path, path)
        for haystacks in (self._shown, self._stored):
            for haystack in haystacks(path):
                for way in ways:
                    if span := haystack.best(way, hint):
                        return haystack.spot(span)
        return None

    def _anywhere(self, ways: Sequence[Reading]) -> Spot | None:
        """With a wrong path, only a quote that is unique in the subject says where it is from."""
        for haystacks in zip(*map(self._shown, self._pages.files), strict=True):
            for way in ways:
                found = [(stack, span) for stack in haystacks for span in islice(stack.spans(way), 2)]
                if found:
                    return found[0][0].spot(found[0][1]) if len(found) == 1 else None
        return None

    def _in_subject(self, path: str) -> list["Haystack"]:
        """The new side, the old side, and the two as the diff interleaves them."""
        if path not in self._pages.files:
            return []
        rows = list(self._pages.rows(path))
        head, base = [row for row in rows if row.head], [row for row in rows if row.base]
        return [
            Haystack(path, head),
            Haystack(path, base),
            Haystack(path, rows if head and base else [], True),
        ]

    def _in_tree(self, path: str) -> list["Haystack"]:
        head, base = self._pages.page(path, "head") or {}, self._pages.page(path, "base") or {}
        base = {} if base == head else base
        return [
            Haystack(path, [Row(None, number, text) for number, text in head.items()]),
            Haystack(path, [Row(number, None, text) for number, text in base.items()]),
        ]


class Haystack:
    """Rows as one run of tokens, so that a match ignores layout but never starts inside a word."""

    def __init__(self, path: str, rows: Sequence[Row], mixed: bool = False) -> None:
        self.path, self.rows = path, rows
        self.side: Side = "head" if mixed or all(row.head for row in rows) else "base"
        parts = [
            ("\n " if at and not follows(rows[at - 1], row) else "") + spaced(row.text)[1:]
            for at, row in enumerate(rows)
        ]
        self.text = " " + "".join(parts)
        self.starts = list(accumulate(map(len, parts), initial=1))

    def spans(self, way: Reading) -> Iterator[range]:
        """The rows of each match."""
        start = -1
        while (start := self.text.find(way[0], start + 1)) >= 0:
            end = start + len(way[0]) - 1
            for piece in way[1:]:
                reach = self.starts[min(self.row_at(end) + LONGEST_ELISION, len(self.rows))]
                if (found := self.text.find(piece, end, reach)) < 0:
                    break
                end = found + len(piece) - 1
            else:
                yield range(self.row_at(start + 1), self.row_at(end - 1) + 1)

    def row_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def best(self, way: Reading, hint: int | None) -> range | None:
        """The match nearest the hint; failing that, the tightest, on a changed line if there is one."""
        # An elided quote may match from several openings to one close: the last opening is the tightest.
        spans = list({span.stop: span for span in islice(self.spans(way), MOST_REPEATS)}.values())
        if is_trivial(way):
            is_phrase = len(way[0].split()) >= 3
            spans = [
                s for s in spans if len(s) == 1 and (is_phrase or spaced(self.rows[s[0]].text) == way[0])
            ]
            if len(spans) > 1:
                spans = [span for span in spans if self.distance(span, hint) == 0 and hint]
        return min(
            spans,
            key=lambda span: (
                self.distance(span, hint),
                all(self.rows[at].head and self.rows[at].base for at in span),
                len(span),
            ),
            default=None,
        )

    def distance(self, span: range, hint: int | None) -> int:
        lines, _ = self.lines(span)
        return max(min(lines) - hint, hint - max(lines), 0) if hint else 0

    def lines(self, span: range) -> tuple[Page, Side]:
        rows = self.rows[span.start : span.stop]
        lines = side_of(rows, self.side)
        return (lines, self.side) if lines else (side_of(rows, "base"), "base")

    def spot(self, span: range) -> Spot:
        lines, side = self.lines(span)
        return spot_at(self.path, side_of(self.rows, side), min(lines), max(lines), side)


def follows(above: Row, row: Row) -> bool:
    """False across the gap between two hunks."""
    steps = [b - a for a, b in ((above.head, row.head), (above.base, row.base)) if a and b]
    return not steps or 1 in steps


def spaced(text: str) -> str:
    """The tokens, with one space around each."""
    return " ".join(["", *TOKEN.findall(text), ""])


def is_trivial(way: Reading) -> bool:
    """So short or plain that it could turn up by chance."""
    return not any(len(piece.replace(" ", "")) >= 10 and sum(map(str.isalnum, piece)) >= 3 for piece in way)


def readings(quote: str) -> list[Reading]:
    """The quote as written, then without each thing that a model may have copied or put in."""
    if len(quote) > LONGEST_QUOTE or not any(map(str.isalnum, quote)):
        return []
    bare = FENCE.sub(lambda fence: fence[1] or fence[2] or "", quote.strip())
    cuts = [[quote]]
    for text in (bare, NUMBER.sub("", bare)):
        cuts += [[text], without_markers(text)]
    exact = [tuple(spaced(piece) for piece in cut if piece.strip()) for cut in cuts]
    elided = [
        tuple(spaced(piece) for part in cut for piece in ELISION.split(part) if piece.strip()) for cut in cuts
    ]
    return list(
        dict.fromkeys(
            [way for way in exact if not is_trivial(way) or (len(way) == 1 and any(map(str.isalnum, way[0])))]
            + [way for way in elided if not is_trivial(way)]
        )
    )


def without_markers(text: str) -> list[str]:
    """A piece for each run of removed lines, and of the rest, since a quote may skip some of either."""
    lines = [
        line for line in text.split("\n") if not line.startswith(("@@ ", "+++ ", "--- ", "\\ No newline"))
    ]
    runs = groupby(lines, lambda line: line.startswith("-"))
    return ["\n".join(line[1:] if line.startswith(("+", "-")) else line for line in run) for _, run in runs]
