"""The grid of seats by rounds."""

from msgspec import Struct

from moot.core.finding import Finding
from moot.core.result import AskResult, Result, SeatReport, Vote
from moot.report import wording
from moot.report.wording import joined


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
