"""What an endpoint accepts, learned from what it rejects. A rejected request costs nothing."""

import re

from msgspec import Struct
from msgspec.structs import replace

from moot.core.seat import Request
from moot.seats.api.failures import Fault
from moot.seats.catalog import Endpoint, hosted_at

LIMIT = r"max_?(completion_?|output_?)?tokens"
TOO_LARGE = r"too (large|high|big)|at most|less than|range|maximum (allowed|value)|exceeds the|<="


class Dialect(Struct, frozen=True, kw_only=True):
    stream: bool = True
    stream_options: bool = True
    schema: bool = True
    """Otherwise the schema goes in the prompt."""
    effort: bool = True
    cache: bool = True
    chat: bool = False
    """Chat completions, which is all that many gateways speak, in place of the provider's own API."""
    limit_field: str = "max_tokens"
    limit: int | None = None

    def room(self, wanted: int) -> int:
        return min(wanted, self.limit or wanted)


SIGNS = {
    "stream_options": r"stream_options|include_usage",
    "schema": r"response_?format|json_?schema|structured.output|output_config\.format|text\.format|\bschema|grammar",
    "effort": r"reasoning|thinking|effort",
    "cache": r"cache",
    "stream": r"\bstream(ing|ed)?\b",
}


def simpler(dialect: Dialect, fault: Fault, request: Request, to: Endpoint) -> Dialect | None:
    """The dialect to try next, or None if the fault is not about a parameter that can go."""
    if not fault.is_rejection:
        return None
    gateway = to.url and not hosted_at(to.url, "openai.com")
    if fault.status == 404 and to.provider == "openai" and gateway and not dialect.chat:
        return replace(dialect, chat=True)
    named = _without(dialect, fault.complaint.replace(to.name, "").lower(), dialect.room(request.max_tokens))
    if named is None and fault.status in (400, 422) and not to.provider and request.schema and dialect.schema:
        return replace(dialect, schema=False)  # The likeliest cause.
    return named


def _without(dialect: Dialect, complaint: str, max_tokens: int) -> Dialect | None:
    if re.search(LIMIT, complaint):
        if re.search(TOO_LARGE, complaint):
            lower = [n for n in map(int, re.findall(r"\b\d{4,7}\b", complaint)) if n < max_tokens]
            return replace(dialect, limit=max(lower)) if lower else None
        if dialect.limit_field == "max_tokens":
            return replace(dialect, limit_field="max_completion_tokens")
    for feature, sign in SIGNS.items():
        if getattr(dialect, feature) and re.search(sign, complaint):
            return replace(dialect, **{feature: False})
    return None
