"""The debate's rules: assigned sides argue, a scribe quotes them, and the decision stays with the user."""

import re

from msgspec.structs import replace

from moot import prompts
from moot.core.debate import WORDS, Framing, Record, is_soft
from moot.core.result import DebateResult
from moot.core.seat import Seat
from moot.core.tally import labs
from moot.engine.chair import Chair
from moot.engine.halt import Halt
from moot.engine.round import hold_round
from moot.engine.run import Run
from moot.protocols.floor import ONE_LAB, Floor
from moot.protocols.minutes import conclude
from moot.protocols.scribe import synthesise
from moot.protocols.sides import again, clerks, debaters

ROUNDS = 3
NO_CLAIM = re.compile(
    r"[?\uff1f]|\b(?:vs|versus)\b|^(?:should|shall|which|whether|what|how|is|are)\b|^\S+$", re.I
)


async def debate(run: Run) -> DebateResult:
    floor, rounds = Floor(run, debaters(run.spec)), run.settings.rounds or ROUNDS
    record: Record | None = None
    halt: Halt | None = None
    try:
        admit(run, floor.seats)
        if NO_CLAIM.search(floor.proposition) and not run.settings.as_given:
            floor.proposition = await frame(run, floor.seats)
        # Position papers, blind. Then critiques and rebuttals by turns, more specific each time.
        while floor.completed < rounds:
            await argue(floor)
        record = await synthesise(floor)
    except Halt as stopped:
        halt = stopped
    return await conclude(floor, record, halt, rounds)


def admit(run: Run, seats: list[Seat]) -> None:
    """What stops a debate before any call: one lab, a subject that does not fit, or too small a budget."""
    if labs(seats) < 2 and not run.settings.single_lab:
        raise Halt(
            f"Every seat is from {seats[0].family}: add another lab's key or --seat. {ONE_LAB}",
            code="one_lab",
        )
    size, room = run.subject.size + len(run.spec.question), run.part_size(seats)
    if size > room:
        raise Halt(
            f"The subject is too large to debate: {size:,} characters, where these seats can hold {room:,}. "
            "Nothing was sent. Give fewer files, or a summary.",
            code="too_large",
        )
    run.afford(seats, size)


async def frame(run: Run, seats: list[Seat]) -> str:
    """A question or a topic, made into a claim that can be opposed. Failing that, the words as given."""
    asked, clerk = run.spec.question, clerks(run.spec, seats, ())[0]
    seat = replace(clerk, name=f"{clerk.model}#framer", role="framer")
    system = prompts.render("debate/framer", premortem=run.settings.premortem)
    chair = Chair(run, seat, system=system, opening=run.opening(run.subject), label="framer", cache=False)

    async def turn(chair: Chair) -> Framing:
        chair.sitting.patience = run.settings.patience  # The debate can do without this call.
        return await chair.ask(prompts.fence(asked, "question"), Framing)

    try:
        framings = await hold_round(run, 0, "framing", [chair], turn, lambda _: True)
    except Halt:
        if run.settings.dry_run:  # Go on, to show the first round's prompts too.
            return asked
        raise
    if not (framed := " ".join(framings.get(chair, Framing("")).proposition.split())):
        run.note("The proposition could not be framed, so it was debated as given.")
    return framed or asked


async def argue(floor: Floor) -> None:
    """One round. A lost seat drops out, and the others go on while two labs remain."""
    run, number = floor.run, floor.completed + 1
    await floor.hear(floor.present)

    # Only a single-lab debate gets here with one seat. Its model takes over a side that fell vacant.
    if len(floor.present) == 1:
        [survivor] = floor.present
        floor.seats.append(again(survivor, "con" if survivor.role == "pro" else "pro", run.seats.values()))
        await floor.hear(floor.seats[-1:], "a vacant side")

    soft = [turn for turn in floor.latest if is_soft(turn, floor.latest)]
    await floor.send_back(soft, "forced opposition")
    await floor.send_back([turn for turn in floor.latest if not turn.fits], "word count")

    papers = [turn for turn in floor.turns if turn.round == number]
    for turn in papers:
        paper, (least, most) = f"The {turn.side} {turn.kind} of round {number}", WORDS[turn.kind]
        if any(first.seat == turn.seat for first in soft):
            outcome = "stayed so despite" if is_soft(turn, papers) else "was rewritten under"
            run.note(f"{paper} was too agreeable, and {outcome} forced opposition.")
        if not turn.fits:
            run.note(f"{paper} was kept at {turn.words} words, outside {least}-{most}, after one retry.")
    floor.completed = number
