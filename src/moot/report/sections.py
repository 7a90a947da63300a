"""The titled lists around the findings, in the order that every format shows them."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from moot.core.result import AskResult, DebateResult, Result, ReviewResult, Vote
from moot.report import wording
from moot.report.grid import round_name, rounds, rows
from moot.report.outline import awaits_decision
from moot.report.wording import joined


class Item(Struct, frozen=True, kw_only=True):
    label: str = ""
    """A verdict or a status, which is coloured by its tone."""
    name: str = ""
    """A seat, a path or an id."""
    text: str = ""
    details: tuple[str, ...] = ()


class Section(Struct, frozen=True):
    title: str
    items: tuple[Item, ...]
    shown: int | None = None
    """How many items to show before folding the rest, if the list may be long."""

    @property
    def folded_title(self) -> str:
        return f"{len(self.items) - self.shown} more" if self.shown else f"{len(self.items)} folded"


def opening(result: Result, *, arithmetic: bool = True) -> list[Section]:
    """The sections between the votes and the findings."""
    lost = [Item(name=wording.seat(s), text=s.problem) for s in result.seats if s.status == "lost"]
    sections = [Section("Lost seats", tuple(lost))]
    match result:
        case ReviewResult() if awaits_decision(result):
            sections.append(Section("Final positions", _last_words(result, None)))
        case ReviewResult():
            sections.append(Section("Dissent", _last_words(result, result.dissent)))
        case AskResult():
            sections += [
                _listed("What would change the choice", result.conditions),
                _listed("Strengths", result.strengths),
                _listed("Issues", result.issues),
                _listed("Fixes", result.fixes),
                _listed("Dissent", [result.dissent]),
                Section("Conformity", _conformists(result)),
                _listed("How the confidence adds up", result.arithmetic if arithmetic else ()),
            ]
        case DebateResult():
            third = "sceptic" if any(seat.role == "sceptic" for seat in result.seats) else "alternative"
            strongest = {
                "pro": result.strongest_pro_argument,
                "con": result.strongest_con_argument,
                third: result.strongest_alt_argument,
            }
            sides = tuple(Item(label=side, text=text) for side, text in strongest.items() if text)
            sections += [
                Section("Strongest arguments", sides),
                _listed("Load-bearing assumptions", result.load_bearing_assumptions),
                _listed("Unresolved", result.unresolved_points),
            ]
    return [section for section in sections if section.items]


def closing(result: Result) -> list[Section]:
    """The sections after the findings."""
    sections = []
    if isinstance(result, ReviewResult):
        concerns = tuple(Item(name=", ".join(c.findings), text=c.name) for c in result.concerns)
        sections += [Section("Common concerns", concerns), _consumers(result)]
    if isinstance(result, AskResult):
        catches = [Item(name=wording.seat(s), text=", ".join(s.unique_catches)) for s in result.seats]
        sections += [
            Section("Unique catches", tuple(item for item in catches if item.text)),
            _listed("Sources", result.sources),
        ]
    skipped = result.coverage.skipped
    sections += [
        Section("Not read", tuple(Item(name=s.path, text=s.reason) for s in skipped if s.unread), 10),
        Section("Skipped", tuple(Item(name=s.path, text=s.reason) for s in skipped if not s.unread), 3),
        _listed("Notes", result.notes),
    ]
    for turn in result.waiting:
        files = (Item(label="prompt", name=turn.prompt), Item(label="reply", name=turn.reply))
        sections.append(Section(f"Waiting for {turn.seat}", files))
    return [section for section in sections if section.items]


def positions(result: Result) -> list[Section]:
    """Everything that each seat said for itself, a section a round."""
    table = rows(result)
    return [
        Section(
            f"Positions in {round_name(number)}",
            tuple(_said(row.name, row.cells[number].vote) for row in table if number in row.cells),
        )
        for number in rounds(result)
    ]


def _listed(title: str, texts: Iterable[str]) -> Section:
    return Section(title, tuple(Item(text=text) for text in texts if text))


def _said(name: str, vote: Vote) -> Item:
    return Item(label=wording.stand(vote), name=name, text=vote.position, details=wording.reasons(vote))


def _last_words(result: ReviewResult, dissenters: tuple[str, ...] | None) -> tuple[Item, ...]:
    """Every seat's last vote, or only those that the dissenters cast against the seats' verdict."""
    verdict = result.decision.overrides if result.decision else result.verdict
    last = [(row, row.cells[max(row.cells)].vote) for row in rows(result) if row.cells]
    return tuple(
        _said(row.name, vote)
        for row, vote in last
        if dissenters is None or (row.seat.name in dissenters and vote.verdict != verdict)
    )


def _conformists(result: AskResult) -> tuple[Item, ...]:
    return tuple(
        Item(name=wording.seat(seat), text=f"switched in round {vote.round}, citing no evidence and no flaw")
        for seat in result.seats
        for vote in seat.votes
        if vote.conformity
    )


def _consumers(result: ReviewResult) -> Section:
    order = ("broken", "unchecked", "fine")
    users = sorted(result.consumers, key=lambda user: order.index(user.status))
    tally = Counter(user.status for user in users)
    items = tuple(
        Item(
            label=user.status,
            name=wording.consumer(user),
            text=f"uses {user.name} ({joined(user.change, user.kind, by=' ')})"
            if user.name != user.path
            else "",
            details=tuple(
                filter(None, (user.reason or user.text, user.horizon and f"Horizon: {user.horizon}"))
            ),
        )
        for user in users
    )
    shown = min(tally["broken"], 10) + min(tally["unchecked"], 3)
    title = "Consumers: " + wording.tally(user.status for user in users)
    return Section(title, items, shown if len(items) > 4 else None)
