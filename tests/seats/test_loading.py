"""Loading the providers' SDKs."""

import subprocess
import sys

from tests.support.provider import Provider

HOLD_UP_GOOGLE = """
import asyncio, sys, threading
from moot.core.seat import Message, Request
from moot.seats import api, roster

reached, release = threading.Event(), threading.Event()

def hold_up(event, arguments):
    if event == "import" and arguments[0].startswith("google.genai"):
        reached.set()
        release.wait()

sys.addaudithook(hold_up)
seats = roster.parse(["openai:first", "google:gemini-helium", "openai:last"])
threading.Thread(target=api.warm, args=(seats,)).start()
reached.wait()

async def ask(seat):
    request = Request(key="k", system="", messages=(Message("user", "Hello"),), schema=None, max_tokens=99)
    transport = api.ApiTransport(seat)
    print((await transport.complete(request, lambda: None)).text)
    await transport.close()

asyncio.run(ask(seats[-1]))
release.set()
"""


def test_a_seat_whose_sdk_is_loaded_does_not_wait_for_another():
    with Provider(lambda _: "Answered.") as provider:
        command = [sys.executable, "-c", HOLD_UP_GOOGLE]
        done = subprocess.run(command, env=provider.env(), capture_output=True, text=True, timeout=120)
    assert done.stdout == "Answered.\n", done.stderr
