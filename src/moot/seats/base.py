"""What a transport is, and how it fails."""

from collections.abc import Callable
from typing import Protocol

from moot.core.seat import Completion, Request, Waiting


class Transport(Protocol):
    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        """Make one attempt. The engine owns retries, time-outs and the budget, and cancels to stop it.

        Call `alive` at each sign of life. A transport that cannot stream calls it once, as it starts.
        """

    async def close(self) -> None: ...


class SeatError(Exception):
    """An attempt failed. The message is one line, and names the fix if there is one."""

    def __init__(
        self, message: str, *, transient: bool = False, retry_after: float | None = None, billed: bool = False
    ) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after
        self.billed = billed
        """The provider may have charged for it, as when a stream breaks off."""


class AwaitingReply(Exception):
    """File seats have prompts to answer."""

    def __init__(self, *waiting: Waiting) -> None:
        self.waiting = waiting
