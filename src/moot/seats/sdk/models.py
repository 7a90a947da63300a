"""The pydantic-ai model for an endpoint. Each branch imports one provider's SDK, and no other."""

import inspect
from typing import Any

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

    return infer_model(f"{to.provider}:{to.name}", provider)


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
    return OpenAIChatModel(to.name, provider=provider)
