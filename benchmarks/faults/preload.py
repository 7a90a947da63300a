"""What the fault campaign's processes inherit: one finished review, so that every library is loaded."""

import asyncio
import os
import tempfile

import moot.cli.runs
import moot.protocols.debate
import moot.protocols.panel
from benchmarks.faults.campaign import SEATS
from tests.support.provider import Provider

with tempfile.TemporaryDirectory() as home, Provider(lambda _: {"verdict": "APPROVE"}) as provider:
    os.environ.update(provider.env(), MOOT_HOME=home, XDG_CONFIG_HOME=home)
    plan = moot.Source(cwd=None, texts=(moot.Text("plan.md", "A plan."),))
    asyncio.run(moot.review(plan, seats=[seat.model for seat in SEATS.values()]))
