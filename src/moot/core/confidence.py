"""A panel's confidence: a score made of votes and evidence, and not a probability."""

from collections.abc import Sequence
from typing import NamedTuple

from moot.core.panel import stand
from moot.core.result import Vote
from moot.core.seat import Seat

VOTES, EVIDENCE, CAP = 0.7, 0.3, 0.95
SAME_LAB = 0.5
"""What a vote is worth once a heavier seat of its lab has cast the same one."""


class Ballot(NamedTuple):
    seat: Seat
    weight: float
    vote: Vote | None
    """None if the seat was lost."""


class Confidence(NamedTuple):
    score: float
    arithmetic: tuple[str, ...]


def confidence(ballots: Sequence[Ballot], outcome: str, rating: float) -> Confidence:
    """Every seat's weight is in the whole, so whatever does not back `outcome` lowers the share."""
    lines, backing, heard = [], 0.0, set()
    for seat, weight, vote in sorted(ballots, key=lambda ballot: -ballot.weight):
        if vote is None:
            worth, why = 0.0, "was lost"
        elif stand(vote) != outcome:
            worth, why = 0.0, f"voted {stand(vote)}"
        elif vote.conformity:
            worth, why = 0.0, f"switched to {outcome} without evidence"
        elif seat.family in heard:
            worth, why = weight * SAME_LAB, f"voted {outcome}, like another seat of its lab"
        else:
            worth, why = weight, f"voted {outcome}"
            heard.add(seat.family)
        backing += worth
        lines.append(f"{seat.name} ({seat.role}) {why}: {worth:g} of {weight:g}")
    whole = sum(ballot.weight for ballot in ballots)
    share = backing / whole
    score = VOTES * share + EVIDENCE * rating
    lines += [
        f"Vote share: {backing:g} / {whole:g} = {share:.3f}",
        f"{VOTES} x {share:.3f} (votes) + {EVIDENCE} x {rating:g} (the judge's rating of the evidence) = {score:.3f}"
        + f", capped at {CAP}" * (score > CAP),
    ]
    return Confidence(round(min(score, CAP), 3), tuple(lines))
