"""How each provider's API spells a request, an answer, a stream and an error."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Asked:
    """A request, whatever its wire format."""

    wire: str  # chat, responses, anthropic or google
    model: str
    system: str
    messages: list[tuple[str, str]]  # (user or assistant, text)
    schema: dict | None
    max_tokens: int | None
    stream: bool
    path: str
    body: dict = field(repr=False)
    headers: dict[str, str] = field(repr=False)  # names in lower case

    @property
    def text(self):
        return "\n\n".join([self.system, *(text for _, text in self.messages)])


@dataclass(frozen=True)
class Answer:
    """What the stand-in does with a request."""

    text: str | dict = ""  # a dict is sent as JSON text
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    error: str | dict | None = None  # a message, or a whole body; it may come with status 200
    cut: bool = False  # stopped at the token limit
    refused: bool = False  # stopped by a refusal or a content filter
    usage: bool = True
    input: int | None = None  # cached ones included; by default, a token per four characters
    cached: int = 0
    output: int | None = None
    delay: float = 0.0  # seconds before the first byte
    seconds: float = 0.0  # seconds spent streaming
    hang: bool = False  # never send a byte
    linger: bool = False  # send the whole stream, but never end the response
    drop: bool = False  # break the connection half-way
    unfinished: bool = False  # end the stream cleanly after all the text, but with no finish reason
    stream_error: str | None = None  # send this server error as an event, after the text
    plain: bool = False  # plain JSON, though a stream was asked for
    citations: tuple[str, ...] = ()


def flat(content):
    if isinstance(content, list):
        return "".join(flat(part) for part in content)
    if isinstance(content, dict):
        return content.get("text") or flat(content.get("parts"))
    return content or ""


def read(path, body, headers):
    """The request in `body`, or None if no provider has such a path."""
    route = path.partition("?")[0]
    model, stream = body.get("model", ""), bool(body.get("stream"))
    if route.endswith("/chat/completions"):
        wire, system, turns = "chat", "", body["messages"]
        schema = (body.get("response_format") or {}).get("json_schema", {}).get("schema")
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
    elif route.endswith("/responses"):
        wire, system, turns = "responses", body.get("instructions"), body["input"]
        schema = body.get("text", {}).get("format", {}).get("schema")
        limit = body.get("max_output_tokens")
    elif route.endswith("/messages"):
        wire, system, turns = "anthropic", body.get("system"), body["messages"]
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        limit = body["max_tokens"]
    elif route.lower().endswith("generatecontent"):
        wire, system, turns = "google", body.get("systemInstruction"), body["contents"]
        model, _, method = route.rpartition("/")[2].partition(":")
        stream, config = method.startswith("stream"), body.get("generationConfig", {})
        schema, limit = config.get("responseJsonSchema"), config.get("maxOutputTokens")
    else:
        return None
    roles = {"developer": "system", "model": "assistant"}
    said = [
        (roles.get(turn["role"], turn["role"]), flat(turn.get("content") or turn.get("parts")))
        for turn in turns
        if "role" in turn
    ]
    system = "\n\n".join(filter(None, [flat(system), *(text for role, text in said if role == "system")]))
    messages = [turn for turn in said if turn[0] != "system"]
    return Asked(wire, model, system, messages, schema, limit, stream, path, body, headers)


def error_body(wire, status, message):
    if wire == "anthropic":
        kinds = {400: "invalid_request", 401: "authentication", 404: "not_found", 429: "rate_limit"}
        return {"type": "error", "error": {"type": f"{kinds.get(status, 'api')}_error", "message": message}}
    if wire == "google":
        kinds = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
        return {"error": {"code": status, "message": message, "status": kinds.get(status, "INTERNAL")}}
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def error_event(wire, message):
    if wire == "responses":
        return {"type": "error", "code": "server_error", "message": message}
    return error_body(wire, 500, message)


# Each function below returns the plain body, the events up to the end of the text, and the closing events.


def chat(asked, answer, pieces):
    head = {"id": "chatcmpl-1", "created": 1, "model": asked.model, "provider": "stand-in"}
    reason = "content_filter" if answer.refused else "length" if answer.cut else "stop"
    usage = {
        "prompt_tokens": answer.input,
        "completion_tokens": answer.output,
        "total_tokens": answer.input + answer.output,
        "prompt_tokens_details": {"cached_tokens": answer.cached},
    }
    counted = {"usage": usage} if answer.usage else {}
    notes = [{"type": "url_citation", "url_citation": cite(url)} for url in answer.citations]
    cited = {"annotations": notes} if notes else {}

    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    message = {"role": "assistant", "content": answer.text, **cited}
    choice = {"index": 0, "message": message, "finish_reason": reason}
    closing = [chunk(cited, reason)]
    if counted and asked.body.get("stream_options", {}).get("include_usage"):
        closing.append({**chunk({}), "choices": [], **counted})
    return (
        {**head, "object": "chat.completion", "choices": [choice], **counted},
        [chunk({"role": "assistant", "content": ""}), *(chunk({"content": piece}) for piece in pieces)],
        [*closing, "[DONE]"],
    )


def responses(asked, answer, pieces):
    notes = [{"type": "url_citation", **cite(url)} for url in answer.citations]
    part = {"type": "output_text", "text": answer.text, "annotations": notes}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": asked.model, "tools": []}
    whole = {**head, "status": "completed", "output": [item]}
    if answer.cut or answer.refused:
        reason = "content_filter" if answer.refused else "max_output_tokens"
        whole |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if answer.usage:
        whole["usage"] = {
            "input_tokens": answer.input,
            "output_tokens": answer.output,
            "total_tokens": answer.input + answer.output,
            "input_tokens_details": {"cached_tokens": answer.cached},
            "output_tokens_details": {"reasoning_tokens": 0},
        }

    def event(kind, **fields):
        return {
            "type": f"response.{kind}",
            "item_id": "msg_1",
            "output_index": 0,
            "content_index": 0,
            **fields,
        }

    opening = [
        {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}},
        event("output_item.added", item={**item, "status": "in_progress", "content": []}),
        event("content_part.added", part={**part, "text": "", "annotations": []}),
        *(event("output_text.delta", delta=piece, logprobs=[]) for piece in pieces),
    ]
    closing = [
        *(
            event("output_text.annotation.added", annotation=n, annotation_index=i)
            for i, n in enumerate(notes)
        ),
        event("output_text.done", text=answer.text, logprobs=[]),
        event("content_part.done", part=part),
        event("output_item.done", item=item),
        {"type": f"response.{whole['status']}", "response": whole},
    ]
    for number, each in enumerate([*opening, *closing]):
        each["sequence_number"] = number
    return whole, opening, closing


def anthropic(asked, answer, pieces):
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": asked.model}
    stop = {"stop_reason": "refusal" if answer.refused else "max_tokens" if answer.cut else "end_turn"}
    usage = {"input_tokens": answer.input - answer.cached, "cache_read_input_tokens": answer.cached}
    notes = [
        {
            "type": "web_search_result_location",
            "url": url,
            "title": "A page",
            "cited_text": "x",
            "encrypted_index": "x",
        }
        for url in answer.citations
    ]

    def counted(output):
        return {"usage": {**usage, "output_tokens": output}} if answer.usage else {}

    def delta(**fields):
        return {"type": "content_block_delta", "index": 0, "delta": fields}

    block = {"type": "text", "text": answer.text, "citations": notes or None}
    opening = [
        {"type": "message_start", "message": {**head, "content": [], **counted(0)}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(delta(type="citations_delta", citation=note) for note in notes),
        *(delta(type="text_delta", text=piece) for piece in pieces),
    ]
    closing = [
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, **counted(answer.output)},
        {"type": "message_stop"},
    ]
    return {**head, "content": [block], **stop, **counted(answer.output)}, opening, closing


def google(asked, answer, pieces):
    def chunk(text, **fields):
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "index": 0, **fields}
        return {"candidates": [candidate], "modelVersion": asked.model, "responseId": "1"}

    end = {"finishReason": "SAFETY" if answer.refused else "MAX_TOKENS" if answer.cut else "STOP"}
    if answer.citations:
        segment = {"startIndex": 0, "endIndex": len(answer.text.encode()), "text": answer.text}
        end["groundingMetadata"] = {
            "webSearchQueries": ["a query"],
            "groundingChunks": [{"web": {"uri": url, "title": "A page"}} for url in answer.citations],
            "groundingSupports": [
                {"segment": segment, "groundingChunkIndices": list(range(len(answer.citations)))}
            ],
        }
    usage = {
        "promptTokenCount": answer.input,
        "cachedContentTokenCount": answer.cached,
        "candidatesTokenCount": answer.output,
        "totalTokenCount": answer.input + answer.output,
    }
    counted = {"usageMetadata": usage} if answer.usage else {}
    return chunk(answer.text, **end) | counted, [chunk(p) for p in pieces], [chunk("", **end) | counted]


def cite(url):
    return {"url": url, "title": "A page", "start_index": 0, "end_index": 1}


def sse(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


WRITERS = {"chat": chat, "responses": responses, "anthropic": anthropic, "google": google}
