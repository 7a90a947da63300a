"""The HTTP client under every SDK, which catches plain JSON where a stream was expected.

The SDKs read such a body as an empty stream, and lose an answer that was paid for. So it is kept, and
handed to the SDK again as the response to a plain request, which never leaves the process.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2


@dataclass
class Exchange:
    """What happened on the wire during one attempt."""

    accepted: bool = False
    """The server said 200, so it may charge."""
    plain: httpx2.Response | None = None
    """Its response, if that was not a stream."""


exchange: ContextVar[Exchange] = ContextVar("exchange")


class Http(httpx2.AsyncClient):
    def __init__(self) -> None:
        super().__init__(timeout=None, limits=httpx2.Limits(max_connections=None))

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        seen = exchange.get(None)
        if seen is None or request.method != "POST":
            return await super().send(request, **options)
        if seen.plain is not None:
            return seen.plain
        request.extensions["timeout"] = httpx2.Timeout(None).as_dict()  # The engine owns time-outs.
        response = await super().send(request, **options)
        seen.accepted = response.is_success
        if response.is_success and "event-stream" not in response.headers.get("content-type", ""):
            body = await response.aread()
            if not body.lstrip().startswith((b"data:", b"event:", b":")):
                seen.plain = response
        return response
