"""What a panel and its judge reply, and the rules by which moot, never a model, counts it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from moot.core.finding import Finding
from moot.core.options import hedges, offers
from moot.core.reply import Probability, Reply
from moot.core.result import Vote
from moot.core.tally import blockers

Answer = Literal["PASS", "FAIL", "UNCERTAIN", "ANSWERED"]
"""PASS and FAIL are about soundness. ANSWERED is for a choice or an open question, and approves nothing."""
FAVOURABLE = ("PASS", "ANSWERED")

_FINDING_ID = re.compile(r"\bF\d+\b")
_DEFERENCE = re.compile(
    r"agree|align|analys[it]|advocate|argu|checker|colleague|compelling|consensus|convinc|defer|every|"
    r"major|other|outvot|panel|peer|persua|point|position|pragmatist|reconsider|reflect|rest$|review|seat|"
    r"their|them|they|view|vot|with$"
)


class PanelReply(Reply, frozen=True, kw_only=True):
    choice: str = ""
    verdict: Answer


class Judgement(Struct, frozen=True, kw_only=True):
    strengths: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    dissent: str = ""
    conformists: tuple[int, ...] = ()
    """Panelists, by number, whose reason for a switch was only the others' opinion."""
    choice: str = ""
    conditions: tuple[str, ...] = ()
    evidence_rating: Probability = 0.5
    headline: str = ""
    verdict: Answer


def picked(reply: PanelReply | Judgement, question: str) -> str:
    """The option that a reply picks. Beside a PASS, only one that the question offers counts."""
    choice = " ".join(reply.choice.split())
    counts = reply.verdict == "ANSWERED" or (reply.verdict == "PASS" and offers(question, choice))
    return choice if counts else ""


def stand(vote: Vote) -> str:
    return vote.choice or vote.verdict or ""


def cites_something(reason: str) -> bool:
    """It names a finding, or says something beyond who else thinks so."""
    substance = [word for word in re.findall(r"\w{4,}", reason.casefold()) if not _DEFERENCE.match(word)]
    # Some scripts put no spaces between words.
    return bool(_FINDING_ID.search(reason)) or len(substance) >= 3 or len("".join(substance).encode()) > 30


def with_conformity(votes: Sequence[Vote], *, doubted: bool = False) -> list[Vote]:
    """One seat's votes on one part, with each switch flagged that cites nothing or that the judge doubted."""
    return [
        replace(vote, conformity=doubted or not cites_something(vote.changed_because))
        if stand(vote) != stand(before)
        else vote
        for before, vote in zip([*votes[:1], *votes], votes, strict=False)
    ]


def last_word(votes: Sequence[Vote]) -> Vote:
    """A seat's last vote on a part. Keeping to a conforming switch does not make it the seat's own."""
    switch = next((n for n in range(len(votes) - 1, 0, -1) if stand(votes[n]) != stand(votes[n - 1])), 0)
    return replace(votes[-1], conformity=votes[switch].conformity)


def across_parts(votes: Sequence[Vote]) -> Vote:
    """A seat's one vote on a split subject: its strictest, or else the option that it picked most."""
    times = Counter(map(stand, votes))
    return max(votes, key=lambda v: (v.verdict == "FAIL", v.verdict == "UNCERTAIN", times[stand(v)]))


def count(votes: Iterable[Vote]) -> dict[str, int]:
    return dict(Counter(map(stand, votes)).most_common())


def evasion(reply: PanelReply | Judgement) -> str | None:
    """Why a reply goes back to its author, if it does."""
    if reply.verdict in FAVOURABLE and hedges(reply.choice):
        return '`choice` must name one option, never "it depends"'
    if reply.verdict == "ANSWERED" and reply.choice.strip(" .!").casefold() in ("yes", "no"):
        return "yes or no is not an option: say PASS if the thing is sound, and FAIL if it is not"
    return None


def misjudged(ruling: Judgement, votes: Sequence[Vote], question: str) -> str | None:
    """Why a ruling goes back to the judge. It must answer the kind of question that the panel saw."""
    half, choice = len(votes) / 2, picked(ruling, question)
    stands = Counter(map(stand, votes))
    if ruling.verdict in FAVOURABLE and not choice and sum(bool(vote.choice) for vote in votes) > half:
        return "the question asks for a choice: say ANSWERED, and name one option in `choice`"
    if ruling.verdict == "ANSWERED":
        if stands["FAIL"] >= half or stands["PASS"] + stands["FAIL"] > half:
            return "the question is about soundness: say PASS, FAIL or UNCERTAIN"
        if choice and not any(ruling.conditions):
            return "give the `conditions` that would change the choice"
        if not choice and not ruling.headline.strip():
            return "give the answer in `headline`"
    return evasion(ruling)


def overruled(ruling: Judgement, findings: Sequence[Finding], parts: Sequence[Sequence[Vote]]) -> Judgement:
    """The ruling that holds. `parts` has the last votes on each part of the subject."""
    verdict: Answer
    if ruling.verdict != "PASS":
        return ruling
    if serious := blockers(findings):
        verdict, why = "FAIL", f"{serious[0].id} stands: {serious[0].claim}"
    elif not all(any(vote.verdict in FAVOURABLE for vote in votes) for votes in parts):
        verdict, why = "UNCERTAIN", "no seat did" + " on one of its parts" * (len(parts) > 1) + "."
    else:
        return ruling
    # The judge rated the evidence for another verdict, so its rating adds nothing to this one.
    return replace(ruling, verdict=verdict, headline=f"The judge passed this, but {why}", evidence_rating=0)
