"""A request as llama.cpp takes it, with the grammar that holds the reply to its schema."""

import json
from typing import Any

from moot.core.seat import Request
from moot.seats.base import with_schema
from moot.seats.local.model import Model

Schema = dict[str, Any]

TOY_WORDS = "[A-Za-z][a-z]{0,9}( [a-z]{1,10}){0,%d}"
"""A toy writes only short words. Each character is one byte, and so at most one token."""


def body(request: Request, model: Model) -> dict[str, Any]:
    # A toy gains nothing from the schema, and reads it slowly.
    system = request.system if model.toy else with_schema(request)
    turns = [("system", system), *((message.role, message.text) for message in request.messages)]
    return {
        "messages": [{"role": role, "content": _defused(text, model)} for role, text in turns],
        "max_tokens": request.max_tokens,
        "temperature": 0.6,
        "chat_template_kwargs": {"enable_thinking": False},
        "grammar": _grammar(request, model),
    }


def _defused(text: str, model: Model) -> str:
    """Left whole, an `<|im_end|>` in the subject would end the user's turn and could open another."""
    for token in model.control_tokens:
        text = text.replace(token, f"{token[:1]}\N{ZERO WIDTH SPACE}{token[1:]}")
    return text


def _grammar(request: Request, model: Model) -> str:
    if request.schema:
        schema = bounded(request.schema) if model.toy else request.schema
        rule = "%json " + json.dumps({**schema, "x-guidance": {"whitespace_flexible": False}})
    elif model.toy:
        rule = f"/{TOY_WORDS % 40}/"
    else:
        return ""
    return f"%llguidance {{}}\nstart: {rule}"


def bounded(schema: Schema, name: str = "") -> Schema:
    """A narrower schema that a rambling model cannot help finishing.

    It gives one finding, which a vote against needs. Other lists stay empty: each look-up would cost a call.
    """
    match schema:
        case {"anyOf": options}:
            return {"anyOf": [bounded(option, name) for option in options]}
        case {"enum": _}:
            return schema
        case {"properties": properties}:
            return {**schema, "properties": {key: bounded(part, key) for key, part in properties.items()}}
        case {"items": items}:
            count = schema.get("minItems", int(name == "findings" and "properties" in items))
            return {**schema, "items": bounded(items), "minItems": count, "maxItems": count}
        case {"type": "string"}:
            return {"type": "string", "pattern": f"^{TOY_WORDS % 3}$"}
        case {"type": "integer"}:
            return {"minimum": 1, "maximum": 999, **schema}
        case {"type": "number"}:
            low, high = schema.get("minimum", 0), schema.get("maximum", 1)
            return {"enum": [round(low + (high - low) * tenth / 10, 2) for tenth in range(11)]}
    return schema
