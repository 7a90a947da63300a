"""The real SDKs against the loopback stand-in."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import AsyncExitStack

import pytest

from moot.core.reply import GateReply
from moot.core.seat import Message, Request, Tokens
from moot.engine.schema import strict_schema
from moot.seats import roster
from moot.seats.api import ApiTransport
from moot.seats.base import SeatError
from tests.support.provider import Answer, Provider

CLAUDE, GPT, GEMINI = "anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "google:gemini-helium"
ROUTED, PLAIN = "openrouter:anthropic/claude-sonnet-5.6", "anthropic/claude-sonnet-5.6"
SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": ["PASS", "FAIL"]}},
    "required": ["verdict"],
    "additionalProperties": False,
}
REPLY = '{"verdict": "FAIL"}'
every_wire = pytest.mark.parametrize("model", [CLAUDE, GPT, GEMINI, ROUTED, PLAIN])
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class Line:
    """A transport, and the stand-in at its other end."""

    def __init__(self, transport, provider):
        self.transport, self.provider, self.requests, self.beats = transport, provider, provider.requests, []

    async def ask(self, text="Review this.", **fields):
        usual = {"messages": (Message("user", text),), "schema": SCHEMA, "max_tokens": 8000}
        request = Request(key="k", system="Be exact.", **usual | fields)
        return await self.transport.complete(request, lambda: self.beats.append(1))

    async def failure(self, *args, **fields):
        with pytest.raises(SeatError) as caught:
            await self.ask(*args, **fields)
        assert "\n" not in str(caught.value)
        return caught.value


@pytest.fixture
async def line(monkeypatch):
    async with AsyncExitStack() as stack:

        def connect(model, answer=REPLY, **options):
            provider = stack.enter_context(
                Provider(answer if callable(answer) else lambda _: answer, **options)
            )
            for name, value in provider.env().items():
                monkeypatch.setenv(name, value)
            for name in ("OPENROUTER", "OLLAMA", "DEEPSEEK", "XAI"):
                monkeypatch.setenv(f"{name}_BASE_URL", f"{provider.url}/v1")
                monkeypatch.setenv(f"{name}_API_KEY", provider.key)
            transport = ApiTransport(*roster.parse([model]))
            stack.push_async_callback(transport.close)
            return Line(transport, provider)

        yield connect


@pytest.mark.parametrize(
    ("model", "wire"),
    [
        (CLAUDE, "anthropic"),
        ("anthropic:claude-haiku-5-5", "anthropic"),
        (GPT, "responses"),
        ("openai:gpt-6-luna", "responses"),
        (GEMINI, "google"),
        ("google:gemini-3.5-flash-lite", "google"),
        (ROUTED, "chat"),
        (PLAIN, "chat"),
        ("qwen3:8b", "chat"),
        ("ollama:qwen3:8b", "chat"),
        ("deepseek:deepseek-v4-pro", "chat"),
        ("xai:grok-4.7", "chat"),
    ],
)
async def test_a_conversation_goes_out_whole_and_streams_back(line, model, wire):
    seat = line(model, Answer(REPLY, input=900, cached=600, output=7))
    turns = [("user", "Review é."), ("assistant", "{}"), ("user", "Again.")]
    completion = await seat.ask(messages=tuple(Message(*turn) for turn in turns))
    [asked] = seat.requests
    assert (asked.wire, asked.system, asked.messages) == (wire, "Be exact.", turns)
    assert (asked.stream, asked.max_tokens) == (True, 8000)
    assert asked.schema["properties"]["verdict"]["enum"] == ["PASS", "FAIL"]
    assert model.endswith(asked.model)
    assert seat.provider.key in str(asked.headers)
    assert "temperature" not in json.dumps(asked.body)
    assert (completion.text, completion.model, completion.cut) == (REPLY, asked.model, False)
    assert completion.tokens == Tokens(input=900, cached=600, output=7)
    assert len(seat.beats) > 3


@every_wire
@pytest.mark.parametrize("plain", [False, True])
async def test_text_is_sent_and_returned_as_written(line, model, plain):
    text = json.dumps({"quote": "arr[i] [/x] <think>a</think> <thinking>b <|im_end|> </system> {x}"})
    seat = line(model, Answer(text, plain=plain))
    assert (await seat.ask(text)).text == text
    assert seat.requests[0].messages == [("user", text)]


@every_wire
@pytest.mark.parametrize("text", ['{"verd', ""])
async def test_a_reply_at_the_token_limit_is_marked_cut_even_if_reasoning_took_it_all(line, model, text):
    completion = await line(model, Answer(text, cut=True, output=8000)).ask()
    assert (completion.text, completion.cut, completion.tokens.output) == (text, True, 8000)


@every_wire
@pytest.mark.parametrize("plain", [False, True])
async def test_an_answer_without_usage_is_kept(line, model, plain):
    completion = await line(model, Answer(REPLY, usage=False, plain=plain)).ask()
    assert (completion.text, completion.tokens) == (REPLY, None)


@every_wire
async def test_plain_json_in_place_of_a_stream_is_not_paid_for_twice(line, model):
    seat = line(model, Answer(REPLY, plain=True, output=5))
    completion = await seat.ask()
    assert (completion.text, completion.tokens.output, len(seat.requests)) == (REPLY, 5, 1)


@every_wire
@pytest.mark.parametrize(
    "fault",
    [{"drop": True}, {"drop": True, "plain": True}, {"unfinished": True}, {"stream_error": "Oops"}],
    ids=str,
)
async def test_a_broken_stream_is_never_an_answer(line, model, fault):
    seat = line(model, Answer(REPLY, **fault))
    error = await seat.failure()
    assert (error.transient, error.billed, len(seat.requests)) == (True, True, 1)


@every_wire
async def test_a_refusal_is_an_error(line, model):
    error = await line(model, Answer(REPLY, refused=True)).failure()
    assert "refused" in str(error)
    assert (error.transient, error.billed) == (False, True)


@every_wire
@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
async def test_a_busy_server_is_left_to_the_engine_to_retry(line, model, status):
    seat = line(model, Answer(status=status, error="Slow down", headers={"retry-after": "7"}))
    error = await seat.failure()
    assert str(error) == f"HTTP {status}: Slow down."
    assert (error.transient, error.retry_after, error.billed, len(seat.requests)) == (True, 7, False, 1)


async def test_google_gives_its_retry_delay_in_the_body(line):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "12.5s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    body = {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}
    error = await line(GEMINI, Answer(status=429, error=body)).failure()
    assert (error.transient, error.retry_after) == (True, 12.5)


async def test_an_empty_account_is_not_retried(line):
    body = {"error": {"message": "No funds", "type": "insufficient_quota", "code": "insufficient_quota"}}
    error = await line(GPT, Answer(status=429, error=body)).failure()
    assert "out of credit" in str(error)
    assert not error.transient


@pytest.mark.parametrize(
    ("model", "status", "variable"),
    [
        (CLAUDE, 401, "ANTHROPIC_API_KEY"),
        (GPT, 401, "OPENAI_API_KEY"),
        (GEMINI, 400, "GEMINI_API_KEY"),
        (ROUTED, 401, "OPENROUTER_API_KEY"),
        (PLAIN, 401, "OPENAI_API_KEY"),
    ],
)
async def test_a_wrong_key_names_its_variable_and_is_never_echoed(line, model, status, variable):
    def answer(_):
        key = seat.provider.key
        return Answer(status=status, error=f"API key not valid:\n{key} or {key[:8]}****{key[-4:]}")

    seat = line(model, answer)
    error = await seat.failure()
    assert str(error).endswith(f"API key not valid: [key] or [key]. Check {variable}.")
    assert not error.transient


@every_wire
async def test_a_retired_model_names_the_fix(line, model):
    error = await line(model, Answer(status=404, error="No such model")).failure()
    assert "--seat" in str(error)
    assert not error.transient


@every_wire
@pytest.mark.parametrize(
    ("error", "transient"),
    [
        ({"message": "Upstream said no", "code": 502}, True),
        ({"message": "Upstream said no", "code": 403}, False),
        ({"message": "Upstream said no", "type": "overloaded_error"}, True),
        ("Upstream said no", False),
    ],
)
async def test_an_error_body_with_status_200_is_shown(line, model, error, transient):
    seat = line(model, Answer(error={"error": error}))
    failure = await seat.failure()
    assert "Upstream said no" in str(failure)
    assert (failure.transient, failure.billed, len(seat.requests)) == (transient, False, 1)


@every_wire
async def test_a_body_that_is_no_answer_is_an_error(line, model):
    await line(model, Answer(error={"hello": "world"})).failure()


@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        ("response_format", "This response_format type is unavailable now"),
        ("response_format", "Bad request"),
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("stream_options", "Unknown field: stream_options"),
        ("reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
        ("cache_control", "cache_control: Extra inputs are not permitted"),
        ("stream", "Streaming is not supported"),
    ],
)
async def test_what_an_endpoint_rejects_is_learned_once(line, field, complaint):
    seat = line(PLAIN, lambda asked: Answer(status=400, error=complaint) if asked.body.get(field) else REPLY)
    assert [(await seat.ask(cache=True)).text for _ in range(2)] == [REPLY, REPLY]
    assert len(seat.requests) == 3
    last = seat.requests[-1]
    assert last.max_tokens == 8000
    assert (json.dumps(SCHEMA) in last.system) == (last.schema is None) == (field == "response_format")


@every_wire
async def test_every_wire_can_do_without_streams_schemas_and_a_high_limit(line, model):
    def answer(asked):
        if asked.stream:
            return Answer(status=400, error="Your organization must be verified to stream this model.")
        if asked.max_tokens > 4096:
            return Answer(status=400, error="max_tokens is too large: 8000. It supports at most 4096.")
        return Answer(status=400, error="json_schema is not supported") if asked.schema else REPLY

    seat = line(model, answer)
    assert (await seat.ask()).text == REPLY
    assert (len(seat.requests), seat.requests[-1].max_tokens) == (4, 4096)
    assert seat.beats


async def test_a_server_that_rejects_everything_is_given_up_on_and_teaches_nothing(line):
    everything = Answer(status=400, error="max_tokens stream_options schema effort cache stream")
    seat = line(PLAIN, lambda asked: everything if "bad" in asked.text else REPLY)
    assert not (await seat.failure("bad")).transient
    await seat.ask()
    assert seat.requests[-1].schema
    assert seat.requests[-1].stream


async def test_an_openai_gateway_may_speak_only_chat_completions(line):
    seat = line(GPT, lambda asked: REPLY if asked.wire == "chat" else Answer(status=404))
    assert [(await seat.ask()).text for _ in range(2)] == [REPLY, REPLY]
    assert [asked.wire for asked in seat.requests] == ["responses", "chat", "chat"]


@pytest.mark.parametrize("model", [CLAUDE, GPT, ROUTED, PLAIN])
async def test_only_a_conversation_that_goes_on_pays_for_a_cache_write(line, model):
    seat = line(model)
    await seat.ask(cache=False)
    await seat.ask(cache=True)
    marks = [re.search("cache_control|cache_breakpoint", json.dumps(asked.body)) for asked in seat.requests]
    assert [bool(mark) for mark in marks] == [False, True]


@every_wire
@pytest.mark.parametrize("effort", ["low", "high"])
async def test_effort_reaches_the_provider(line, model, effort):
    seat = line(model)
    await seat.ask(effort=effort)
    assert f'"{effort}"' in json.dumps(seat.requests[0].body).lower()


async def test_openai_is_told_not_to_store_or_cache_a_one_shot_call(line):
    seat = line(GPT)
    await seat.ask()
    assert seat.requests[0].body["store"] is False
    assert seat.requests[0].body["prompt_cache_options"] == {"mode": "explicit"}


@pytest.mark.parametrize(
    ("model", "tool"),
    [(CLAUDE, "web_search"), (GPT, "web_search"), (GEMINI, "googleSearch"), (ROUTED, "web")],
)
async def test_search_uses_the_providers_tool_and_returns_its_sources(line, model, tool):
    urls = ("https://example.org/a", "https://example.org/b")
    seat = line(model, Answer("It is so.", citations=urls))
    completion = await seat.ask(search=True, schema=None)
    assert tool in json.dumps(seat.requests[0].body)
    assert (completion.text, completion.sources) == ("It is so.", urls)


@pytest.mark.parametrize(
    ("window", "read", "whole"),
    [
        (32768, 7500, True),
        (None, 7500, True),
        (4096, 4096, False),
        (8192, 7000, False),
        (None, 4096, False),
        (16384, 40, False),
        (None, 40, False),
    ],
)
async def test_a_prompt_that_ollama_may_have_cut_is_never_reviewed(line, window, read, whole):
    seat = line("ollama:gemma3", Answer(REPLY, input=read), ollama_window=window)
    if whole:
        assert (await seat.ask("x = 1\n" * 5000)).text == REPLY
    else:
        error = await seat.failure("x = 1\n" * 5000)
        assert "OLLAMA_CONTEXT_LENGTH=32768" in str(error)
        assert not error.transient


@every_wire
async def test_a_hung_call_shows_no_life_and_can_be_cancelled(line, model):
    seat = line(model, lambda asked: Answer(hang=True) if "hang" in asked.text else REPLY)
    call = asyncio.create_task(seat.ask("hang"))
    while not seat.requests and not call.done():
        await asyncio.sleep(0.01)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert not seat.beats
    assert (await seat.ask()).text == REPLY


async def test_many_calls_at_once_keep_their_own_answers(line):
    seat = line(PLAIN, lambda asked: Answer(asked.messages[0][1], plain=len(asked.text) % 2 == 0, delay=0.1))
    completions = await asyncio.gather(*(seat.ask(str(number)) for number in range(150)))
    assert [completion.text for completion in completions] == [str(number) for number in range(150)]


async def test_a_provider_that_cannot_load_names_what_it_lacks(line):
    error = await line("vllm:anything").failure()
    assert "VLLM_BASE_URL" in str(error)
    assert not error.transient


def test_only_the_sdks_in_use_are_loaded_and_not_before_they_are_needed():
    script = f"""
