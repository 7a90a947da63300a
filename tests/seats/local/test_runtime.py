import contextlib
import subprocess
import sys
from pathlib import Path

from moot.seats.base import SeatError
from moot.seats.local import runtime
from moot.seats.local.model import Model

MISSING = Model(path="missing.gguf", size=1, parameters=1, window=512, control_tokens=())
CALL = f"""
import asyncio
from moot.seats.local.runtime import Model, Runtime
asyncio.run(Runtime().chat(1, {MISSING!r}, {{}}))
"""


def test_under_a_hook_the_worker_imports_nothing_from_the_repository(monkeypatch):
    Path("xllamacpp.py").write_text("raise SystemExit('the repository ran')\n")
    monkeypatch.setenv("PYTHONPATH", ".")
    said = subprocess.run([sys.executable, "-P", "-E", "-c", CALL], capture_output=True, text=True).stderr
    assert "the embedded runtime stopped" in said and "the repository ran" not in said


async def test_free_memory_is_measured_again_once_every_user_has_left(monkeypatch):
    monkeypatch.setattr(runtime, "memory_free", iter([1, 2]).__next__)
    with contextlib.suppress(SeatError):
        await runtime.shared().chat("user", MISSING, {})
    await runtime.shared().leave("another")
    assert runtime.shared().room == 1
    await runtime.shared().leave("user")
    assert runtime.shared().room == 2
