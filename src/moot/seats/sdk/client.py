"""One attempt at one request, through pydantic-ai's direct model API."""

import json
import re
import warnings
from collections.abc import Callable
from typing import Any, cast

from msgspec.structs import replace
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import UnsupportedSettingWarning
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
    WebCitationSource,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from moot.core.seat import Completion, Request, Seat, Tokens
from moot.seats.base import SeatError
from moot.seats.catalog import endpoint, hosted_at
from moot.seats.sdk import failures, models, ollama
from moot.seats.sdk.dialect import Dialect, adapt
from moot.seats.sdk.http import Exchange, Http, exchange
from moot.seats.sdk.mend import OTHER_STOPS

SCHEMA_IN_PROMPT = "\n\nReply with one JSON object and nothing else. It must fit this JSON schema:\n"
OPENING_THOUGHTS = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>\s*|\Z)", re.DOTALL)

warnings.simplefilter("ignore", UnsupportedSettingWarning)  # Effort and caching are wishes, not needs.


class Client:
    """A seat's model, and what has been learned about its endpoint. Making one opens no connection."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._to = endpoint(seat.model)
        try:
            self._http = Http()
            self._model = models.build(self._to, self._http)
        except Exception as error:
            raise failures.explain(error, self._to) from None
        self._dialect = Dialect(schema=self._model.profile.get("supports_json_schema_output", False))

    async def close(self) -> None:
        await self._http.aclose()

    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        dialect = self._dialect
        while True:
            seen = Exchange()
            token = exchange.set(seen)
            try:
                response = await self._ask(request, dialect, seen, alive)
                break
            except Exception as error:
                simpler = None if seen.accepted else self._simpler(dialect, error, request)
                if simpler is None:
                    raise failures.explain(error, self._to, billed=seen.accepted) from None
                dialect = simpler
            finally:
                exchange.reset(token)
        self._dialect = dialect  # Only now is it known to work.
        completion = self._completion(response, streamed=seen.plain is None)
        if self._to.provider == "ollama":
            size = sum(len(text.encode()) for text in (request.system, *(m.text for m in request.messages)))
            await ollama.refuse_cut_prompt(self._http, self._to, size, completion.tokens)
        return completion

    async def _ask(
        self, request: Request, dialect: Dialect, seen: Exchange, alive: Callable[[], None]
    ) -> ModelResponse:
        model = self._model if dialect.responses else models.chat(self._to, self._http)
        native = dialect.schema and not request.search  # Citations come only with text output.
        messages = _messages(request, native)
        options: dict[str, Any] = {
            "model_settings": self._settings(model, request, dialect),
            "model_request_parameters": _parameters(request, native),
            "instrument": False,
        }
        if not dialect.stream:
            alive()
        try:
            if dialect.stream:
                async with model_request_stream(model, messages, **options) as stream:
                    alive()
                    async for _ in stream:
                        alive()
                response = stream.get()
            else:
                response = await model_request(model, messages, **options)
        except Exception:
            if seen.plain is None:
                raise
        if seen.plain is None:
            return response
        alive()
        if error := failures.error_in(seen.plain, self._to):
            seen.accepted = False
            raise error
        return await model_request(model, messages, **options)

    def _settings(self, model: Model, request: Request, dialect: Dialect) -> ModelSettings:
        limit = dialect.room(request.max_tokens)
        settings: dict[str, Any] = {"max_tokens": limit, "max_retries": 0}
        if dialect.effort:
            settings["thinking"] = request.effort
        if dialect.cache and model.profile.get("supports_cache"):
            settings["cache"] = request.cache
        if type(model).__name__ == "OpenAIResponsesModel":
            settings["openai_store"] = False  # Else OpenAI keeps the user's code for later retrieval.
            if settings.get("cache") is False:  # By default it writes the cache, and charges for that.
                settings["openai_prompt_cache_options"] = {"mode": "explicit"}
        elif type(model).__name__ in ("OpenAIChatModel", "OpenRouterModel"):
            from openai import omit

            body = settings["extra_body"] = {"max_tokens": omit, "max_completion_tokens": omit}
            body[dialect.limit_field] = limit
            if not dialect.stream_options:
                body["stream_options"] = omit
            if request.cache and dialect.cache and not self._to.provider and self._seat.family == "anthropic":
                body["cache_control"] = {"type": "ephemeral"}  # Claude caches only when asked to.
        return cast(ModelSettings, settings)

    def _simpler(self, dialect: Dialect, error: Exception, request: Request) -> Dialect | None:
        status = failures.status_of(error)
        if not failures.is_rejection(error):
            return None
        gateway = self._to.url and not hosted_at(self._to.url, "openai.com")
        if status == 404 and self._to.provider == "openai" and gateway and dialect.responses:
            return replace(dialect, responses=False)
        complaint = failures.complaint(error).replace(self._to.name, "")
        simpler = adapt(dialect, complaint, dialect.room(request.max_tokens))
        unexplained = simpler is None and status in (400, 422) and not self._to.provider
        if unexplained and request.schema and dialect.schema:
            return replace(dialect, schema=False)  # The likeliest cause.
        return simpler

    def _completion(self, response: ModelResponse, streamed: bool) -> Completion:
        self._refuse_unfinished(response, streamed)
        parts = [part for part in response.parts if isinstance(part, TextPart)]
        cited = (source for part in parts for citation in part.citations or () for source in citation.sources)
        usage = response.usage
        tokens = Tokens(
            input=usage.input_tokens,
            cached=usage.cache_read_tokens,
            cache_written=usage.cache_write_tokens,
            output=usage.output_tokens,
        )
        return Completion(
            text=OPENING_THOUGHTS.sub("", "".join(part.content for part in parts)),
            model=response.model_name or self._to.name,
            cut=response.finish_reason == "length",
            tokens=tokens if tokens.input else None,
            sources=tuple(dict.fromkeys(s.url for s in cited if isinstance(s, WebCitationSource))),
        )

    def _refuse_unfinished(self, response: ModelResponse, streamed: bool) -> None:
        details = response.provider_details or {}
        # The server's own word, since pydantic-ai says `stop` if a stream just ends.
        word = details.get("finish_reason")
        if response.finish_reason == "content_filter":
            said = f"the model refused, or a content filter stopped it: {details.get('refusal') or word}"
            raise SeatError(failures.one_line(said, self._to), billed=True)
        finished = response.finish_reason in ("stop", "length") or word in OTHER_STOPS
        if not (finished if word else response.text and not streamed) or response.state == "suspended":
            said = f"the answer broke off: {word or 'no finish reason'}"
            raise SeatError(failures.one_line(said, self._to), transient=True, billed=True)


def _messages(request: Request, native: bool) -> list[ModelMessage]:
    system = request.system
    if request.schema and not native:
        system += SCHEMA_IN_PROMPT + json.dumps(request.schema)
    first, *rest = request.messages
    opening = [SystemPromptPart(system)] if system else []
    return [
        ModelRequest([*opening, UserPromptPart(first.text)]),
        *(
            ModelRequest([UserPromptPart(m.text)]) if m.role == "user" else ModelResponse([TextPart(m.text)])
            for m in rest
        ),
    ]


def _parameters(request: Request, native: bool) -> ModelRequestParameters:
    if request.schema and native:
        reply = OutputObjectDefinition(request.schema, name="reply", strict=True)
        return ModelRequestParameters(output_mode="native", output_object=reply)
    return ModelRequestParameters(native_tools=[WebSearchTool()] if request.search else [])
