"""Seats behind a provider's API. This module is light: the SDKs load when a seat is first asked."""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from moot.core.seat import Completion, Request, Seat
from moot.seats.base import SeatError
from moot.seats.catalog import endpoint

if TYPE_CHECKING:
    from moot.seats.sdk.client import Client

_loading = threading.Lock()
_providers: dict[str, threading.Lock] = {}
_loaded: set[str] = set()


class ApiTransport:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._client: Client | None = None
        self._first_call = asyncio.Lock()

    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        async with self._first_call:
            if self._client is None:
                self._client = await asyncio.to_thread(_load, self._seat)
        return await self._client.complete(request, alive)

    async def close(self) -> None:
        if self._client is not None:
            client, self._client = self._client, None
            await client.close()


def warm(seats: Sequence[Seat]) -> None:
    """Import what these seats need, now. A seat that cannot load says so when it is asked."""
    for seat in seats:
        if seat.transport == "api" and threading.main_thread().is_alive():  # Else the exit is waiting.
            with suppress(SeatError):
                _load(seat)


def _load(seat: Seat) -> "Client":
    """SDKs load one at a time, since threads that import the same tangled packages can see them half made.
    A seat whose own SDK is in does not wait for the others."""
    provider = endpoint(seat.model).provider
    with _providers.setdefault(provider, threading.Lock()):
        if provider in _loaded:
            return _client(seat)
        with _loading, _collector_off():
            client = _client(seat)
        _loaded.add(provider)
        return client


def _client(seat: Seat) -> "Client":
    os.environ["PYDANTIC_AI_NO_BANNER"] = os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"
    from moot.seats.sdk.client import Client

    return Client(seat)


@contextmanager
def _collector_off() -> Iterator[None]:
    """Imports make many objects and no garbage, so looking for it is wasted time, now and later."""
    was_on, modules = gc.isenabled(), len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        if was_on:
            gc.enable()
