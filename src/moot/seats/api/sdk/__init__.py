"""The APIs that pydantic-ai serves. It takes seconds to import, so only `load` does that."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

import httpx2

from moot.core.seat import Completion, Request
from moot.seats.api.dialect import Dialect
from moot.seats.catalog import Endpoint

_loading = threading.Lock()
_providers: dict[str, threading.Lock] = {}
_loaded: set[str] = set()


class Client(Protocol):
    http: httpx2.AsyncClient

    async def ask(self, request: Request, dialect: Dialect, alive: Callable[[], None]) -> Completion: ...


def load(to: Endpoint, options: Mapping[str, Any]) -> Client:
    """SDKs load one at a time, since threads that import the same tangled packages can see them half made.
    A seat whose own SDK is in does not wait for the others. `options` are for the HTTP client."""
    with _providers.setdefault(to.provider, threading.Lock()):
        if to.provider in _loaded:
            return _client(to, options)
        with _loading, _collector_off():
            client = _client(to, options)
        _loaded.add(to.provider)
        return client


def _client(to: Endpoint, options: Mapping[str, Any]) -> Client:
    os.environ["PYDANTIC_AI_NO_BANNER"] = os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"
    from moot.seats.api.sdk.client import ModelClient

    return ModelClient(to, options)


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
