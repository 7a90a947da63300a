"""A seat, and what passes between it and moot."""

import re
from typing import Any, Literal

from msgspec import Struct

from moot.core.base import digest

Tier = Literal["full", "mini"]
Effort = Literal["low", "medium", "high"]


class Seat(Struct, frozen=True, kw_only=True):
    name: str
    """Unique in the roster, and shown to the user: the model, with `#2` added if it sits twice."""
    model: str
    """As the user writes it, such as `anthropic:claude-sonnet-5-6` or `file:alice`."""
    family: str
    """The lab that trained the model."""
    transport: Literal["api", "cli", "file", "local"]
    role: str = ""
    window: int = 128_000
    """Tokens of prompt and reply that it can hold."""
    max_tokens: int = 8_000
    """Room for a reply, reasoning included."""
    can_search: bool = False
    toy: bool = False
    """Too small to review: any run that it sits in is a smoke test."""

    @property
    def slug(self) -> str:
        """The name, made safe for a file and still unique."""
        return f"{re.sub(r'[^A-Za-z0-9]+', '-', self.name)[-40:].strip('-')}-{digest(self.name)[:4]}"


class Message(Struct, frozen=True):
    role: Literal["user", "assistant"]
    text: str


class Request(Struct, frozen=True, kw_only=True):
    key: str
    """Stable across resumes, unique in the run, and safe as a file name."""
    system: str
    messages: tuple[Message, ...]
    """Alternating, first and last from the user."""
    schema: dict[str, Any] | None
    """A strict JSON schema without references, or None for prose."""
    max_tokens: int
    effort: Effort = "low"
    cache: bool = False
    """The conversation is expected to go on, so its prefix is worth caching."""
    search: bool = False


class Tokens(Struct, frozen=True, kw_only=True):
    input: int = 0
    """Cached ones included."""
    cached: int = 0
    cache_written: int = 0
    output: int = 0


class Completion(Struct, frozen=True, kw_only=True):
    text: str
    model: str = ""
    """The id that the provider says answered."""
    cut: bool = False
    """It stopped at the token limit."""
    tokens: Tokens | None = None
    """None if the provider gave no usage."""
    sources: tuple[str, ...] = ()
    """URLs that a web search cited."""


class Waiting(Struct, frozen=True, kw_only=True):
    """A file seat's turn."""

    seat: str
    prompt: str
    """The path of the complete prompt, reply schema included."""
    turn: str
    """The path of the newest message alone, for a reader who still holds the earlier ones."""
    reply: str
    """The path to write the reply to."""
