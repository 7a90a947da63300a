"""A result as Markdown, fit for a pull request's comment."""

from collections.abc import Iterable, Iterator

from moot.core.finding import Finding, Spot
from moot.core.markup import code, escape, fence
from moot.core.result import Result
from moot.report import grid, outline, sections, wording
from moot.report.escape import plain
from moot.report.wording import joined


def render(result: Result, *, limit: int | None = None) -> str:
    """Within `limit` bytes, if given: blocks that do not fit are left out whole, and the report says so."""
    head, body, foot = list(_head(result)), list(_body(result)), list(_foot(result))
    if limit is not None and _size(head + body + foot) > limit:
        notice = "**Shortened to fit.** The whole report: " + code(f"moot show {result.id}")
        room = limit - _size([notice, *foot])
        kept = []
        for block in head + body:
            if _size([block]) <= room:
                kept.append(block)
                room -= _size([block])
        head, body = kept, [notice]
    return "\n\n".join(head + body + foot) + "\n"


def _size(blocks: list[str]) -> int:
    return sum(len(block.encode()) + 2 for block in blocks)


def _line(text: str) -> str:
    return escape(plain(text))


def _folded(summary: str, blocks: Iterable[str]) -> str:
    """`summary` is HTML, so it takes only moot's own words."""
    return "\n\n".join([f"<details><summary>{summary}</summary>", *blocks, "</details>"])


def _head(result: Result) -> Iterator[str]:
    yield f"## moot: {_line(wording.verdict(result))}"
    yield from (f"> **{caveat}**" for caveat in wording.caveats(result).values())
    if result.headline:
        yield escape(result.headline)
    facts = ({"Subject": result.title} if result.title else {}) | outline.facts(result)
    if facts:
        yield "\n".join(f"- **{name}:** {_line(text)}" for name, text in facts.items())


def _body(result: Result) -> Iterator[str]:
    if rounds := grid.rounds(result):
        table = [["Seat", *map(grid.round_name, rounds)], ["---"] * (len(rounds) + 1)]
        table += [[_line(row.name), *(_line(row.says(n)) for n in rounds)] for row in grid.rows(result)]
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in table)
    yield from map(_section, sections.opening(result))
    found = outline.triage(result)
    if found.main:
        yield "### Findings"
        yield from map(_finding, found.main)
    if found.notes:
        yield f"### {outline.notes_title(result)}"
        yield "\n".join(f"- {_tags(finding)}: {_line(finding.claim)}" for finding in found.notes)
    yield from map(_section, sections.closing(result))
    if found.folded:
        yield _folded(found.folded_title, map(_finding, found.folded))
    for section in sections.positions(result):
        yield _folded(section.title, [_items(section.items)])


def _foot(result: Result) -> Iterator[str]:
    if step := outline.next_step(result):
        yield f"{step[0]}: {code(step[1])}"
    yield f"<sub>{_line(wording.receipt(result))}</sub>"


def _section(section: sections.Section) -> str:
    shown = section.items[: section.shown]
    rest = section.items[len(shown) :]
    more = _folded(section.folded_title, [_items(rest)]) if rest else ""
    return joined(f"### {_line(section.title)}", _items(shown), more, by="\n\n")


def _items(items: Iterable[sections.Item]) -> str:
    return "\n".join(map(_item, items))


def _item(item: sections.Item) -> str:
    lead = joined(item.label and f"**{_line(item.label.strip())}**", item.name and code(item.name), by=" ")
    text = joined(lead, escape(item.text), by=": ").replace("\n", "\n  ")
    return "\n".join([f"- {text}", *(f"  - {_line(detail)}" for detail in item.details)])


def _tags(finding: Finding) -> str:
    status = "" if finding.status == "standing" else finding.status
    name = joined(_line(finding.id), finding.severity, status)
    return joined(f"**{name}**", wording.odds(finding.probability), code(wording.place(finding)))


def _finding(finding: Finding) -> str:
    views = [
        joined(
            f"{code(view.seat)} {wording.stance(view)}",
            escape(view.text),
            *(_evidence(view.evidence) if view.evidence else ()),
            by="\n\n",
        )
        for view in finding.views
    ]
    return joined(
        f"#### {_tags(finding)}",
        escape(finding.claim),
        _excerpt(finding.spot) if finding.spot else finding.quote and fence(finding.quote),
        finding.trigger and f"**Trigger:** {_line(finding.trigger)}",
        finding.dismissal and f"**Dismissed:** {_line(finding.dismissal)}",
        f"<sub>{_line(wording.support(finding))}</sub>" if finding.sources else "",
        _folded("What each seat said", views) if len(views) > 1 else "",
        by="\n\n",
    )


def _evidence(spot: Spot) -> tuple[str, str]:
    return f"Evidence: {code(wording.spot(spot))}", _excerpt(spot)


def _excerpt(spot: Spot) -> str:
    return fence("\n".join(gutter + text for gutter, text, _ in wording.numbered(wording.excerpt(spot))))
