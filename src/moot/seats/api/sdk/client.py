"""One request through pydantic-ai's direct model API."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from typing import Any, cast

import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
    WebCitationSource,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.settings import ModelSettings

from moot.core.seat import Completion, Request, Tokens
from moot.seats.api import failures
from moot.seats.api.chat import STOPS
from moot.seats.api.dialect import Dialect
from moot.seats.api.failures import Cause, Fault
from moot.seats.api.sdk.http import Exchange, Http, exchange
from moot.seats.base import with_schema
from moot.seats.catalog import Endpoint

CAUSES: dict[type[Exception], Cause] = {
    errors.ModelQuotaExceededError: "quota",
    errors.ModelAuthenticationError: "key",
    errors.ModelContextWindowExceededError: "window",
    errors.ModelConnectionError: "connection",
    httpx2.TransportError: "connection",
}
FINAL = (errors.ModelRequestRejectedError, errors.UserError, errors.ContentFilterError)

warnings.simplefilter("ignore", errors.UnsupportedSettingWarning)  # Effort and caching are wishes, not needs.


class ModelClient:
    def __init__(self, to: Endpoint, options: Mapping[str, Any]) -> None:
        self.http: httpx2.AsyncClient = Http(**options)
        self._model = _model(to, self.http)

    async def ask(self, request: Request, dialect: Dialect, alive: Callable[[], None]) -> Completion:
        seen = Exchange()
        token = exchange.set(seen)
        try:
            response = await self._respond(request, dialect, seen, alive)
        except Exception as error:
            raise error if isinstance(error, Fault) else _fault(error, billed=seen.accepted) from None
        finally:
            exchange.reset(token)
        return _completion(response, streamed=seen.plain is None)

    async def _respond(
        self, request: Request, dialect: Dialect, seen: Exchange, alive: Callable[[], None]
    ) -> ModelResponse:
        model = self._model
        native = dialect.schema and model.profile.get("supports_json_schema_output", False)
        messages = _messages(request, native)
        options: dict[str, Any] = {
            "model_settings": _settings(model, request, dialect),
            "model_request_parameters": _parameters(request, native),
            "instrument": False,
        }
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
        if fault := failures.fault_in(seen.plain):
            raise fault
        return await model_request(model, messages, **options)


def _model(to: Endpoint, http: httpx2.AsyncClient) -> Model:
    """This imports one provider's SDK, and no other."""

    def provider(name: str) -> Provider[Any]:
        kind: Any = infer_provider_class(name)
        offered = {"api_key": to.key, "base_url": to.url, "http_client": http}
        taken = inspect.signature(kind).parameters
        made: Provider[Any] = kind(**{key: value for key, value in offered.items() if value and key in taken})
        return made

    model = infer_model(f"{to.provider}:{to.name}", provider)
    # pydantic-ai takes <think> tags out of a reply even where it quotes them, so give it tags that never occur.
    model.profile["thinking_tags"] = ("\0think", "\0/think")
    # The SDK imports this resource on first use, which would be on the event loop.
    if type(model).__name__ == "OpenAIResponsesModel":
        _ = cast(Any, model).client.responses
    return model


def _settings(model: Model, request: Request, dialect: Dialect) -> ModelSettings:
    settings: dict[str, Any] = {"max_tokens": dialect.room(request.max_tokens), "max_retries": 0}
    if dialect.effort:
        settings["thinking"] = request.effort
    if dialect.cache and model.profile.get("supports_cache"):
        settings["cache"] = request.cache
    if type(model).__name__ == "OpenAIResponsesModel":
        settings["openai_store"] = False  # Else OpenAI keeps the user's code for later retrieval.
        if settings.get("cache") is False:  # By default it writes the cache, and charges for that.
            settings["openai_prompt_cache_options"] = {"mode": "explicit"}
    elif type(model).__name__ == "OpenAIChatModel":
        from openai import omit

        body = settings["extra_body"] = {"max_tokens": omit, "max_completion_tokens": omit}
        body[dialect.limit_field] = settings["max_tokens"]
        if not dialect.stream_options:
            body["stream_options"] = omit
    return cast(ModelSettings, settings)


def _messages(request: Request, native: bool) -> list[ModelMessage]:
    system = request.system if native else with_schema(request)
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


def _fault(error: Exception, *, billed: bool) -> Fault:
    return Fault(
        getattr(error, "body", None) or getattr(error, "message", "") or str(error) or type(error).__name__,
        status=error.status_code if isinstance(error, errors.ModelHTTPError) else None,
        cause=next((cause for kind, cause in CAUSES.items() if isinstance(error, kind)), None),
        final=isinstance(error, FINAL) or not (billed or isinstance(error, errors.ModelAPIError)),
        billed=billed or getattr(error, "phase", None) == "read",
        retry_after=getattr(error, "retry_after", None),
    )


def _completion(response: ModelResponse, streamed: bool) -> Completion:
    details = response.provider_details or {}
    word = details.get(
        "finish_reason"
    )  # The server's own, since pydantic-ai says `stop` if a stream just ends.
    if response.finish_reason == "content_filter":
        raise failures.refused(details.get("refusal") or word)
    finished = response.finish_reason in STOPS or word in STOPS
    if not (finished if word else response.text and not streamed) or response.state == "suspended":
        raise failures.broke_off(word)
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
        text="".join(part.content for part in parts),
        model=response.model_name or "",
        cut=response.finish_reason == "length",
        tokens=tokens if tokens.input else None,
        sources=tuple(dict.fromkeys(s.url for s in cited if isinstance(s, WebCitationSource))),
    )
