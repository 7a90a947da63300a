import asyncio

import pytest

from moot.slack import app, reply
from moot.slack.policy import Policy
from tests.support.seats import SEATS
from tests.support.slack import Slack, until


@pytest.fixture
async def slack(monkeypatch):
    async with Slack() as stand_in:
        for name, value in stand_in.env().items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
async def start(slack, monkeypatch):
    """`await start(**policy)` runs the real app against the stand-in, and returns what stops it."""
    monkeypatch.setattr(reply, "PAUSE", 0.02)
    tasks = []

    async def stop():
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def run(options=None, **policy):
        before = len(slack.sockets)
        task = asyncio.create_task(app.serve(Policy(**policy), {"seats": SEATS, **(options or {})}))
        tasks.append(task)
        await until(lambda: len(slack.sockets) > before or (task.done() and task.result()))
        return stop

    yield run
    await stop()
