"""Seats behind a provider's API. Chat completions are posted directly, and pydantic-ai serves every other API."""

import asyncio
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx2
from msgspec.structs import replace

from moot.core.seat import Completion, Request, Seat
from moot.seats.api import chat, failures, ollama, sdk
from moot.seats.api.dialect import Dialect, simpler
from moot.seats.api.failures import Fault
from moot.seats.base import SeatError
from moot.seats.catalog import endpoint

OPENING_THOUGHTS = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>\s*|\Z)", re.DOTALL)
UNLIMITED = {"timeout": None, "limits": httpx2.Limits(max_connections=None)}
"""The engine owns time-outs and concurrency."""


@cache
def _certificates() -> SSLContext:
    """Loading them is most of what a client costs to make."""
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise SeatError(f"Cannot load the certificates: {error}. Check SSL_CERT_FILE.") from None


class ApiTransport:
    """A seat's connections, and what has been learned about its endpoint."""

    def __init__(self, seat: Seat) -> None:
        self._seat, self._to = seat, endpoint(seat.model)
        self._dialect = Dialect(chat=self._to.chat)
        self._http: httpx2.AsyncClient | None = None
        self._sdk: sdk.Client | None = None
        self._opening = asyncio.Lock()

    def open(self) -> httpx2.AsyncClient:
        """Load what the seat needs, which can take seconds. It contacts nobody."""
        if self._http is None:
            options: dict[str, Any] = {"verify": _certificates(), **UNLIMITED}
            try:
                self._sdk = None if self._to.chat else sdk.load(self._to, options)
                self._http = self._sdk.http if self._sdk else httpx2.AsyncClient(**options)
            except Exception as error:
                raise failures.explain(Fault(str(error), final=True), self._to) from None
        return self._http

    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        async with self._opening:
            http = self._http or await asyncio.to_thread(self.open)
        dialect = self._dialect
        while True:
            if not dialect.stream:
                alive()
            try:
                if self._sdk and not dialect.chat:
                    done = await self._sdk.ask(request, dialect, alive)
                else:
                    done = await chat.ask(http, self._to, self._seat.family, request, dialect, alive)
                break
            except Fault as fault:
                if (retry := simpler(dialect, fault, request, self._to)) is None:
                    raise failures.explain(fault, self._to) from None
                dialect = retry
        self._dialect = dialect  # Only now is it known to work.
        if self._to.provider == "ollama":
            await ollama.refuse_cut_prompt(http, self._to, request, done.tokens)
        return replace(done, text=OPENING_THOUGHTS.sub("", done.text), model=done.model or self._to.name)

    async def close(self) -> None:
        if self._http is not None:
            http, self._http = self._http, None
            await http.aclose()


def warm(seats: Sequence[Seat]) -> None:
    """Import what these seats need, now. A seat that cannot load says so when it is asked."""
    for seat in seats:
        if seat.transport == "api" and threading.main_thread().is_alive():  # Else the exit is waiting.
            with suppress(SeatError):
                ApiTransport(seat).open()
