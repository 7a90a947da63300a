"""A result on one screen. Styled with click alone, because a stored verdict must print at once."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from click import style, unstyle

from moot.core.finding import Finding, Spot
from moot.core.markup import visible
from moot.core.result import Call, Outcome, Result
from moot.core.seat import Request
from moot.report import grid, outline, sections, wording
from moot.report.escape import plain
from moot.report.wording import joined

_STYLES: dict[wording.Tone, dict[str, Any]] = {
    "good": {"fg": "green"},
    "bad": {"fg": "red"},
    "warn": {"fg": "yellow"},
    "quiet": {"dim": True},
    "plain": {},
}
_EXCERPT_LINES = 8


def render(result: Result, *, width: int = 100, everything: bool = False, arithmetic: bool = False) -> str:
    """`everything` unfolds all findings, views and positions. `arithmetic` shows a panel's sums."""
    screen = _Screen(max(width, 40), everything, f"moot show {plain(result.id)}")
    blocks = [
        screen.banner(result),
        screen.facts(outline.facts(result)),
        screen.votes(result),
        *map(screen.section, sections.opening(result, arithmetic=arithmetic or everything)),
        *screen.findings(result),
        *map(screen.section, sections.positions(result) if everything else ()),
        *map(screen.section, sections.closing(result)),
        *_unsent(result.preview.requests if result.preview else ()),
        screen.footer(result),
    ]
    return "\n\n".join(filter(None, ("\n".join(block) for block in blocks)))


def transcript(calls: Sequence[Call]) -> str:
    """Every call in full. A gutter keeps what was sent and answered apart from moot's own lines."""
    return "\n\n".join("\n".join(_call(call)) for call in calls)


