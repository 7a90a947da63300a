"""One request to a chat completions endpoint.

Gateways and self-hosted servers speak this, and a model's name says little about them, so an SDK would add nothing
but the seconds that it takes to import. moot asks for everything, and `dialect` learns what to leave out.
"""

import re
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2
import msgspec
from msgspec import Struct

from moot.core.seat import Completion, Request, Tokens
from moot.seats.api import failures
from moot.seats.api.dialect import Dialect
from moot.seats.api.failures import Fault
from moot.seats.base import with_schema
from moot.seats.catalog import Endpoint

OTHER_STOPS = ("eos", "eos_token", "end_turn", "stop_sequence")
"""What some servers say for `stop`."""
STOPS = ("stop", "length", *OTHER_STOPS)
CACHED = {"cache_control": {"type": "ephemeral"}}
OWN_HOSTS = ("anthropic", "openai", "google", "xai")
"""OpenRouter sends these labs' models to hosts that honour a schema. Other hosts may ignore it without a word."""
CLOSED = re.compile(r"(^|/|\.)(claude|gemini|grok|gpt-(?!oss))")
CONTROL_TOKEN = r"\||\uff5c|(?:start|end)_of_turn>|/?(?:INST|SYSTEM_PROMPT|TOOL_\w+)\]"
JOINER = "\N{ZERO WIDTH JOINER}"


class Part(Struct):
    text: str = ""


class Citation(Struct):
    url: str


class Annotation(Struct):
    url_citation: Citation | None = None


class Said(Struct):
    content: str | list[Part] | None = None
    refusal: str | None = None
    annotations: list[Annotation] | None = None

    @property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else "".join(p.text for p in self.content or ())


class Choice(Struct):
    delta: Said | None = None
    message: Said | None = None
    finish_reason: str | None = None


class Cached(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: Cached | None = None


class Chunk(Struct):
    """An event of a stream, or a whole reply. Servers leave out whatever they like."""

    model: str | None = None
    choices: list[Choice] | None = None
    usage: Usage | None = None
    error: Any = None


async def ask(
    http: httpx2.AsyncClient,
    to: Endpoint,
    family: str,
    request: Request,
    dialect: Dialect,
    alive: Callable[[], None],
) -> Completion:
    headers = {"authorization": f"Bearer {to.key}"} if to.key else {}
    url = f"{to.url.rstrip('/')}/chat/completions"
    chunks, accepted = [], False
    try:
        async with http.stream(
            "POST", url, json=_body(to, family, request, dialect), headers=headers
        ) as response:
            accepted = response.is_success
            if streamed := accepted and await is_stream(response):
                alive()
                async for chunk in _events(response):
                    alive()
                    chunks.append(chunk)
            else:
                await response.aread()
                if fault := failures.fault_in(response):
                    raise fault
                chunks.append(msgspec.json.decode(response.content, type=Chunk))
    except httpx2.RequestError as error:
        billed = accepted or isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError)
        raise Fault(str(error) or type(error).__name__, cause="connection", billed=billed) from None
    except httpx2.InvalidURL:
        raise Fault(f"{to.url_variable} is not a URL", final=True) from None
    except msgspec.DecodeError as error:
        raise Fault(f"the reply is not a chat completion: {error}", billed=True) from None
    return _completion(chunks, streamed)


def _body(to: Endpoint, family: str, request: Request, dialect: Dialect) -> dict[str, Any]:
    routed = to.provider == "openrouter"
    enforced = dialect.schema and (not routed or family in OWN_HOSTS)
    system = request.system if enforced else with_schema(request)
    turns = [("system", system)] * bool(system) + [(m.role, m.text) for m in request.messages]
    messages: list[dict[str, Any]] = [{"role": role, "content": _defused(text, to)} for role, text in turns]
    body = {"model": to.name, "messages": messages, dialect.limit_field: dialect.room(request.max_tokens)}
    if dialect.stream:
        body["stream"] = True
    if dialect.stream and dialect.stream_options:
        body["stream_options"] = {"include_usage": True}
    if request.schema and enforced:
        schema = _nullable(request.schema) if routed and family == "google" else request.schema
        reply = {"name": "reply", "schema": schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": reply}
    if dialect.effort:
        body |= {"reasoning": {"effort": request.effort}} if routed else {"reasoning_effort": request.effort}
    if request.search and routed:
        body["tools"] = [{"type": "openrouter:web_search"}]
    if request.cache and dialect.cache and family == "anthropic":  # Claude caches only when asked to.
        if routed:
            messages[-1]["content"] = [{"type": "text", "text": messages[-1]["content"], **CACHED}]
        else:
            body |= CACHED
    return body


def _nullable(schema: Any) -> Any:
    """OpenRouter's bridge to Gemini takes `nullable`, and not a union with null."""
    match schema:
        case {"anyOf": [kind, {"type": "null"}]}:
            return _nullable(kind) | {"nullable": True}
        case dict():
            return {key: _nullable(value) for key, value in schema.items()}
    return schema


def _defused(text: str, to: Endpoint) -> str:
    """An open model's host may read `<|im_end|>` in the subject as the end of a turn, and let it open another."""
    return text if CLOSED.search(to.name) else re.sub(rf"(?<=[<\[])(?={CONTROL_TOKEN})", JOINER, text)


async def is_stream(response: httpx2.Response) -> bool:
    """Some servers answer a request for a stream with plain JSON, and some mislabel a stream."""
    if "event-stream" in response.headers.get("content-type", ""):
        return True
    return (await response.aread()).lstrip().startswith((b"data:", b"event:", b":"))


async def _events(response: httpx2.Response) -> AsyncIterator[Chunk]:
    response.headers["content-type"] = "text/event-stream"
    async for event in httpx2.EventSource(response):
        if event.data.strip() == "[DONE]":
            return  # A proxy may hold the connection open.
        if event.data.strip():
            chunk = msgspec.json.decode(event.data, type=Chunk)
            if chunk.error:
                raise Fault(chunk.error, billed=True)
            yield chunk


def _completion(chunks: list[Chunk], streamed: bool) -> Completion:
    choices = [chunk.choices[0] for chunk in chunks if chunk.choices]
    said = [choice.delta or choice.message or Said() for choice in choices]
    text, refusal = "".join(s.text for s in said), "".join(s.refusal or "" for s in said)
    ending = next((choice.finish_reason for choice in reversed(choices) if choice.finish_reason), None)
    if refusal or ending == "content_filter":
        raise failures.refused(refusal or ending)
    if not (ending in STOPS if ending else text and not streamed):
        raise failures.broke_off(ending)
    cited = (note.url_citation.url for s in said for note in s.annotations or () if note.url_citation)
    return Completion(
        text=re.sub(rf"(?<=[<\[]){JOINER}(?={CONTROL_TOKEN})", "", text),
        model=next((chunk.model for chunk in chunks if chunk.model), ""),
        cut=ending == "length",
        tokens=_tokens(next((chunk.usage for chunk in reversed(chunks) if chunk.usage), Usage())),
        sources=tuple(dict.fromkeys(cited)),
    )


def _tokens(usage: Usage) -> Tokens | None:
    if not usage.prompt_tokens:
        return None
    cached = usage.prompt_tokens_details or Cached()
    return Tokens(
        input=usage.prompt_tokens,
        cached=cached.cached_tokens or 0,
        cache_written=cached.cache_write_tokens or 0,
        # Some count reasoning in the total alone, and charge for it.
        output=max(usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens),
    )
