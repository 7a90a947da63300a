"""The panel's rules: roles answer blind, cross-examine each other while that moves anything, and a judge rules."""

from collections.abc import Sequence

from msgspec.structs import replace

from moot import prompts
from moot.core.confidence import Ballot, confidence
from moot.core.options import spellings
from moot.core.panel import Judgement, across_parts, count, misjudged, overruled, picked
from moot.core.result import AskResult, Coverage, Vote
from moot.core.seat import Seat
from moot.core.tally import blockers, ranked, summary
from moot.engine.chair import Chair
from moot.engine.halt import Halt
from moot.engine.round import hold_round, side_by_side
from moot.engine.run import Run
from moot.protocols.hearing import Hearing, opening
from moot.protocols.lineup import FACT_CHECKER, Lineup, line_up
from moot.subject.split import split

ROUNDS = {"quick": 1, "standard": 2, "deep": 3}
JUDGES = 3
"""The judge, and those who may stand in."""


async def panel(run: Run) -> AskResult:
    # Journalled, since the keys in the environment may differ by the time that the run is resumed.
    lineup = await run.step("lineup", Lineup, lambda: line_up(run.spec))
    cap = run.settings.rounds or ROUNDS[run.settings.depth]
    parts = split(run.subject, run.part_size([*lineup.seats, *lineup.judges]) - len(run.spec.question))
    hearings = [Hearing(run, lineup, part, (n, len(parts)), cap) for n, part in enumerate(parts, 1)]
    try:
        if run.subject.skipped and not run.subject.files:
            raise Halt("All of the context was skipped, so there is nothing to ask about.", code="no_context")
        run.afford(lineup.seats, run.subject.size)
        await side_by_side([hear(hearing, cap) for hearing in hearings])
        result, halt = ruled(run, lineup, hearings, *await judge(run, lineup, hearings)), None
    except Halt as stopped:
        result, halt = AskResult(id=run.id, status="inconclusive"), stopped
    return concluded(run, lineup, hearings, result, halt, cap)


async def hear(hearing: Hearing, cap: int) -> None:
    if hearing.lineup.researcher:
        await hearing.search(hearing.lineup.researcher)
    await hearing.blind()
    while hearing.rounds < cap and len(hearing.last_votes()) > 1:
        before = hearing.state()
        await hearing.cross_examine()
        if hearing.state() == before:
            return


async def judge(run: Run, lineup: Lineup, hearings: Sequence[Hearing]) -> tuple[Seat, Judgement]:
    """It reads the whole debate, knowing roles and not models. If it fails, the next in line stands in."""
    failed = {seat.model for seat in lineup.seats if seat.name in run.lost}
    chosen = run.spec.judge and run.spec.judge.model
    judges = sorted(lineup.judges, key=lambda seat: seat.model in failed and seat.model != chosen)[:JUDGES]
    system, debate = prompts.render("panel/judge"), prompts.render("panel/debate", hearings=hearings)
    shown = opening(run, run.subject if len(hearings) == 1 else replace(run.subject, files=()))
    first, *reserves = (
        Chair(run, seat, system=system, opening=shown, label="", cache=False) for seat in judges
    )
    votes = list(final_votes(hearings).values())

    async def turn(chair: Chair) -> Judgement:
        return await chair.ask(debate, Judgement, lambda ruling: misjudged(ruling, votes, run.spec.question))

    number = max(hearing.rounds for hearing in hearings) + 1
    try:
        [(chair, ruling)] = (
            await hold_round(run, number, "judge", [first], turn, bool, reserves=reserves)
        ).items()
    except Halt:
        if all(seat.name in run.lost for seat in judges):
            advice = f"Run `moot resume {run.id}` to try again, or ask again with another --judge."
            raise Halt(f"No judge gave a valid ruling. {advice}", code="judge") from None
        raise
    return chair.seat, ruling


def final_votes(hearings: Sequence[Hearing]) -> dict[Seat, Vote]:
    """One vote from each seat that stayed to the end of every part."""
    parts = [hearing.last_votes() for hearing in hearings]
    stayed = [seat for seat in parts[0] if all(seat in votes for votes in parts)]
    return {seat: across_parts([votes[seat] for votes in parts]) for seat in stayed}


def ruled(run: Run, lineup: Lineup, hearings: Sequence[Hearing], judge: Seat, ruling: Judgement) -> AskResult:
    """The judge's words, within moot's bounds and with moot's own count."""
    findings = ranked(finding for hearing in hearings for finding in hearing.findings)
    ruling = overruled(ruling, findings, [list(hearing.last_votes().values()) for hearing in hearings])
    choice = picked(ruling, run.spec.question)
    names = spellings([*(c for hearing in hearings for c in hearing.choices()), choice], run.spec.question)
    for hearing in hearings:
        hearing.recount(names, ruling.conformists)
    choice, votes = names[choice], final_votes(hearings)
    ballots = [Ballot(seat, lineup.roles[seat.role].weight, votes.get(seat)) for seat in lineup.seats]
    score, arithmetic = confidence(ballots, choice or ruling.verdict, ruling.evidence_rating)

    if any(seat.family == judge.family for seat in lineup.seats):
        run.note("The judge's lab also sat on the panel.")
    if len(hearings) > 1:
        run.note(
            f"The panel read the subject in {len(hearings)} separate parts. The judge read the debate on "
            "every part, but not the subject itself."
        )
    if ruling.verdict == "ANSWERED" and (serious := blockers(findings)):
        run.note(f"An answer is not an approval: see {', '.join(finding.id for finding in serious)}.")
    return AskResult(
        id=run.id,
        status="inconclusive" if ruling.verdict == "UNCERTAIN" else "complete",
        verdict=ruling.verdict,
        headline=" ".join(ruling.headline.split()) or choice or summary(findings),
        confidence=score,
        arithmetic=arithmetic,
        judge=judge.name,
        choice=choice or None,
        conditions=ruling.conditions if choice else (),
        strengths=ruling.strengths,
        issues=ruling.issues,
        fixes=ruling.fixes,
        dissent=ruling.dissent,
    )


def concluded(
    run: Run, lineup: Lineup, hearings: Sequence[Hearing], result: AskResult, halt: Halt | None, cap: int
) -> AskResult:
    """Add what is known with or without a ruling."""
    sources = [url for hearing in hearings if hearing.research for url in hearing.research.sources]
    if not lineup.researcher and any(seat.role == FACT_CHECKER for seat in lineup.seats):
        run.note("No seat can search the web, so no fact was checked against a source.")
    elif lineup.researcher and not sources and not halt:
        run.note("The web search gave no sources, so no fact was checked against one.")
    read = [file.path for hearing in hearings if hearing.rounds for file in hearing.part.files]
    result = replace(
        result,
        title=run.subject.title if run.subject.files else run.spec.question,
        question=run.spec.question,
        votes=count(final_votes(hearings).values()),
        findings=tuple(finding for hearing in hearings for finding in hearing.findings),
        sources=tuple(dict.fromkeys(sources)),
        coverage=Coverage(read=tuple(dict.fromkeys(read)), parts=len(hearings)),
    )
    history = {
        seat.name: [vote for hearing in hearings for vote in hearing.votes[seat]] for seat in lineup.seats
    }
    result = run.conclude(result, halt, history, turns=cap + 1 / len(lineup.seats))
    # What rests on a verdict is withheld with it.
    return result if result.verdict else replace(result, confidence=0.0, arithmetic=(), choice=None)
