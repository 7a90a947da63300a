"""Faults, from small programs that stand in for the CLIs."""

import asyncio
import json
import sys
from pathlib import Path

import psutil
import pytest

from moot.core.seat import Seat, Tokens
from moot.seats.base import SeatError
from moot.seats.cli import CliTransport, installed
from tests.support.turns import request

PREAMBLE = f"""#!{sys.executable}
import json, os, subprocess, sys, time
if "debug" in sys.argv:
    sys.exit(print('{{"models": []}}'))
"""
MESSAGE = {"type": "item.completed", "item": {"type": "agent_message", "text": "APPROVE"}}


@pytest.fixture
def fake(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def fake(name, code):
        (tmp_path / name).write_text(PREAMBLE + code)
        (tmp_path / name).chmod(0o755)

    return fake


def printing(*records):
    return "".join(f"print({json.dumps(record)!r})\n" for record in records)


async def ask(name, *texts):
    seat = Seat(name=name, model=f"cli:{name}", family=name, transport="cli")
    return await CliTransport(seat).complete(request(*texts or ["hello"]), lambda: None)


async def ended(pid):
    async with asyncio.timeout(30):
        while True:
            try:
                if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                    return True
            except psutil.NoSuchProcess:
                return True
            await asyncio.sleep(0.02)


def test_installed_runs_nothing(fake, tmp_path):
    fake("gemini", f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert installed() == ["cli:gemini"]
    assert not (tmp_path / "ran").exists()


async def test_it_runs_in_an_empty_folder_without_gits_variables(fake, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", "/repository/.git/index")
    seen = "[os.getcwd(), os.listdir(), list(os.environ), sys.stdin.buffer.read().decode()]"
    fake("claude", f"print(json.dumps({{'result': json.dumps({seen})}}))")
    long = "é\r\n" * 100_000
    done = await ask("claude", long, "earlier answer", "last word")
    folder, files, variables, prompt = json.loads(done.text)
    assert files == [] and not Path(folder).exists()
    assert "GIT_INDEX_FILE" not in variables and "HOME" in variables
    assert prompt.index(long) < prompt.index("earlier answer") < prompt.index("last word")
    assert done.tokens is None


async def test_usage_includes_the_cache_and_a_cut_reply_is_marked(fake):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    models = {"helper": {"outputTokens": 1}, "main": {"outputTokens": 9}}
    fake(
        "claude", printing({"result": "{", "usage": usage, "stop_reason": "max_tokens", "modelUsage": models})
    )
    done = await ask("claude")
    assert (done.cut, done.model, done.tokens) == (
        True,
        "main",
        Tokens(input=321, cached=20, cache_written=300),
    )


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("claude", printing({"is_error": True, "result": "Not logged in"}), "Not logged in"),
        ("claude", printing({"result": " "}), "empty"),
        ("claude", printing({"result": "APPROVE"}) + "sys.exit(1)", "exit 1"),
        ("claude", "print('Cannot read stdin')", "Cannot read stdin"),
        ("claude", "sys.exit('unknown option\\n' + 'usage\\n' * 999)", "unknown option"),
        (
            "codex",
            printing(MESSAGE, {"type": "turn.failed", "error": {"message": "Over quota"}}),
            "Over quota",
        ),
        ("codex", printing(MESSAGE), "no answer"),
        ("codex", printing({"type": "turn.completed"}), "empty"),
        ("gemini", printing({"response": "APPROVE", "error": {"message": "Blocked"}}), "Blocked"),
        ("gemini", printing({"response": ""}), "empty"),
        ("gemini", "", "no answer"),
    ],
)
async def test_no_failure_passes_for_an_answer(fake, name, code, said):
    fake(name, code)
    with pytest.raises(SeatError, match=said) as caught:
        await ask(name)
    assert "\n" not in str(caught.value) and len(str(caught.value)) < 450


async def test_a_missing_or_broken_program_is_named(fake, tmp_path):
    with pytest.raises(SeatError, match="`codex` is not on PATH"):
        await ask("codex")
    fake("codex", "")
    (tmp_path / "codex").write_text("#!/no/such/node\n")
    with pytest.raises(SeatError, match="`codex` could not be run"):
        await ask("codex")


async def test_cancelling_ends_the_whole_process_group(fake, tmp_path):
    pids = tmp_path / "pids"
    pids.touch()
    fake(
        "claude",
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
        f"print(os.getpid(), child.pid, file=open({str(pids)!r}, 'w'), flush=True)\n"
        "time.sleep(99)",
    )
    call = asyncio.create_task(ask("claude"))
    while not pids.read_text().endswith("\n") and not call.done():
        await asyncio.sleep(0.02)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert [await ended(int(pid)) for pid in pids.read_text().split()] == [True, True]


async def test_a_child_left_behind_neither_holds_up_the_answer_nor_survives(fake):
    fake(
        "gemini",
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'])\n"
        "print(json.dumps({'response': str(child.pid)}))",
    )
    assert await ended(int((await ask("gemini")).text))