def log(rows: Sequence[Outcome]) -> str:
    """A line a run."""
    if not rows:
        return "No runs yet."
    table = [
        (
            plain(r.id),
            plain(wording.when(r)),
            plain(wording.verdict(r)),
            wording.price(r.usage),
        )
        for r in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for row, cells in zip(rows, table, strict=True):
        run, when, verdict, price = map(str.ljust, cells, widths)
        caveats = [style(f"[{name}]", fg="yellow") for name in wording.caveats(row)]
        kind = wording.protocol(row).ljust(6)
        about = _clip(plain(row.title or row.headline), 70)
        cells_shown = (run, style(when, dim=True), kind, _toned(verdict), style(price, dim=True))
        lines.append(joined(*cells_shown, *caveats, about, by="  "))
    return "\n".join(lines)


class _Screen:
    """Each method gives the lines of one block. Text is escaped as it is wrapped or styled."""

    def __init__(self, width: int, everything: bool, show: str) -> None:
        self.width = width
        self.everything = everything
        self.show = show

    def wrap(
        self, text: str, indent: int = 0, lead: Sequence[tuple[str, dict[str, Any]]] = (), **look: Any
    ) -> list[str]:
        """`text`, after the styled words of `lead`. Lines after the first start at column `indent`."""
        taken = "".join(plain(word) for word, _ in lead)
        opening = "".join(style(plain(word), **how) for word, how in lead)
        margin = " " * indent
        wrapper = textwrap.TextWrapper(
            self.width, " " * len(taken) or margin, margin, break_long_words=False, break_on_hyphens=False
        )
        lines: list[str] = []
        for paragraph in visible(text).strip().split("\n"):
            lines += wrapper.wrap(paragraph) or [""]
            wrapper.initial_indent = margin
        lines[0] = lines[0][len(taken) :]
        # Wrapping can bring `::` to the start of a line, where a CI runner would obey it.
        lines = [style(visible(line), **look) if look and line else visible(line) for line in lines]
        return [opening + lines[0], *lines[1:]]

    def banner(self, result: Result) -> Iterator[str]:
        verdict = wording.verdict(result)
        badge = _STYLES[wording.tone(verdict)] | {"bold": True, "reverse": True}
        yield from self.wrap(plain(result.title), 2, [(f" {verdict} ", badge), (" ", {})])
        if result.headline:
            yield from self.wrap(plain(result.headline), bold=True)
        for caveat in wording.caveats(result).values():
            yield from self.wrap(caveat, fg="yellow")

    def facts(self, facts: dict[str, str]) -> Iterator[str]:
        column = max(map(len, facts), default=0) + 2
        for name, text in facts.items():
            yield from self.wrap(text, column, [(name.ljust(column), {"dim": True})])

    def votes(self, result: Result) -> Iterator[str]:
        rows, rounds = grid.rows(result), grid.rounds(result)
        if not rounds:
            return
        table = [[plain(f"  {row.name}"), *(plain(row.says(number)) for number in rounds)] for row in rows]
        header = ["Seats", *map(grid.round_name, rounds)]
        widths = [max(map(len, column)) for column in zip(header, *table, strict=True)]
        stacked = sum(widths) + 2 * len(rounds) > self.width
        if stacked:  # Each name takes a line of its own, above its votes.
            widths[0] = len(header[0])
        title, *names = map(str.ljust, header, widths)
        yield style(title, bold=True) + "  " + style("  ".join(names).rstrip(), dim=True)
        for name, *cells in table:
            votes = "  ".join(map(_toned, [*map(str.ljust, cells[:-1], widths[1:]), cells[-1]]))
            yield (f"{name}\n{' ' * widths[0]}" if stacked else name.ljust(widths[0])) + f"  {votes}"

    def section(self, section: sections.Section) -> Iterator[str]:
        yield style(plain(section.title), bold=True)
        shown = section.items if self.everything else section.items[: section.shown]
        for item in shown:
            yield from self.item(item)
        if len(shown) < len(section.items):
            yield style(f"  {section.folded_title}. See {self.show}", dim=True)

    def item(self, item: sections.Item) -> Iterator[str]:
        lead: list[tuple[str, dict[str, Any]]] = [("  " if item.label or item.name else "  - ", {})]
        if item.label:
            lead += [(item.label, _STYLES[wording.tone(item.label)] | {"bold": True}), ("  ", {})]
        if item.name:
            lead += [(item.name, {"fg": "cyan"}), ("  " if item.text else "", {})]
        if all(parts := (item.label, item.name, item.text)) and len("  ".join(parts)) + 2 > self.width:
            yield from self.wrap("", lead=lead[:-1])
            lead = []
        yield from self.wrap(item.text, 4, lead)
        for detail in item.details:
            yield from self.wrap(detail, 4)

    def findings(self, result: Result) -> Iterator[list[str]]:
        found = outline.triage(result)
        groups = {"Findings": found.main}
        if self.everything:
            groups |= {outline.notes_title(result): found.notes, found.folded_title: found.folded}
        for title, findings in groups.items():
            for index, finding in enumerate(findings):
                yield [*([] if index else [style(title, bold=True)]), *self.finding(finding)]
        if self.everything:
            return
        if found.notes:
            yield [style(outline.notes_title(result), bold=True), *map(self.note, found.notes)]
        if found.folded:
            yield [style(f"{found.folded_title}. See {self.show}", dim=True)]

    def finding(self, finding: Finding) -> Iterator[str]:
        status = "" if finding.status == "standing" else finding.status
        yield "  " + joined(*_tags(finding), style(status, bold=True) if status else "", by="  ")
        yield from self.wrap(finding.claim, 4)
        if finding.spot:
            yield from self.excerpt(finding.spot, 4)
        elif finding.quote:
            yield from self.wrap(finding.quote, 6, [("    Quoted: ", {"dim": True})])
        for name, text in (("Trigger", finding.trigger), ("Dismissed", finding.dismissal)):
            if text:
                yield from self.wrap(text, 6, [(f"    {name}: ", {"dim": True})])
        if not self.everything or not finding.views:
            yield from self.wrap(wording.support(finding), 4, dim=True)
            return
        for view in finding.views:
            yield from self.wrap(wording.stance(view), 6, [(f"    {view.seat}  ", {"fg": "cyan"})], dim=True)
            if view.text and view.text != finding.claim:
                yield from self.wrap(view.text, 6)
            if view.evidence:
                yield from self.wrap(f"Evidence: {wording.spot(view.evidence)}", 6, dim=True)
                yield from self.excerpt(view.evidence, 6)

    def note(self, finding: Finding) -> str:
        tags = "  " + "  ".join(_tags(finding)) + "  "
        return tags + _clip(plain(finding.claim), max(self.width - len(unstyle(tags)), 30))

    def excerpt(self, spot: Spot, indent: int) -> Iterator[str]:
        lines = wording.excerpt(spot)
        if not self.everything:
            lines = [line for line in lines if spot.line - 1 <= line[0] <= spot.end_line + 1]
        shown = lines if self.everything else lines[:_EXCERPT_LINES]
        for number, text, quoted in wording.numbered(shown):
            gutter = " " * indent + number
            code = plain(text) if self.everything else _clip(plain(text), self.width - len(gutter))
            yield style(gutter, dim=True) + style(code, dim=not quoted)
        if hidden := len(lines) - len(shown):
            yield style(f"{' ' * indent}  … {wording.count(hidden, 'more line')}", dim=True)

    def footer(self, result: Result) -> Iterator[str]:
        if step := outline.next_step(result):
            yield f"{step[0]}:\n  {style(plain(step[1]), bold=True)}\n"
        yield from self.wrap(wording.receipt(result), dim=True)


def _tags(finding: Finding) -> list[str]:
    return [
        style(plain(finding.id), bold=True),
        _toned(finding.severity),
        style(wording.odds(finding.probability), dim=True),
        style(plain(wording.place(finding)), fg="cyan"),
    ]


def _toned(text: str) -> str:
    return style(text, **_STYLES[wording.tone(text.strip("→ "))])


def _clip(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 1].rstrip() + "…"


def _call(call: Call) -> Iterator[str]:
    tokens = f"{call.tokens.input:,} tokens in ({call.tokens.cached:,} cached), {call.tokens.output:,} out"
    price = "unpriced" if call.cost_usd is None else wording.dollars(call.cost_usd)
    yield style(plain(f"Round {call.round} · {call.seat}"), bold=True)
    yield style(plain(f"model {call.model} · prompt digest {call.prompt_digest} · call {call.key}"), dim=True)
    yield style(joined(wording.duration(call.seconds), tokens, "estimated" * call.estimated, price), dim=True)
    parts = {
        "Prompt": call.prompt,
        "Reply, cut at the token limit" if call.cut else "Reply": call.reply,
        "Sources": "\n".join(call.sources),
        "Error": call.error,
    }
    yield from _verbatim(parts)


def _unsent(requests: Sequence[tuple[str, Request]]) -> Iterator[list[str]]:
    """A dry run's first calls. A text that several seats would get is printed once."""
    first: dict[str, str] = {}
    for seat, request in requests:
        parts = {
            "System": request.system,
            "Reply schema": json.dumps(request.schema) if request.schema else "",
        }
        parts |= {f"Message {n}": message.text for n, message in enumerate(request.messages, 1)}
        for name, text in parts.items():
            if text and first.setdefault(text, seat) != seat:
                parts[name] = f"(as for {first[text]})"
        yield [style(plain(f"Would be sent to {seat}"), bold=True), *_verbatim(parts)]


def _verbatim(parts: dict[str, str]) -> Iterator[str]:
    for name, text in parts.items():
        if text:
            yield style(name, fg="red" if name == "Error" else "cyan")
            yield from (style("│ ", dim=True) + line for line in visible(text).rstrip().split("\n"))
