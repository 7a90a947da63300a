"""How a turn or a run ends without an answer."""

from collections.abc import Sequence

from moot.core.result import Stop
from moot.core.seat import Waiting


class Lost(Exception):
    """One seat cannot go on. The others may."""


class Halt(Exception):
    """The run stops short of a verdict: waiting if file seats have prompts, and otherwise inconclusive."""

    def __init__(self, reason: str, waiting: Sequence[Waiting] = (), *, code: Stop | None = None) -> None:
        super().__init__(reason)
        self.waiting = tuple(waiting)
        self.code: Stop | None = "file_seats" if waiting else code


def combined(halts: Sequence[Halt]) -> Halt:
    """One halt for several. A failure wins over a wait, since answering the prompts could not mend it."""
    failed = next((halt for halt in halts if not halt.waiting), None)
    return failed or Halt(str(halts[0]), [turn for halt in halts for turn in halt.waiting])
