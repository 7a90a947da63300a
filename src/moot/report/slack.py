"""A result as a Slack message.

Untrusted text goes only into the `text` elements of rich text, where Slack parses nothing: no mention, link
or markup can form, and so nothing needs escaping. A channel has more readers than the host has users, so
providers' errors and the host's paths are left out.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypedDict

import msgspec
from msgspec.structs import replace

from moot.core.finding import Finding
from moot.core.markup import visible
from moot.core.result import Result, Stop
from moot.report import grid, outline, sections, wording
from moot.report.escape import plain
from moot.report.wording import joined

LIMIT = 11_000
"""Bytes of blocks. Slack documents no total, but is reported to refuse from about 13,000 characters."""
STOPS: dict[Stop | None, str] = {
    "quorum": "Too few of the models answered.",
    "judge": "No judge gave a valid ruling.",
    "deadline": "It ran out of time.",
    "one_lab": "A debate needs models from two labs, and this bot has only one.",
    "too_large": "The thread is too long to debate. Start a new one with a summary.",
    "unread": "Part of the thread could not be read, so there is no verdict.",
    "budget": "It would cost more than this question may spend.",
}
"""What the channel is told in place of the engine's own words, which may quote a provider."""
STOPPED = "It stopped short of a result. The bot's log says why."


class Message(TypedDict):
    text: str
    """For notifications. Slack parses it, so it takes only moot's own words."""
    blocks: list[dict[str, Any]]


class Line(NamedTuple):
    lead: str = ""
    """In bold."""
    text: str = ""
    opens: bool = False
    """It starts a paragraph."""


def notice(words: str, *details: str) -> Message:
    """`words` are moot's own. The details may be anyone's."""
    lines = [Line(text=text, opens=True) for text in (words, *details) if text]
    return Message(text=words, blocks=_blocks([_clipped(line, LIMIT) for line in lines]))


def render(result: Result, *, asker: str = "", limit: int = LIMIT) -> Message:
    """Within `limit` bytes. What does not fit is cut, and the message says so."""
    result = _public(result)
    whole = [*_head(result), *_body(result)]
    foot = [Line(text=joined(asker and f"Asked by {plain(asker)}", wording.receipt(result)), opens=True)]
    if _size(whole + foot) > limit:
        foot.insert(0, Line("Shortened to fit.", f" The bot's host has it all: moot show {result.id}", True))
        clipped, room = [_clipped(line, limit) for line in whole], limit - _size(foot)
        sizes = accumulate(_size([line]) for line in clipped)
        whole = [line for line, size in zip(clipped, sizes, strict=True) if size <= room]
    words = joined(f"moot: {wording.verdict(result)}", *wording.caveats(result))
    return Message(text=words, blocks=_blocks(whole + foot))


def _public(result: Result) -> Result:
    """Without providers' errors or the host's paths. Some servers name a model by its file."""
    problems = [seat.problem.rstrip(".") for seat in result.seats if seat.problem]
    notes = (note for note in result.notes if not any(part in note for part in ("/", "\\", *problems)))
    seats = (replace(seat, problem=seat.problem and "gave no usable answer") for seat in result.seats)
    result = replace(result, notes=tuple(notes), seats=tuple(seats), waiting=())
    if result.status != "complete" and result.verdict is None:
        result = replace(result, headline=STOPS.get(result.stopped_by, STOPPED))
    data = msgspec.json.encode(result)
    for seat in result.seats:
        if folder := re.search(r"(?:^|(?<=:))[/~.\\].*[/\\]", seat.model):
            data = data.replace(msgspec.json.encode(folder[0])[1:-1], b"")
    return msgspec.json.decode(data, type=type(result))


def _head(result: Result) -> Iterator[Line]:
    yield Line(f"moot: {wording.verdict(result)}", opens=True)
    yield from (Line(caveat) for caveat in wording.caveats(result).values())
    if result.headline:
        yield Line(text=result.headline)
    facts = outline.facts(replace(result, title=""))
    facts.pop("Saved to", None)
    for place, (name, text) in enumerate(facts.items()):
        yield Line(f"{name}: ", plain(text), opens=not place)


def _body(result: Result) -> Iterator[Line]:
    """What matters most comes first, since the end may be cut."""
    found, closing = outline.triage(result), sections.closing(result)
    rounds = grid.rounds(result)
    votes = (sections.Item(name=row.name, text=", ".join(map(row.says, rounds))) for row in grid.rows(result))
    listed = [
        *(section for section in closing if section.title == "Not read"),
        *sections.opening(result, arithmetic=False),
        sections.Section("Findings", tuple(map(_finding, found.main + found.notes))),
        sections.Section("Seats, round by round", tuple(votes) if rounds else ()),
        *(section for section in closing if section.title != "Not read"),
        sections.Section(found.folded_title, tuple(map(_finding, found.folded))),
    ]
    for section in (section for section in listed if section.items):
        yield Line(section.title, opens=True)
        for item in section.items:
            text = joined(joined(item.label, item.name, by=" "), item.text, by=": ")
            yield Line(text=joined(f"• {text}", *item.details, by="\n").replace("\n", "\n    "))


def _finding(finding: Finding) -> sections.Item:
    status = "" if finding.status == "standing" else finding.status
    details = (finding.quote and f"Quote: {finding.quote}", wording.support(finding))
    return sections.Item(
        name=joined(finding.id, finding.severity, status, wording.odds(finding.probability)),
        text=finding.claim,
        details=tuple(filter(None, details)),
    )


def _clipped(line: Line, limit: int) -> Line:
    """No one line may crowd out the rest."""
    text, most = visible(line.text).encode(), limit // 8
    return line._replace(text=text[:most].decode(errors="ignore") + "…") if len(text) > most else line


def _size(lines: Sequence[Line]) -> int:
    return len(msgspec.json.encode(_blocks(lines)))


def _blocks(lines: Sequence[Line]) -> list[dict[str, Any]]:
    paragraphs: list[list[dict[str, Any]]] = []
    for line in lines:
        if line.opens or not paragraphs:
            paragraphs.append([])
        else:
            paragraphs[-1][-1]["text"] += "\n"
        if line.lead:
            paragraphs[-1].append({"type": "text", "text": visible(line.lead), "style": {"bold": True}})
        if line.text:
            paragraphs[-1].append({"type": "text", "text": visible(line.text)})
    return [
        {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": spans}]}
        for spans in paragraphs
    ]
