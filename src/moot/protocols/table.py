"""The seats, votes and findings for one part of a review. The rules that use them are in gate.py."""

import re
from collections.abc import Callable, Sequence
from itertools import cycle

from msgspec.structs import replace

from moot import prompts
from moot.core.finding import Consumer, Finding
from moot.core.reply import Check, Concern, GateReply, Verdict
from moot.core.result import Vote
from moot.core.seat import Seat
from moot.core.subject import Subject
from moot.core.tally import has_quorum, holders
from moot.engine.chair import Chair
from moot.engine.docket import Docket
from moot.engine.halt import Lost
from moot.engine.round import hold_round
from moot.engine.run import Run

Enough = Callable[[list[Seat]], bool]

VOTE_AGAINST = re.compile(r'"verdict"\s*:\s*"(BLOCK|CHANGES)', re.IGNORECASE)


def with_roles(seats: Sequence[Seat]) -> list[Seat]:
    roles = cycle(prompts.data("gate/focus"))
    return [replace(seat, role=seat.role or role) for seat, role in zip(seats, roles, strict=False)]


class Table:
    def __init__(
        self,
        run: Run,
        part: Subject,
        findings: Sequence[Finding],
        consumers: Sequence[Consumer],
        place: tuple[int, int] = (1, 1),
    ) -> None:
        """`findings` are known before any seat speaks. `place` is this part's number, and how many there are."""
        self.run, self.number = run, place[0]
        self.docket = Docket(run, findings, *place)
        self.consumers = list(consumers)
        self.concerns: list[Concern] = []
        self.rounds: list[dict[Seat, GateReply]] = []
        self.duty_holder: Seat | None = None
        """The first seat that carried out the blast-radius duty."""
        self._chairs: list[Chair] = []
        self._opening = run.opening(part)

    @property
    def findings(self) -> list[Finding]:
        return self.docket.findings

    @property
    def present(self) -> list[Seat]:
        return [chair.seat for chair in self._chairs]

    def votes(self, back: int = 0) -> dict[Seat, Verdict]:
        """The latest vote of each seat that is still present, now or some rounds back."""
        return {seat: reply.verdict for seat, reply in self._latest(back).items() if seat in self.present}

    def history(self) -> list[tuple[Seat, Vote]]:
        return [
            (
                seat,
                Vote(
                    round=number,
                    part=self.number,
                    verdict=reply.verdict,
                    position=reply.position,
                    changed_because=reply.changed_because,
                    dissent=reply.dissent,
                ),
            )
            for number, replies in enumerate(self.rounds, 1)
            for seat, reply in replies.items()
        ]

    async def blind(
        self, seats: Sequence[Seat], title: str, enough: Enough, reserves: Sequence[Seat] = ()
    ) -> None:
        """Every seat starts fresh, and sees no other."""
        run, focus = self.run, prompts.data("gate/focus")
        system = prompts.render("gate/system", hops=run.hops)
        labels = {
            seat: f"Reviewer {n}" for n, seat in enumerate(run.shuffled([*seats, *reserves], "labels"), 1)
        }
        cache = title == "blind"  # Most light reviews and re-reviews end with their first reply.
        self._chairs = [
            Chair(run, seat, system=system, opening=self._opening, label=labels[seat], cache=cache)
            for seat in (*seats, *reserves)
        ]

        def prompt(chair: Chair) -> str:
            return prompts.render(
                "gate/blind",
                findings=self.findings,
                consumers=self.consumers if chair.seat.role != "inputs" else (),
                recheck=run.spec.earlier is not None,
                focus=focus.get(chair.seat.role, f"Your role: {chair.seat.role}."),
            )

        await self._hold(title, self._chairs[: len(seats)], prompt, enough, self._chairs[len(seats) :])

    async def informed(self, duty: Seat, *, duty_only: bool = False) -> None:
        """Every seat sees all positions, in an order of its own, with the subject still in view."""
        run, number, latest = self.run, len(self.rounds) + 1, self._latest()
        labels = {chair.seat.name: chair.label for chair in self._chairs}
        unanimous = number == 2 and len(set(self.votes().values())) == 1
        positions = [
            (labels.get(seat.name, "A reviewer who left"), seat.role, said) for seat, said in latest.items()
        ]

        def prompt(chair: Chair) -> str:
            return prompts.render(
                "gate/informed",
                number=number,
                label=chair.label,
                labels=labels,
                message=run.subject.message if number == 2 else "",
                positions=run.shuffled(positions, number, chair.label),
                findings=self.findings,
                unanimous=unanimous,
                duty=chair.seat == duty,
                consumers=self.consumers,
            )

        speakers = [chair for chair in self._chairs if chair.seat == duty or not duty_only]
        resting = [chair.seat for chair in self._chairs if chair not in speakers]
        title = "blast radius" if duty_only else "what did everyone miss?" if unanimous else "informed"
        await self._hold(
            title, speakers, prompt, lambda present: has_quorum(present + resting, list(self.rounds[0]))
        )
        if reply := self.rounds[-1].get(duty):
            self.duty_holder = self.duty_holder or duty
            for check in reply.consumers:
                self._enter(check)

    async def _hold(
        self,
        title: str,
        speakers: list[Chair],
        prompt: Callable[[Chair], str],
        enough: Enough,
        reserves: Sequence[Chair] = (),
    ) -> None:
        """A seat that is lost while objecting holds the round open, unless another votes against too.
        Otherwise the failure itself would be what let the change through."""
        unheard: list[Seat] = []
        against: list[Seat] = []

        async def turn(chair: Chair) -> GateReply:
            before = len(chair.replies())
            try:
                reply = await chair.ask(
                    prompt(chair), GateReply, lambda reply: self._groundless(chair.seat, reply)
                )
            except Lost as error:
                if not any(
                    '"claim"' in said and VOTE_AGAINST.search(said) for said in chair.replies()[before:]
                ):
                    raise
                unheard.append(chair.seat)
                raise Lost(f"objected, but could not be counted: {error}") from None
            if reply.verdict != "APPROVE":
                against.append(chair.seat)
            return reply

        number = len(self.rounds) + 1
        answers = await hold_round(
            self.run,
            number,
            title,
            speakers,
            turn,
            lambda present: enough(present) and bool(against or not unheard),
            part=self.number,
            reserves=reserves,
            enter=self.docket.take,
        )
        self._chairs = [
            chair for chair in self._chairs if chair in answers or chair not in (*speakers, *reserves)
        ]
        replies = {chair.seat: reply for chair, reply in answers.items()}
        self.rounds.append(replies)
        self.concerns += [concern for reply in replies.values() for concern in reply.concerns]

    def _groundless(self, seat: Seat, reply: GateReply) -> str | None:
        """A vote against must name a finding."""
        rulings = {ruling.id.strip().upper(): ruling.ruling for ruling in reply.rulings}
        held = (
            rulings.get(f.id) == "upheld"
            or (f.id not in rulings and seat.name in [v.seat for v in holders(f)])
            for f in self.findings
        )
        if reply.verdict == "APPROVE" or reply.findings or any(held):
            return None
        return f"a vote of {reply.verdict} must raise or uphold a finding"

    def _latest(self, back: int = 0) -> dict[Seat, GateReply]:
        return {
            seat: reply
            for replies in self.rounds[: len(self.rounds) - back]
            for seat, reply in replies.items()
        }

    def _enter(self, check: Check) -> None:
        name = check.consumer.strip()
        listed = [i for i, c in enumerate(self.consumers) if name in (c.id, c.path, f"{c.path}:{c.line}")]
        if not listed:
            listed = [len(self.consumers)]
            self.consumers.append(Consumer(name=name, path=name))
        for i in listed:
            self.consumers[i] = replace(
                self.consumers[i], status=check.status, reason=check.reason, horizon=check.horizon
            )
