"""What a transport is, and how it fails."""

import json
from collections.abc import Callable
from typing import Protocol

from moot.core.seat import Completion, Request, Waiting


class Transport(Protocol):
    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        """Make one attempt. The engine owns retries, time-outs and the budget, and cancels to stop it.

        Call `alive` at each sign of life. A transport that cannot stream calls it once, as it starts.
        """

    async def close(self) -> None: ...


def with_schema(request: Request) -> str:
    """The system prompt for a model that is not shown the schema in any other way."""
    rule = "Reply with one JSON object and nothing else. It must fit this JSON schema:"
    return f"{request.system}\n\n{rule}\n{json.dumps(request.schema)}" if request.schema else request.system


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
