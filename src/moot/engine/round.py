"""One round: the seats answer in parallel, and nothing is revealed until it closes."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from moot.core.seat import Seat
from moot.engine.caller import Sitting
from moot.engine.chair import Chair
from moot.engine.halt import Halt, Lost, combined
from moot.engine.run import Run

R = TypeVar("R")


async def side_by_side(work: Sequence[Awaitable[R]]) -> list[R]:
    """Every piece runs to its end before a halt is raised, so that no paid answer is dropped."""
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
    if errors:
        unexpected = next((error for error in errors if not isinstance(error, Halt)), None)
        raise unexpected or combined([error for error in errors if isinstance(error, Halt)])
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]


async def hold_round(
    run: Run,
    number: int,
    title: str,
    chairs: Sequence[Chair],
    turn: Callable[[Chair], Awaitable[R]],
    enough: Callable[[list[Seat]], bool],
    *,
    part: int = 1,
    reserves: Sequence[Chair] = (),
    enter: Callable[[int, dict[Seat, R]], Awaitable[None]] | None = None,
) -> dict[Chair, R]:
    """The answers of the seats that were not lost, in the order given. Halts unless they are `enough`.
    Each lost seat is replaced by the next of `reserves`. `enter` gets the answers even if the round
    fails, since what they found was paid for, but never while it waits for a file seat.

    The journal keeps who was lost from a round that closed, so a resumed run takes the same course.
    A round that did not close tries its failed calls again.
    """
    started, patience = time.monotonic(), run.settings.patience
    # Whoever holds a file seat expects its own turns, and not to be called in for a lost model.
    bench = [
        chair for chair in reserves if chair.seat.transport != "file" or chairs[0].seat.transport == "file"
    ]
    sitting = Sitting(number, part, patience if bench else None)
    sitting.retries += len(run.store.entries(run.id, f"failed/{sitting.key}/", dict))
    key = f"closed/{sitting.key}/{title}"
    lost = run.store.recall(run.id, key, dict[str, str]) or {}
    answers: dict[Chair, R] = {}
    run.emit("round", f"round {number}: {title}" + f" (part {part})" * (part > 1), round=number)

    async def take(chair: Chair) -> None:
        seat, chair.sitting = chair.seat, sitting
        run.seats.setdefault(seat.name, seat)
        try:
            if seat.name in lost:
                raise Lost(lost[seat.name])
            run.emit("asked", "thinking", seat=seat, round=number)
            answers[chair] = await turn(chair)
        except Lost as error:
            lost[seat.name] = run.lost[seat.name] = str(error)
            run.emit("lost", str(error), seat=seat, round=number)
            if bench:
                sitting.patience = patience if len(bench) > 1 else None
                await take(bench.pop(0))
        except Halt as halt:
            if halt.waiting:
                run.emit("waiting", "waiting for its reply file", seat=seat, round=number)
            raise
        else:
            elapsed = time.monotonic() - started
            run.emit("answered", f"answered in {elapsed:.1f} s", seat=seat, round=number)
            if sitting.patience is None and enough([done.seat for done in answers]):
                sitting.patience = max(patience, 2 * elapsed)

    halt = None
    try:
        await side_by_side([take(chair) for chair in chairs])
    except Halt as stopped:
        if stopped.waiting:
            raise
        halt = stopped
    heard = {chair: answers[chair] for chair in (*chairs, *reserves) if chair in answers}
    if enter and heard:
        await enter(number, {chair.seat: answer for chair, answer in heard.items()})
    if halt:
        raise halt
    if not enough([chair.seat for chair in heard]):
        run.store.record(run.id, f"failed/{sitting.key}/{sitting.retries}", lost)
        causes = "; ".join(f"{name}: {cause.rstrip('.')}" for name, cause in lost.items())
        raise Halt(
            f"No quorum in round {number} ({causes}). Mend that, then run `moot resume {run.id}`.",
            code="quorum",
        )
    run.store.record(run.id, key, lost)
    return heard
