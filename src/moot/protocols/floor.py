"""The debaters and their papers. The rules that use them are in debate.py."""

from collections.abc import Callable, Sequence

from moot import prompts
from moot.core.debate import WORDS, Paper, Turn, kind_of
from moot.core.seat import Seat
from moot.core.tally import labs
from moot.engine.chair import Chair
from moot.engine.halt import Halt
from moot.engine.round import hold_round
from moot.engine.run import Run

ONE_LAB = "A debate needs two labs. To let one lab's models argue among themselves, add --single-lab."


class Floor:
    def __init__(self, run: Run, seats: Sequence[Seat]) -> None:
        self.run, self.seats = run, list(seats)
        self.proposition = run.spec.question
        self.completed = 0
        """How many rounds have closed."""
        self._turns: dict[tuple[int, str], Turn] = {}
        self._chairs: dict[Seat, Chair] = {}
        self._shown: set[tuple[Seat, Turn]] = set()

    @property
    def turns(self) -> list[Turn]:
        return list(self._turns.values())

    @property
    def latest(self) -> list[Turn]:
        """The open round's papers, from the seats that are still present."""
        return [turn for turn in self.turns if turn.round > self.completed and turn.seat in self.present]

    @property
    def present(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.name not in self.run.lost]

    async def hear(self, seats: Sequence[Seat], title: str = "") -> None:
        """These seats write the open round's paper. None sees another's paper of the same round."""
        number = self.completed + 1
        kind = kind_of(number)

        def prompt(seat: Seat) -> str:
            news = [turn for turn in self.turns if turn.round < number and turn.side != seat.role]
            news = [turn for turn in news if (seat, turn) not in self._shown]
            if kind == "rebuttal":
                news = [turn for turn in news if turn.target == seat.role and turn.round == number - 1]
            self._shown.update((seat, turn) for turn in news)
            return self._prompt(
                kind.replace(" ", "-"),
                seat,
                news=self.run.shuffled(news, number, seat.name),
                proposition=self.proposition,
                asked=self.run.spec.question,
            )

        await self._hold(title or f"{kind}s", seats, prompt)

    async def send_back(self, turns: Sequence[Turn], why: str) -> None:
        """Ask for these papers once more. If a seat is lost meanwhile, its first attempt stays."""
        first = {turn.seat: turn for turn in turns}
        if first:
            template = why.replace(" ", "-")
            await self._hold(why, list(first), lambda seat: self._prompt(template, seat, turn=first[seat]))

    def _prompt(self, template: str, seat: Seat, **values: object) -> str:
        number = self.completed + 1
        return prompts.render(
            f"debate/{template}",
            number=number,
            side=seat.role,
            brief=prompts.data("debate/sides")["premortem" if self.run.settings.premortem else "debate"],
            opponents=self._opponents(seat),
            length="{} to {} words".format(*WORDS[kind_of(number)]),
            **values,
        )

    async def _hold(self, title: str, seats: Sequence[Seat], prompt: Callable[[Seat], str]) -> None:
        number, resting = self.completed + 1, [seat for seat in self.present if seat not in seats]
        asks = {self._chair(seat): prompt(seat) for seat in seats}

        async def turn(chair: Chair) -> Paper:
            return await chair.ask(
                asks[chair], Paper, lambda paper: None if paper.position.strip() else "`position` is empty"
            )

        def enough(answered: list[Seat]) -> bool:
            present = answered + resting
            if not self.run.settings.single_lab:
                return labs(present) >= 2
            return len(present) >= (1 if title == "position papers" else 2)

        rivals = {seat: self._opponents(seat) for seat in seats}
        try:
            papers = await hold_round(self.run, number, title, list(asks), turn, enough)
        except Halt as halt:
            if halt.waiting or self.run.settings.single_lab or labs(self.present) != 1:
                raise
            raise Halt(f"{halt} {ONE_LAB}", code=halt.code) from None
        for chair, paper in papers.items():
            seat, target = chair.seat, ""
            if kind_of(number) == "critique":
                earlier = self._turns.get((number, seat.role))
                named = (paper.target, earlier and earlier.target, *rivals[seat])
                target = next(side for side in named if side and side in rivals[seat])
            self._turns[number, seat.role] = Turn(seat=seat, round=number, paper=paper, target=target)

    def _opponents(self, seat: Seat) -> list[str]:
        return [other.role for other in self.present if other != seat]

    def _chair(self, seat: Seat) -> Chair:
        if seat not in self._chairs:
            run = self.run
            system = prompts.render("debate/system", hops=run.hops)
            opening = run.opening(run.subject)
            self._chairs[seat] = Chair(run, seat, system=system, opening=opening, label=seat.role)
        return self._chairs[seat]
