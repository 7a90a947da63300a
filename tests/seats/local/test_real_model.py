"""Real inference on the smallest model, which the first run downloads."""

import asyncio
from pathlib import Path

import msgspec
import psutil
import pytest
from huggingface_hub import constants
from msgspec.structs import replace

from moot.core.reply import GateReply
from moot.engine.schema import strict_schema
from moot.seats import roster
from moot.seats.base import SeatError
from moot.seats.local import LocalTransport, prepare, runtime, transport
from moot.seats.local.choose import LAST_RESORT, model_of
from tests.support.turns import request

SCHEMA = strict_schema(GateReply)


@pytest.fixture
def seats():
    return prepare(roster.parse([f"local:{LAST_RESORT}"] * 2))[0]


@pytest.fixture
async def pair(seats):
    transports = [LocalTransport(seat) for seat in seats]
    yield transports
    for each in transports:
        await each.close()
    assert workers() == []


def workers():
    return [psutil.Process(worker.process.pid) for worker in runtime.shared().workers.values()]


async def test_two_seats_share_one_silent_closed_copy_of_the_model(seats, pair, monkeypatch, capfd):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    Path("psutil.py").write_text("raise SystemExit('imported from the repository')")
    assert prepare(seats)[0] == seats
    assert (seats[0].toy, seats[0].window) == (True, 8192)
    capfd.readouterr()
    asked, beats = request("def half(n): return n / 0", schema=SCHEMA, max_tokens=seats[0].max_tokens), []
    answers = await asyncio.gather(*(each.complete(asked, lambda: beats.append(1)) for each in pair))
    for answer in answers:
        assert not answer.cut and msgspec.json.decode(answer.text, type=GateReply).findings
    assert max(answer.tokens.cached for answer in answers) == answers[0].tokens.input - 1
    (worker,) = workers()
    assert worker.net_connections("inet") == []
    assert beats and capfd.readouterr() == ("", "")

    with pytest.raises(SeatError, match="the model holds 8192"):
        await pair[0].complete(request("word " * 9000), lambda: None)


async def test_a_model_taken_for_a_reviewer_writes_freely_and_is_marked_when_cut(seats, pair, monkeypatch):
    reviewer = replace(model_of(seats[0]), parameters=4 * 10**9)
    monkeypatch.setattr(transport, "model_of", lambda _: reviewer)
    prose = await pair[0].complete(request("What is the capital of France?", max_tokens=24), lambda: None)
    assert prose.text.strip()
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    cut = await pair[0].complete(request("Name a city.", schema=schema, max_tokens=2), lambda: None)
    assert cut.cut and cut.text.startswith("{")


async def test_a_cancelled_or_crashed_call_does_not_spoil_the_next(pair):
    async def started():
        call = asyncio.create_task(pair[0].complete(request("word " * 7000), lambda: None))
        while not workers() and not call.done():
            await asyncio.sleep(0.01)
        return call, workers()[0]

    call, worker = await started()
    call.cancel()
    await asyncio.gather(call, return_exceptions=True)
    assert not worker.is_running()

    call, worker = await started()
    worker.kill()
    with pytest.raises(SeatError, match="runtime stopped"):
        await call
    assert (await pair[1].complete(request("Hello", max_tokens=4), lambda: None)).text


async def test_models_take_turns_in_memory_that_holds_only_one(seats, pair, monkeypatch):
    runtime.shared().room = 1
    for window, each in zip((512, 1024), pair, strict=True):
        model = replace(model_of(seats[0]), window=window)
        monkeypatch.setattr(transport, "model_of", lambda _, model=model: model)
        await each.complete(request("Hello", max_tokens=1), lambda: None)
        assert list(runtime.shared().workers) == [model]
