"""What models.toml knows, and where a model's name leads."""

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from moot.core.seat import Tier

NOT_APIS = ("cli", "file", "local")


class Lab(Struct, frozen=True, forbid_unknown_fields=True):
    names: str
    aliases: tuple[str, ...] = ()
    provider: str = ""
    direct: dict[Tier, str] = {}
    routed: dict[Tier, str] = {}


class Provider(Struct, frozen=True, forbid_unknown_fields=True):
    keys: tuple[str, ...] = ()
    url: str = ""
    base_url: str = ""
    search: bool = False


class Size(Struct, frozen=True, forbid_unknown_fields=True):
    names: str
    window: int
    max_tokens: int


class Catalog(Struct, frozen=True, forbid_unknown_fields=True):
    labs: dict[str, Lab]
    providers: dict[str, Provider]
    sizes: tuple[Size, ...]


class Endpoint(Struct, frozen=True, kw_only=True):
    """Where the environment sends an API model."""

    provider: str
    """A prefix, or empty for any OpenAI-compatible server."""
    name: str
    url: str
    """Empty for the SDK's own."""
    url_variable: str
    key_variable: str
    """The one that is set, else the one to set. Empty if the SDK finds its own credentials."""

    @property
    def chat(self) -> bool:
        """It is reached by chat completions, and needs no SDK."""
        return not self.provider or bool(catalog().providers[self.provider].url)

    @property
    def key(self) -> str:
        return variable(self.key_variable)


@cache
def catalog() -> Catalog:
    return msgspec.convert(tomllib.loads(Path(__file__).with_name("models.toml").read_text("utf-8")), Catalog)


def variable(name: str) -> str:
    """Stripped, since a key or URL that came from a CRLF file ends in a character that HTTP forbids."""
    return os.environ.get(name, "").strip()


def split(model: str) -> tuple[str, str]:
    """The prefix, if any, and the name. A colon alone proves nothing: `qwen3:8b` has no prefix."""
    prefix, colon, name = model.partition(":")
    known = prefix in NOT_APIS or prefix in catalog().providers
    return (prefix, name) if colon and known else ("", model)


def endpoint(model: str) -> Endpoint:
    prefix, name = split(model)
    provider = catalog().providers[prefix or "openai"]
    url = variable(provider.base_url) or provider.url
    keys = provider.keys
    if prefix == "ollama":
        url = _ollama_url(variable(provider.base_url) or variable("OLLAMA_HOST") or url)
        keys = ("OLLAMA_API_KEY",)
    elif not prefix and hosted_at(url, "openrouter.ai") and "/" in name:
        prefix, keys = "openrouter", (*keys, "OPENROUTER_API_KEY")
    key = next(filter(variable, keys), keys[0] if keys else "")
    return Endpoint(provider=prefix, name=name, url=url, url_variable=provider.base_url, key_variable=key)


def host(url: str) -> str:
    """Empty for anything that is not an HTTP address."""
    try:
        parts = urlsplit(url)
        return parts.hostname or "" if parts.scheme in ("http", "https") and parts.port != 0 else ""
    except ValueError:
        return ""


def hosted_at(url: str, domain: str) -> bool:
    return f".{host(url)}".endswith(f".{domain}")


def _ollama_url(address: str) -> str:
    """Ollama's own client takes `host` and `host:port` too."""
    address = address.rstrip("/").removesuffix("/v1")
    if "://" not in address:
        address = f"http://{address}" if re.search(r":\d+$", address) else f"http://{address}:11434"
    return f"{address}/v1"


def lab_named(word: str) -> str | None:
    return next((name for name, lab in catalog().labs.items() if word in (name, *lab.aliases)), None)


def lab_of(name: str) -> str | None:
    """The lab behind a lower-case model name, bare or in Bedrock's `us.anthropic.claude-...` form."""
    for lab, facts in catalog().labs.items():
        if re.search(rf"(^|\.)({facts.names})(?![a-z])", name):
            return lab
    return None
