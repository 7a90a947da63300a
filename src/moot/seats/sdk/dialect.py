"""What an endpoint accepts, learned from what it rejects. A rejected request costs nothing."""

import re

from msgspec import Struct
from msgspec.structs import replace

LIMIT = r"max_?(completion_?|output_?)?tokens"
TOO_LARGE = r"too (large|high|big)|at most|less than|range|maximum (allowed|value)|exceeds the|<="


class Dialect(Struct, frozen=True, kw_only=True):
    stream: bool = True
    stream_options: bool = True
    schema: bool = True
    """Otherwise the schema goes in the prompt."""
    effort: bool = True
    cache: bool = True
    responses: bool = True
    """For `openai:`. Otherwise chat completions, which is all that many gateways speak."""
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


def adapt(dialect: Dialect, complaint: str, max_tokens: int) -> Dialect | None:
    """The dialect without what the server complains of, or None if it names nothing that can go."""
    complaint = complaint.lower()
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
