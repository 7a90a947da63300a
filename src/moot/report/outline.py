"""What a report shows, and in which order. The terminal, Markdown and HTML only lay it out."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from moot.core.finding import Finding, Severity
from moot.core.result import AskResult, DebateResult, Result, ReviewResult, SeatReport, Vote
from moot.core.tally import LIKELY, blockers
from moot.report import wording
from moot.report.wording import count, joined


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


class Triage(Struct, frozen=True):
    main: list[Finding]
    notes: list[Finding]
    """Standing, but under the `fail_on` bar."""
    folded: list[Finding]
    """Refuted, minor, fixed or dismissed."""

    @property
    def folded_title(self) -> str:
        return "Set aside: " + _tally(finding.status for finding in self.folded)


class Cell(Struct, frozen=True):
    vote: Vote
    changed: bool


class Row(Struct, frozen=True):
    """One seat's votes on one part of the subject."""

    seat: SeatReport
    name: str
    cells: dict[int, Cell]
    """By round."""
    first: bool
    """Of this seat's rows. What is known of the seat but not of the part goes here."""

    def says(self, number: int) -> str:
        """Its vote in that round, with an arrow if it changed, or why there is none."""
        if cell := self.cells.get(number):
            return ("→ " if cell.changed else "") + wording.stand(cell.vote)
        gone = self.seat.status in ("lost", "waiting") and number > max(self.cells, default=0)
        return self.seat.status if gone else "-"


def fail_on(result: Result) -> Severity | None:
    return result.fail_on if isinstance(result, ReviewResult) else None


def triage(result: Result) -> Triage:
    bar = fail_on(result)
    sorted_out = Triage([], [], [])
    for finding in result.findings:
        if finding.status != "standing":
            sorted_out.folded.append(finding)
        elif bar and not blockers([finding], bar):
            sorted_out.notes.append(finding)
        else:
            sorted_out.main.append(finding)
    return sorted_out


def notes_title(result: Result) -> str:
    return f"Under the bar ({fail_on(result)}, {wording.odds(LIKELY)})"


def rounds(result: Result) -> list[int]:
    return sorted({vote.round for seat in result.seats for vote in seat.votes})


def round_name(number: int) -> str:
    return "round 1 (blind)" if number == 1 else f"round {number}"


def rows(result: Result) -> list[Row]:
    """The seats that voted, or should have. A judge or a scribe has no row."""
    found = []
    judge = result.judge if isinstance(result, AskResult) else None
    for seat in result.seats:
        if not seat.votes and (seat.status in ("answered", "idle") or seat.name == judge):
            continue
        parts = sorted({vote.part for vote in seat.votes}) or [0]
        for part in parts:
            votes = sorted((vote for vote in seat.votes if vote.part == part), key=lambda vote: vote.round)
            cells = {
                vote.round: Cell(vote, (vote.verdict, vote.choice) != (before.verdict, before.choice))
                for before, vote in zip(votes[:1] + votes, votes, strict=False)
            }
            of_part = f"part {part}" if part and result.coverage.parts > 1 else ""
            found.append(Row(seat, joined(wording.seat(seat), of_part, by=", "), cells, part == parts[0]))
    return found


def moves(result: Result, seat: str, number: int) -> list[tuple[str, Finding]]:
    """What a seat did to the findings in one round. To change sides on one is to concede it."""
    made: list[tuple[str, Finding]] = []
    for finding in result.findings:
        own = [view for view in finding.views if view.seat == seat]
        for before, view in zip(own[:1] + own, own, strict=False):
            if view.round == number:
                turned = (before.stance in ("raised", "upheld")) != (view.stance in ("raised", "upheld"))
                made.append(("conceded" if turned else view.stance, finding))
    return made


def awaits_decision(result: Result) -> bool:
    return isinstance(result, ReviewResult) and result.status == "waiting" and not result.waiting


def next_step(result: Result) -> tuple[str, str] | None:
    """What the user must do for the run to go on, and the command."""
    if result.waiting:
        return "When the replies are written, run", f"moot resume {result.id}"
    if awaits_decision(result):
        return (
            "The decision is yours. Record it with",
            f"moot decide {result.id} approve|reject|block --reason TEXT",
        )
    return None


def facts(result: Result) -> dict[str, str]:
    """The few lines under the headline."""
    match result:
        case ReviewResult():
            found = _review_facts(result)
        case AskResult():
            rated = result.verdict or result.choice
            found = {
                "Question": result.question if result.question != result.title else "",
                "Choice": result.choice or "",
                "Votes": ", ".join(f"{option} {votes}" for option, votes in result.votes.items()),
                "Confidence": f"{result.confidence:.0%}, a score of votes and evidence" if rated else "",
                "Judge": result.judge or "",
            }
        case DebateResult():
            found = {
                "Proposition": result.proposition if result.proposition != result.title else "",
                "Rounds": str(result.rounds_completed or ""),
                "Saved to": result.saved_to or "",
            }
    if preview := result.preview:
        cost, cap = wording.dollars(preview.estimate_usd), wording.dollars(preview.budget_usd)
        found["Seats"] = ", ".join(map(wording.seat, result.seats))
        found["Estimate"] = f"about {cost} for the models that have a known price, capped at {cap}"
    return {name: text for name, text in found.items() if text}


def _review_facts(result: ReviewResult) -> dict[str, str]:
    route = {"full": "full debate", "light": "light review", "recheck": "recheck", "none": ""}[result.route]
    length = count(result.rounds, "round") if result.rounds > 1 else ""
    found = {
        "Route": joined(joined(route, length, by=", "), result.route_reason, by=": "),
        "Turned by": f"the {result.turned_by}, against the blind majority" if result.turned_by else "",
        "Blast radius": f"checked by {result.blast_radius_seat}" if result.blast_radius_seat else "",
    }
    if result.fail_on and result.verdict and not result.decision:
        found["Gate"] = f"{'stops' if result.exit_code else 'passes'} with --fail-on {result.fail_on}"
    if decision := result.decision:
        instead = f", in place of {decision.overrides}" if decision.overrides else ""
        found["Decision"] = f"{decision.verdict} by the user{instead}: {decision.reason}"
    return found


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


def _tally(statuses: Iterable[str]) -> str:
    return ", ".join(f"{n} {status}" for status, n in Counter(statuses).items())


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
    title = "Consumers: " + _tally(user.status for user in users)
    return Section(title, items, shown if len(items) > 4 else None)
