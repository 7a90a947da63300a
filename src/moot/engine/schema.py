"""From a reply type to the schema that providers accept, and from a reply's text back to the type."""

from functools import cache
from typing import Any, TypeVar

import msgspec

R = TypeVar("R")


@cache
def strict_schema(kind: type) -> dict[str, Any]:
    """The subset that every provider's strict mode takes: no references, and every property required."""
    schema = msgspec.json.schema(kind)

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(schema["$defs"][node["$ref"].rpartition("/")[2]])
        out = {key: value for key, value in node.items() if key not in ("title", "description", "default")}
        if "properties" in node:
            fields = {name: strict(field) for name, field in node["properties"].items()}
            out |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        if "items" in node:
            out["items"] = strict(node["items"])
        if "anyOf" in node:
            out["anyOf"] = sorted(map(strict, node["anyOf"]), key=lambda option: option["type"] == "null")
        if "enum" in node:
            out["type"] = "string"
        return out

    return strict(schema)


def _tidied(value: Any, field: str = "") -> Any:
    """Nulls and the case of a fixed word are not worth a second call."""
    if isinstance(value, dict):
        return {key: _tidied(item, key) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if isinstance(value, str) and field == "verdict":
        return value.upper().replace("_", " ")
    return value.lower() if isinstance(value, str) and field in ("severity", "ruling") else value


def parse(text: str, kind: type[R]) -> R:
    """Read the one JSON object in `text`, which may sit in a code fence. Raises ValueError with the fault."""
    body = text.rpartition("</think>")[2] if text.lstrip().startswith("<think>") else text
    start, end = body.find("{"), body.rfind("}")
    if not 0 <= start < end:
        raise ValueError("it holds no JSON object")
    try:
        return msgspec.convert(_tidied(msgspec.json.decode(body[start : end + 1])), kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
