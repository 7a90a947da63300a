"""A run in progress: what every protocol works with, and the part of the result that they all share."""

import asyncio
import random
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from moot import prompts
from moot.core.base import digest
from moot.core.finding import Finding
from moot.core.result import (
    AskResult,
    Call,
    DebateResult,
    Event,
    EventKind,
    Preview,
    ReviewResult,
    SeatReport,
    Usage,
    Vote,
)
from moot.core.seat import Seat, Tokens
from moot.core.spec import Spec
from moot.core.subject import Subject
from moot.core.tally import exit_code, labs, ranked
from moot.engine.budget import CHARS_PER_TOKEN, charge, estimate, total
from moot.engine.caller import Caller
from moot.engine.halt import Halt
from moot.engine.store import Store
from moot.evidence.lookups import Library
from moot.evidence.quotes import Locator

T = TypeVar("T")
R = TypeVar("R", ReviewResult, AskResult, DebateResult)

LARGEST_PART = 160_000
"""Characters. Windows go further, but attention does not."""
TYPICAL_REPLY = 1_000
"""Tokens, for a dry run's estimate."""


class Run:
    def __init__(self, spec: Spec, store: Store, on_event: Callable[[Event], None]) -> None:
        self.spec, self.store = spec, store
        self.id, self.settings, self.subject = spec.id, spec.settings, spec.subject
        self.caller = Caller(spec, store, lambda seat, text: self.emit("retry", text, seat=seat))
        self.seats: dict[str, Seat] = {}
        """Every seat that has taken a chair."""
        self.lost: dict[str, str] = {}
        self.notes = list(spec.notes)
        self._on_event, self._started = on_event, time.monotonic()
        self._shown: set[str] = set()

    @cached_property
    def library(self) -> Library:
        return Library(self.subject)

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.subject)

    @cached_property
    def rotation(self) -> int:
        """How many debates came before this one."""
        turn = self.store.recall(self.id, "rotation", int)
        if turn is None:
            turn = self.store.next_turn("blast radius")
            self.store.record(self.id, "rotation", turn)
        return turn

    @property
    def hops(self) -> int:
        """Look-up hops per turn. Without a repository there is nothing to look up."""
        return self.settings.lookups if self.subject.trees and not any(s.toy for s in self.spec.seats) else 0

    def emit(self, kind: EventKind, text: str, *, seat: Seat | None = None, round: int = 0) -> None:
        self._on_event(Event(kind=kind, run=self.id, text=text, seat=seat.name if seat else "", round=round))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    async def step(self, key: str, kind: type[T], work: Callable[[], T]) -> T:
        """Do blocking work once, off the event loop. A resumed run gets the same value from the journal."""
        value = self.store.recall(self.id, key, kind)
        if value is None:
            value = await asyncio.to_thread(work)
            self.store.record(self.id, key, value)
        return value

    def shuffled(self, items: Sequence[T], *salt: object) -> list[T]:
        return random.Random(digest(self.spec.seed, *salt)).sample(items, len(items))

    def first_to_show(self, *opening: str) -> bool:
        """The transcript holds an opening once, however many seats are sent it."""
        key = digest(*opening)
        first = key not in self._shown
        self._shown.add(key)
        return first

    def opening(self, part: Subject) -> str:
        """The subject, or one part of it, as every conversation starts."""
        shown = {file.path for file in part.files}
        paths = dict.fromkeys([f.path for f in self.subject.files] + [s.path for s in self.subject.skipped])
        return prompts.render(
            "subject", subject=part, elsewhere=[path for path in paths if path not in shown]
        )

    def part_size(self, seats: Sequence[Seat]) -> int:
        """How many characters of subject leave these seats room for the rounds that follow."""
        return min([LARGEST_PART, *((seat.window - seat.max_tokens) * 4 // 3 for seat in seats)])

    def afford(self, seats: Sequence[Seat], characters: int) -> None:
        """Halt before spending anything if these seats could not even read the subject within the budget."""
        if not self.settings.dry_run and not self.store.entries(self.id, "held/", list):
            reading = Tokens(input=characters // CHARS_PER_TOKEN)
            self.caller.budget.require(total(charge(seat, reading) for seat in seats), "Reading the subject")

    def conclude(
        self,
        result: R,
        halt: Halt | None = None,
        votes: Mapping[str, Sequence[Vote]] | None = None,
        *,
        turns: float = 2,
    ) -> R:
        """Add the seats, coverage, usage and exit code to a protocol's result, and withhold its verdict
        unless the whole subject was read by models that can review. `turns` is how many calls a seat
        typically takes, for a dry run's estimate."""
        calls = list(self.store.entries(self.id, "call/", Call).values())
        findings, toy = ranked(result.findings), any(seat.toy for seat in self.seats.values())
        waiting = halt.waiting if halt else ()
        unread = [skipped.path for skipped in self.subject.skipped if skipped.unread]
        ending: dict[str, Any] = {}
        if self.caller.unsent:
            ending = {
                "status": "complete",
                "headline": "Dry run: nothing was sent.",
                "preview": self._preview(turns),
            }
        elif halt:
            ending = {
                "status": "waiting" if waiting else "inconclusive",
                "headline": str(halt),
                "stopped_by": halt.code,
            }
        elif toy:
            ending = {
                "status": "inconclusive",
                "headline": "The model is too small to review, so there is no verdict.",
                "stopped_by": "smoke_test",
            }
        elif unread:
            named = ", ".join(unread[:3]) + ", ..." * (len(unread) > 3)
            ending = {
                "status": "inconclusive",
                "headline": f"Could not read {named}, so there is no verdict.",
                "stopped_by": "unread",
            }
        if ending:
            result = replace(result, verdict=None, **ending)
        elif self.lost:
            result = replace(result, headline=f"{result.headline} Went on without {', '.join(self.lost)}.")
        before = self.store.result(self.id)
        seconds = time.monotonic() - self._started + (before.usage.seconds if before else 0)
        result = replace(
            result,
            title=result.title or self.subject.title,
            created=self.spec.created,
            findings=findings,
            seats=tuple(
                self._report(seat, calls, findings, votes or {}, halt) for seat in self.seats.values()
            ),
            single_lab=labs(self.spec.seats) == 1,
            smoke_test=toy,
            notes=tuple(self.notes),
            coverage=replace(result.coverage, skipped=self.subject.skipped),
            usage=_usage(calls, seconds),
            waiting=waiting,
        )
        return replace(result, exit_code=exit_code(result))

    def _report(
        self,
        seat: Seat,
        calls: Sequence[Call],
        findings: Sequence[Finding],
        votes: Mapping[str, Sequence[Vote]],
        halt: Halt | None,
    ) -> SeatReport:
        own = [call for call in calls if call.seat == seat.name]
        waits = halt is not None and any(turn.seat == seat.name for turn in halt.waiting)
        return SeatReport(
            name=seat.name,
            model=seat.model,
            family=seat.family,
            role=seat.role,
            status="waiting"
            if waits
            else "lost"
            if seat.name in self.lost
            else "answered"
            if own
            else "idle",
            problem=self.lost.get(seat.name, ""),
            votes=tuple(votes.get(seat.name, ())),
            unique_catches=tuple(
                f.id for f in findings if f.status == "standing" and f.sources == (seat.name,)
            ),
            usage=_usage(own, sum(call.seconds for call in own)),
        )

    def _preview(self, turns: float) -> Preview:
        unsent = self.caller.unsent
        first = total(charge(seat, replace(estimate(sent), output=TYPICAL_REPLY)) for seat, sent in unsent)
        requests = tuple((seat.name, sent) for seat, sent in unsent)
        return Preview(
            requests=requests, estimate_usd=round(first.usd * turns, 4), budget_usd=self.settings.budget
        )


def _usage(calls: Sequence[Call], seconds: float) -> Usage:
    return Usage(
        calls=len(calls),
        input_tokens=sum(call.tokens.input for call in calls),
        cached_tokens=sum(call.tokens.cached for call in calls),
        output_tokens=sum(call.tokens.output for call in calls),
        cost_usd=round(sum(call.cost_usd or 0 for call in calls), 6),
        estimated=any(call.estimated for call in calls),
        unpriced=any(call.cost_usd is None for call in calls),
        seconds=round(seconds, 2),
    )
