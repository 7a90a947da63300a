"""Agent-CLI seats: a subscription that the user already pays for, with everything but the model switched off."""

import shutil
from collections.abc import Callable

from moot.core.seat import Completion, Request, Seat
from moot.seats.base import SeatError
from moot.seats.cli import claude, codex, gemini
from moot.seats.cli.process import scratch

AGENTS = {"claude": claude.ask, "codex": codex.ask, "gemini": gemini.ask}


def installed() -> list[str]:
    """The seats whose programs are on PATH. None of them is run."""
    return [f"cli:{name}" for name in AGENTS if shutil.which(name)]


class CliTransport:
    """For `cli:NAME` or `cli:NAME/MODEL`. Each call is a fresh process that is told the whole conversation."""

    def __init__(self, seat: Seat) -> None:
        self._name, _, self._model = seat.model.removeprefix("cli:").partition("/")

    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        if not (path := shutil.which(self._name)):
            raise SeatError(f"`{self._name}` is not on PATH: install it and sign in, or choose another seat")
        alive()
        try:
            with scratch(self._name, path) as program:
                return await AGENTS[self._name](
                    program, request, [f"--model={self._model}"] if self._model else []
                )
        except OSError as error:
            raise SeatError(f"`{self._name}` could not be run: {error}") from error

    async def close(self) -> None:
        pass
