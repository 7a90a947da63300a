"""The pydantic-ai model for an endpoint. Each branch imports one provider's SDK, and no other."""

import inspect
from typing import Any, cast

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider_class

from moot.seats.catalog import Endpoint


def build(to: Endpoint, http: httpx2.AsyncClient) -> Model:
    if not to.provider or (to.url and to.provider not in ("anthropic", "openai", "google", "openrouter")):
        return chat(to, http)

    def provider(name: str) -> Provider[Any]:
        kind: Any = infer_provider_class(name)
        offered = {"api_key": to.key, "base_url": to.url, "http_client": http}
        taken = inspect.signature(kind).parameters
        made: Provider[Any] = kind(**{key: value for key, value in offered.items() if value and key in taken})
        return made

    return _readied(infer_model(f"{to.provider}:{to.name}", provider))


def chat(to: Endpoint, http: httpx2.AsyncClient) -> Model:
    """Plain chat completions. A name says little about the server, so ask for everything and learn."""
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    profile = OpenAIModelProfile(
        supports_json_schema_output=True,
        supports_thinking=True,
        openai_chat_supports_max_completion_tokens=False,
        openai_chat_streaming_repeats_usage_totals=True,
    )
    provider = OpenAICompatibleProvider(
        "openai", base_url=to.url, api_key=to.key, http_client=http, profile=lambda _: profile
    )
    return _readied(OpenAIChatModel(to.name, provider=provider))


def _readied(model: Model) -> Model:
    # pydantic-ai takes <think> tags out of a reply even where it quotes them, so give it tags that never occur.
    model.profile["thinking_tags"] = ("\0think", "\0/think")
    # The SDK imports this resource on first use, which would be on the event loop.
    if type(model).__name__ == "OpenAIResponsesModel":
        _ = cast(Any, model).client.responses
    return model
