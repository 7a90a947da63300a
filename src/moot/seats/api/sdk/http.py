"""The HTTP client under every SDK, which catches plain JSON where a stream was expected.

The SDKs read such a body as an empty stream, and lose an answer that was paid for. So it is kept, and
handed to the SDK again as the response to a plain request, which never leaves the process.
"""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from moot.seats.api.chat import is_stream
from moot.seats.api.sdk.mend import MendedEvents, mended

ENCODING = ("content-encoding", "content-length", "transfer-encoding")


@dataclass
class Exchange:
    """What happened on the wire during one attempt."""

    accepted: bool = False
    """The server said 200, so it may charge."""
    plain: httpx2.Response | None = None
    """Its response, if that was not a stream."""


exchange: ContextVar[Exchange] = ContextVar("exchange")


class Http(httpx2.AsyncClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        seen = exchange.get(None)
        if seen is None or request.method != "POST":
            return await super().send(request, **options)
        if seen.plain is not None:
            return seen.plain
        request.extensions["timeout"] = httpx2.Timeout(None).as_dict()  # The engine owns time-outs.
        response = await super().send(request, **options)
        seen.accepted = response.is_success
        if not response.is_success:
            return response
        headers = {name: value for name, value in response.headers.items() if name not in ENCODING}
        if not await is_stream(response):
            headers["content-type"] = "application/json"
            seen.plain = httpx2.Response(
                200, headers=headers, content=mended(response.content), request=request
            )
            return seen.plain
        if request.url.path.endswith("/messages"):
            return httpx2.Response(200, headers=headers, stream=MendedEvents(response), request=request)
        return response
