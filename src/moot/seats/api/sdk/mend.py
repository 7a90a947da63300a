"""Fill in what lax servers leave out. pydantic-ai insists on it, and would throw a paid answer away."""

import json
from collections.abc import AsyncIterator

import httpx2

from moot.seats.api.chat import OTHER_STOPS


def mended(data: bytes) -> bytes:
    """A plain body, or one event of an Anthropic stream."""
    try:
        body = json.loads(data)
    except ValueError:
        return data
    match body:
        case {"message": dict(message)} | ({"type": "message" | "message_delta"} as message):
            message["usage"] = message.get("usage") or {"input_tokens": 0, "output_tokens": 0}
        case {"choices": [{"message": dict(message)} as choice]}:
            body |= {
                "id": body.get("id") or "",
                "model": body.get("model") or "",
                "object": "chat.completion",
            }
            choice["index"], message["role"] = 0, "assistant"
            if choice.get("finish_reason") in OTHER_STOPS:
                choice["finish_reason"] = "stop"
            usage = body.pop("usage", None)
            if isinstance(usage, dict) and {"prompt_tokens", "completion_tokens"} <= usage.keys():
                body["usage"] = {"total_tokens": 0} | usage
    return json.dumps(body).encode()


class MendedEvents(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        rest = b""
        async for data in self._response.aiter_bytes():
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                yield (b"data: " + mended(line[5:]) if line.startswith(b"data:") else line) + b"\n"
        yield rest

    async def aclose(self) -> None:
        await self._response.aclose()