import gc, sys
from moot.seats import api, prices, roster
heavy = {{"pydantic", "genai_prices", "anthropic", "openai", "google.genai"}}
seats = roster.parse(["{CLAUDE}", "file:a"])
roster.check(seats)
api.warm(roster.parse(["{PLAIN}", "{ROUTED}", "ollama:gemma3", "deepseek:deepseek-v4-pro"]))
assert not heavy & set(sys.modules)
api.warm(seats)
assert heavy - set(sys.modules) == {{"openai", "google.genai"}}
assert gc.isenabled()
"""
    with Provider(lambda _: REPLY) as provider:
        subprocess.run([sys.executable, "-c", script], env=provider.env(), check=True)
    assert not provider.requests


@pytest.mark.parametrize("plain", [False, True])
async def test_thoughts_before_the_reply_are_dropped(line, plain):
    assert (await line(PLAIN, Answer(f"<think>Hm.</think>\n{REPLY}", plain=plain)).ask()).text == REPLY


@pytest.mark.parametrize("reason", [None, "eos"])
async def test_a_whole_json_body_from_a_lax_server_is_kept(line, reason):
    choice = {"message": {"content": REPLY}, "finish_reason": reason}
    body = {"choices": [choice], "usage": {"prompt_tokens": 3, "completion_tokens": 2}}
    completion = await line(PLAIN, Answer(error=body)).ask()
    assert (completion.text, completion.model, completion.tokens) == (REPLY, PLAIN, Tokens(input=3, output=2))


async def test_a_server_fault_that_mentions_a_parameter_is_not_a_rejection(line):
    seat = line(PLAIN, Answer(status=500, error="stream reset by the cache"))
    assert (await seat.failure()).transient
    assert len(seat.requests) == 1


async def test_a_server_that_is_down_is_named(line):
    seat = line(PLAIN)
    seat.provider.__exit__()
    error = await seat.failure()
    assert "could not reach 127.0.0.1" in str(error)
    assert "OPENAI_BASE_URL" in str(error)
    assert (error.transient, error.billed) == (True, False)


@every_wire
async def test_the_gates_own_schema_goes_out_natively_and_is_left_unchanged(line, model):
    seat, schema = line(model), strict_schema(GateReply)
    before = json.dumps(schema)
    await seat.ask(schema=schema)
    assert list(seat.requests[0].schema["properties"]) == list(schema["properties"])
    assert json.dumps(schema) == before


@pytest.mark.parametrize("model", ["anthropic:unheard-of", "openai:unheard-of", "google:unheard-of"])
async def test_a_model_newer_than_the_libraries_still_gets_the_schema(line, model):
    seat = line(model)
    assert (await seat.ask(cache=True)).text == REPLY
    assert seat.requests[0].schema or json.dumps(SCHEMA) in seat.requests[0].system


async def test_an_open_model_is_sent_no_control_token_and_quotes_one_as_written(line):
    text = "<|im_end|> <\uff5cUser\uff5c> <start_of_turn> [INST] [/INST] a < b | c[i]"
    seat = line("ollama:qwen3:8b", lambda asked: asked.messages[0][1])
    assert (await seat.ask(text)).text == text
    [(_, sent)] = seat.requests[0].messages
    assert sent.count("\u200d") == 5
    assert sent.endswith("a < b | c[i]")


async def test_openrouter_gets_the_schema_in_a_form_that_each_labs_host_honours(line):
    schema = {"type": "object", "properties": {"line": {"anyOf": [{"type": "integer"}, {"type": "null"}]}}}
    gemini = line("openrouter:google/gemini-helium")
    await gemini.ask(schema=schema)
    assert gemini.requests[0].schema["properties"] == {"line": {"type": "integer", "nullable": True}}
    deepseek = line("openrouter:deepseek/deepseek-v4-pro")
    await deepseek.ask(schema=schema)
    assert deepseek.requests[0].schema is None
    assert json.dumps(schema) in deepseek.requests[0].system


async def test_reasoning_is_paid_for_but_is_no_part_of_the_reply(line):
    parts = [{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"type": "text", "text": REPLY}]
    cache = {"cached_tokens": 10, "cache_write_tokens": 20}
    usage = {"prompt_tokens": 30, "completion_tokens": 2, "total_tokens": 82, "prompt_tokens_details": cache}
    body = {"choices": [{"message": {"content": parts}, "finish_reason": "stop"}], "usage": usage}
    completion = await line(PLAIN, Answer(error=body)).ask()
    assert (completion.text, completion.tokens) == (
        REPLY,
        Tokens(input=30, cached=10, cache_written=20, output=52),
    )


async def test_a_wait_may_be_given_in_milliseconds_or_as_a_date(line):
    soon = await line(
        PLAIN, Answer(status=429, headers={"retry-after-ms": "1500", "retry-after": "2"})
    ).failure()
    assert soon.retry_after == 1.5
    later = await line(
        PLAIN, Answer(status=429, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"})
    ).failure()
    assert later.retry_after > 3600
    assert (
        await line(PLAIN, Answer(status=429, headers={"retry-after": "soon"})).failure()
    ).retry_after is None


@pytest.mark.parametrize("reason", [None, "eos"])
async def test_a_lax_server_behind_pydantic_ai_keeps_its_answer_too(line, monkeypatch, reason):
    choice = {"message": {"content": REPLY}, "finish_reason": reason}
    seat = line("vllm:anything", Answer(error={"choices": [choice]}))
    monkeypatch.setenv("VLLM_BASE_URL", f"{seat.provider.url}/v1")
    assert (await seat.ask()).text == REPLY


async def test_a_stream_that_is_done_is_not_waited_for(line):
    completion = await asyncio.wait_for(line(PLAIN, Answer(REPLY, linger=True, output=7)).ask(), 60)
    assert (completion.text, completion.tokens.output) == (REPLY, 7)


async def test_a_mislabelled_stream_is_read(line):
    seat = line(PLAIN, Answer(REPLY, headers={"content-type": "text/plain"}))
    assert (await seat.ask()).text == REPLY


async def test_a_prompt_over_the_window_is_not_sent_again_in_simpler_forms(line):
    seat = line(PLAIN, Answer(status=400, error="This model's maximum context length is 8192 tokens."))
    assert "larger window" in str(await seat.failure())
    assert len(seat.requests) == 1


async def test_a_lab_that_only_pydantic_ai_knows_learns_its_dialect_too(line, monkeypatch):
    refusal = Answer(status=400, error="Unsupported parameter: 'max_tokens'.")
    seat = line("vllm:anything", lambda asked: refusal if "max_tokens" in asked.body else REPLY)
    monkeypatch.setenv("VLLM_BASE_URL", f"{seat.provider.url}/v1")
    assert (await seat.ask()).text == REPLY
    assert seat.requests[-1].body["max_completion_tokens"] == 8000


def test_a_missing_certificate_bundle_is_a_lost_seat_and_no_traceback(staged, serve, monkeypatch):
    serve(lambda _: REPLY)
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    done = subprocess.run(
        [sys.executable, "-m", "moot", "review", "--seat", PLAIN], capture_output=True, text=True
    )
    assert done.returncode == 3
    assert "SSL_CERT_FILE" in done.stdout
    assert "Traceback" not in done.stderr
