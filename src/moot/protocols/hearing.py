"""A panel's seats, votes and findings for one part of the subject. The rules that use them are in panel.py."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from moot import prompts
from moot.core.finding import Finding
from moot.core.options import spellings
from moot.core.panel import PanelReply, evasion, last_word, picked, stand, with_conformity
from moot.core.result import Call, Vote
from moot.core.seat import Seat
from moot.core.subject import Subject
from moot.core.tally import blockers, has_quorum
from moot.engine.chair import Chair
from moot.engine.docket import Docket
from moot.engine.halt import Halt
from moot.engine.round import hold_round
from moot.engine.run import Run
from moot.protocols.lineup import FACT_CHECKER, Lineup


def opening(run: Run, part: Subject) -> str:
    return prompts.render("panel/question", subject=run.opening(part), question=run.spec.question)


class Hearing:
    def __init__(self, run: Run, lineup: Lineup, part: Subject, place: tuple[int, int], rounds: int) -> None:
        """`place` is this part's number, and how many there are. `rounds` is the most that may be held."""
        self.run, self.lineup, self.part, self.place = run, lineup, part, place
        self.docket = Docket(run, part.secrets, *place)
        self.rounds = 0
        self.research: Call | None = None
        self.votes: dict[Seat, list[Vote]] = {seat: [] for seat in lineup.seats}
        self.numbers = {seat: n for n, seat in enumerate(run.shuffled(lineup.seats, "labels"), 1)}
        self.labels = {seat.name: f"Panelist {n} ({seat.role})" for seat, n in self.numbers.items()}
        self._opening = opening(run, part)
        system, goes_on = prompts.render("panel/system", hops=run.hops), rounds > 1 or run.hops > 0
        self._chairs = [
            Chair(
                run, seat, system=system, opening=self._opening, label=self.labels[seat.name], cache=goes_on
            )
            for seat in lineup.seats
        ]

    @property
    def findings(self) -> list[Finding]:
        return self.docket.findings

    def last_votes(self) -> dict[Seat, Vote]:
        """Of the seats that are still present."""
        return {chair.seat: last_word(votes) for chair in self._chairs if (votes := self.votes[chair.seat])}

    def transcript(self) -> list[tuple[str, Vote]]:
        said = [(self.labels[seat.name], vote) for seat in self.numbers for vote in self.votes[seat]]
        return sorted(said, key=lambda entry: entry[1].round)

    def state(self) -> object:
        """All that a round can move."""
        stands = {seat: stand(vote) for seat, vote in self.last_votes().items()}
        return stands, [(f.id, f.status) for f in self.findings], [f.id for f in blockers(self.findings)]

    def recount(self, names: dict[str, str], doubted: Collection[int] = ()) -> None:
        """Give each option its one name, and flag the switches that were conformity."""
        for seat, votes in self.votes.items():
            named = [replace(v, choice=names.get(v.choice, v.choice), conformity=False) for v in votes]
            self.votes[seat] = with_conformity(named, doubted=self.numbers[seat] in doubted)

    def choices(self) -> list[str]:
        return [vote.choice for votes in self.votes.values() for vote in votes if vote.choice]

    async def search(self, researcher: Seat) -> None:
        """Citations come only with prose, so the search is a call of its own. The panel can do without it."""
        run, system = self.run, prompts.render("panel/research")
        chair = Chair(run, researcher, system=system, opening=self._opening, label="", cache=False)

        async def turn(chair: Chair) -> Call:
            return await chair.say("Research this now.", search=True)

        try:
            answers = await hold_round(run, 0, "research", [chair], turn, lambda _: True, part=self.place[0])
        except Halt:
            if not run.settings.dry_run:  # A dry run goes on, to show the blind round's prompts too.
                raise
        else:
            self.research = answers.get(chair)

    async def blind(self) -> None:
        def prompt(chair: Chair) -> str:
            role = chair.seat.role
            return prompts.render(
                "panel/blind",
                role=role,
                brief=self.lineup.roles[role].brief,
                checks_facts=role == FACT_CHECKER,
                research=self.research if role == FACT_CHECKER else None,
                part=self.place[0],
                parts=self.place[1],
            )

        await self._hold("blind", prompt)

    async def cross_examine(self) -> None:
        number, latest = self.rounds + 1, self.last_votes()

        def prompt(chair: Chair) -> str:
            peers = [(self.labels[seat.name], vote) for seat, vote in latest.items() if seat != chair.seat]
            return prompts.render(
                "panel/cross",
                number=number,
                label=chair.label,
                labels=self.labels,
                message=self.run.subject.message if number == 2 else "",
                said=self.run.shuffled(peers, number, chair.label),
                findings=self.findings,
            )

        await self._hold("cross-examination", prompt)

    async def _hold(self, title: str, prompt: Callable[[Chair], str]) -> None:
        run, number, question = self.run, self.rounds + 1, self.run.spec.question
        answers = await hold_round(
            run,
            number,
            title,
            self._chairs,
            lambda chair: chair.ask(prompt(chair), PanelReply, evasion),
            lambda present: has_quorum(present, self.lineup.seats),
            part=self.place[0],
            enter=self.docket.take,
        )
        self._chairs, self.rounds = list(answers), number
        for chair, reply in answers.items():
            self.votes[chair.seat].append(
                Vote(
                    round=number,
                    part=self.place[0],
                    verdict=reply.verdict,
                    choice=picked(reply, question),
                    position=reply.position,
                    changed_because=reply.changed_because,
                )
            )
        self.recount(spellings(self.choices(), question))
