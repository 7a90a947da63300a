"""A review from end to end: gather evidence, choose the route, review each part, and join the verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from moot.core.finding import Consumer, Finding
from moot.core.reply import Verdict
from moot.core.result import Coverage, ReviewResult
from moot.core.subject import Subject
from moot.core.tally import blockers, bounded, majority, strictest, summary
from moot.engine.docket import Docket
from moot.engine.halt import Halt
from moot.engine.round import side_by_side
from moot.engine.run import Run
from moot.evidence.consumers import Impact, find_consumers
from moot.evidence.linters import lint
from moot.protocols.gate import gate
from moot.protocols.light import escalation, light
from moot.protocols.recheck import carried_over, mark_fixed, recheck
from moot.protocols.routing import route
from moot.protocols.table import Table, with_roles
from moot.subject.split import split

Route = Literal["full", "light", "recheck"]
UNDECIDED = "The seats still differ, so the decision is yours."


class Evidence(Struct, frozen=True):
    findings: list[Finding]
    consumers: list[Consumer]
    notes: list[str]


def gather(run: Run) -> Evidence:
    impact: Impact = find_consumers(run.subject, run.settings.checkouts)
    linted, notes = lint(run.subject)
    findings, consumers = [*run.subject.secrets, *impact.findings, *linted], list(impact.consumers)
    if earlier := run.spec.earlier:
        findings = carried_over(run, earlier) + findings
        checked = {(c.name, c.path, c.text): c for c in earlier.consumers if c.status == "fine"}
        consumers = [
            replace(checked.get((c.name, c.path, c.text), c), id=c.id, line=c.line) for c in consumers
        ]
    more = [f"{impact.omitted} more files may use what changed, and are not listed."] * bool(impact.omitted)
    return Evidence(findings, consumers, [*notes, *more])


class Review:
    def __init__(self, run: Run, evidence: Evidence) -> None:
        self.run, self.evidence, self.seats = run, evidence, with_roles(run.spec.seats)
        self.tables: dict[int, Table] = {}
        self.route, self.reason = self._choose()
        self._first_route = self.route
        subject = run.spec.earlier.delta if run.spec.earlier else run.subject
        self.parts = split(subject, run.part_size(self.seats)) if subject.files and self.seats else []
        self._first_part = {
            file.path: n for n, part in reversed(list(enumerate(self.parts, 1))) for file in part.files
        }

    def _choose(self) -> tuple[Route, str]:
        settings, earlier = self.run.settings, self.run.spec.earlier
        if earlier:
            return "recheck", f"a small edit since run {earlier.run}"
        if settings.route != "auto":
            return settings.route, "as asked"
        debate, reason = route(self.run.subject, self.evidence.consumers, settings)
        return "full" if debate else "light", reason

    async def verdict(self) -> Verdict | None:
        if not self.seats:
            raise Halt(
                "No model read the change: these findings come from tools alone. Run `moot init` to add one.",
                code="no_model",
            )
        readers = self.seats if self.route == "full" else self.seats[:1]
        self.run.afford(readers, sum(part.size for part in self.parts))
        verdicts = await side_by_side([self._part(number, part) for number, part in enumerate(self.parts, 1)])
        settled = [verdict for verdict in verdicts if verdict]
        # An undecided part cannot matter once another has stopped the change.
        if len(settled) < len(verdicts) and "BLOCK" not in settled and not self._stopped(verdicts):
            return None
        return bounded(strictest(["APPROVE", *settled]), self.findings())

    def _stopped(self, verdicts: Sequence[Verdict | None]) -> bool:
        return any(verdict and blockers(self.tables[n].findings) for n, verdict in enumerate(verdicts, 1))

    async def _part(self, number: int, part: Subject) -> Verdict | None:
        table = self._table(number, part)
        if self._first_route == "recheck":
            return await recheck(table, self.seats)
        if self._first_route == "light":
            verdict = None if escalation(table) else await light(table, self.seats)
            if not (cause := escalation(table)):
                return verdict
            self.route, self.reason = "full", f"escalated from a light review: {cause}"
            table = self._table(number, part)  # The journal still holds the light reviewer's blind answer.
        return await gate(table, self.seats)

    def _table(self, number: int, part: Subject) -> Table:
        """A finding goes to the first part that holds its file, or else to the first part."""
        findings = [f for f in self.evidence.findings if self._first_part.get(f.path, 1) == number]
        consumers = [c for c in self.evidence.consumers if c.status != "fine"]
        if len(self.parts) > 1 or self.route == "recheck":
            consumers = [
                c for c in consumers if any(c.name in f.text + f.path + f.old_path for f in part.files)
            ]
        self.tables[number] = Table(self.run, part, findings, consumers, (number, len(self.parts)))
        return self.tables[number]

    def findings(self) -> list[Finding]:
        dockets = [table.docket for table in self.tables.values()] or [
            Docket(self.run, self.evidence.findings)
        ]
        return [mark_fixed(finding) for docket in dockets for finding in docket.findings]

    def result(self, verdict: Verdict | None, halt: Halt | None) -> ReviewResult:
        run, tables, findings = self.run, list(self.tables.values()), self.findings()
        history = defaultdict(list)
        for seat, vote in (entry for table in tables for entry in table.history()):
            history[seat.name].append(vote)
        final = {
            seat: strictest(t.votes()[seat] for t in tables if seat in t.votes())
            for t in tables
            for seat in t.votes()
        }
        leading = verdict or majority(final)
        consumers = {c.id or c.name: c for c in self.evidence.consumers}
        consumers |= {
            c.id or c.name: c
            for t in tables
            for c in t.consumers
            if c.status != "unchecked" or c.reason or not c.id
        }
        read = [file.path for table in tables if table.rounds for file in self.parts[table.number - 1].files]
        result = ReviewResult(
            id=run.id,
            status="complete" if verdict else "waiting",
            verdict=verdict,
            headline=summary(findings) if verdict else UNDECIDED,
            findings=tuple(findings),
            coverage=Coverage(read=tuple(dict.fromkeys(read)), parts=len(self.parts)),
            route=self.route,
            route_reason=self.reason,
            rounds=max((len(table.rounds) for table in tables), default=0),
            fail_on=run.settings.fail_on,
            dissent=tuple(seat.name for seat, vote in final.items() if leading and vote != leading),
            concerns=tuple({c.name: c for table in tables for c in table.concerns}.values()),
            blast_radius_seat=next((table.duty_holder.name for table in tables if table.duty_holder), None),
            consumers=tuple(consumers.values()),
            turned_by=turned_by(tables, verdict),
        )
        return run.conclude(result, halt, history, turns=2.5 if self.route == "full" else 1.5)


def turned_by(tables: Sequence[Table], verdict: Verdict | None) -> Literal["dissent", "forced round"] | None:
    """Whether debating changed the outcome that the blind votes alone would have given."""
    debated = [
        {seat: reply.verdict for seat, reply in t.rounds[0].items()} for t in tables if len(t.rounds) > 1
    ]
    blind = [majority(votes) or "CHANGES REQUESTED" for votes in debated]
    if not verdict or not blind or (strictest(blind) == "APPROVE") == (verdict == "APPROVE"):
        return None
    return "dissent" if any(len(set(votes.values())) > 1 for votes in debated) else "forced round"


async def review(run: Run) -> ReviewResult:
    evidence = await run.step("evidence", Evidence, lambda: gather(run))
    run.notes += evidence.notes
    state = Review(run, evidence)
    run.emit("note", f"{state.route} review: {state.reason}")
    try:
        return state.result(await state.verdict(), None)
    except Halt as halt:
        return state.result(None, halt)
