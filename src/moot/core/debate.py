"""What passes in an assigned-sides debate, and the rules about it that need no model."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from moot.core.reply import Speech
from moot.core.seat import Seat

Side = Literal["pro", "con", "alt", "sceptic"]
SIDES: tuple[Side, ...] = ("pro", "con", "alt", "sceptic")
Kind = Literal["position paper", "critique", "rebuttal"]
WORDS: dict[Kind, tuple[int, int]] = {
    "position paper": (200, 400),
    "critique": (100, 200),
    "rebuttal": (100, 200),
}
SAME_PAPER = 0.9

_COURTESY = re.compile(
    r"\b(?:(?:makes?|raises?) (?:an? |some )?(?:great|excellent|wonderful|good|valid) points?"
    r"|(?:great|excellent) points?|both sides (?:have|make|are right)|we (?:all|both) agree|common ground"
    r"|my (?:esteemed|learned) |with (?:all due|great) respect)",
    re.IGNORECASE,
)
_ASSENT = re.compile(
    r"\bI (?:(?:fully|completely|entirely|largely|mostly) agree|agree(?: with|[.,!])|have no objection)"
    r"|\bnothing to (?:add|attack|dispute)",
    re.IGNORECASE,
)


class Framing(Struct, frozen=True):
    proposition: str


class Paper(Speech, frozen=True, kw_only=True):
    """A debater's reply in every round. `position` is the paper itself."""

    thesis: str = ""
    target: Side | None = None
    assumption: str = ""
    """The target's assumption that a critique attacks."""
    concedes_to: tuple[Side, ...] = ()
    stance: Literal["holds", "yields"] = "holds"


class Quote(Struct, frozen=True, kw_only=True):
    side: Side
    quote: str


class Dispute(Struct, frozen=True, kw_only=True):
    question: str = ""
    """The only words that are the scribe's own."""
    quotes: tuple[Quote, ...] = ()


class Synthesis(Struct, frozen=True, kw_only=True):
    """The scribe's reply. It has no field that could hold a verdict."""

    strongest: tuple[Quote, ...] = ()
    assumptions: tuple[Quote, ...] = ()
    concessions: tuple[Quote, ...] = ()
    unresolved: tuple[Dispute, ...] = ()


class Turn(Struct, frozen=True, kw_only=True):
    """One paper of the transcript."""

    seat: Seat
    round: int
    paper: Paper
    target: str = ""
    """The side that a critique goes to."""

    @property
    def side(self) -> str:
        return self.seat.role

    @property
    def kind(self) -> Kind:
        return kind_of(self.round)

    @property
    def words(self) -> int:
        return len(self.paper.position.split())

    @property
    def fits(self) -> bool:
        least, most = WORDS[self.kind]
        return least <= self.words <= most

    @property
    def title(self) -> str:
        return f"{self.side}, {self.kind}" + f" of {self.target}" * bool(self.target)

    @property
    def gist(self) -> str:
        """Its thesis, or the assumption that it attacks, if the seat gave one."""
        gists = {"position paper": self.paper.thesis, "critique": self.paper.assumption}
        return gists.get(self.kind, "").strip()

    @property
    def text(self) -> str:
        """All that may be quoted from it. Without its label, an assumption would read as the critic's own."""
        paper, label = self.paper.position.strip(), "Assumption attacked" if self.target else "Thesis"
        return paper if self.gist in paper else f"{label}: {self.gist}\n\n{paper}"


class Excerpt(Struct, frozen=True):
    """Whole sentences of a turn, as its seat wrote them."""

    turn: Turn
    text: str


class Record(Struct, frozen=True, kw_only=True):
    """A synthesis in which every quote has been found in the transcript."""

    scribe: Seat | None = None
    strongest: dict[str, Excerpt]
    """By side."""
    assumptions: tuple[Excerpt, ...] = ()
    concessions: tuple[Excerpt, ...] = ()
    unresolved: tuple[tuple[str, tuple[Excerpt, ...]], ...] = ()
    """A question, which may be empty, and what the sides said on it."""


def kind_of(number: int) -> Kind:
    return "position paper" if number == 1 else "rebuttal" if number % 2 else "critique"


def is_soft(turn: Turn, others: Iterable[Turn]) -> bool:
    """It is polite, or agrees before its case has been tested. In a rebuttal, agreeing is conceding."""
    from difflib import SequenceMatcher

    text = turn.paper.position
    if _COURTESY.search(text):
        return True
    if turn.kind == "rebuttal":
        return False
    rivals = (other.paper.position.split() for other in others if other.side != turn.side)
    echoes = any(SequenceMatcher(None, text.split(), rival).ratio() > SAME_PAPER for rival in rivals)
    return echoes or turn.paper.stance == "yields" or bool(_ASSENT.search(text))


def outcomes(turns: Sequence[Turn]) -> dict[Turn, Literal["conceded", "contested", "unanswered"]]:
    """What became of each critique, by its target's own word."""
    papers = {(turn.side, turn.round): turn.paper for turn in turns}
    answers = {turn: papers.get((turn.target, turn.round + 1)) for turn in turns if turn.target}
    return {
        turn: "unanswered" if not answer else "conceded" if turn.side in answer.concedes_to else "contested"
        for turn, answer in answers.items()
    }
