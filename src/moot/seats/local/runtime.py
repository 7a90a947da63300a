"""The queue in front of the CPU, and the models that are loaded behind it."""

import asyncio
import contextlib
import os
import sys
import tempfile
from collections.abc import Callable
from typing import IO, Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from moot.seats.base import SeatError
from moot.seats.local.model import Model, memory_free, memory_needed

PULSE = 1.0
"""Seconds between signs of life."""


class Worker(NamedTuple):
    process: asyncio.subprocess.Process
    log: IO[bytes]


class Runtime:
    """Runs one call at a time, since each uses every core."""

    def __init__(self) -> None:
        self.workers: dict[Model, Worker] = {}
        self.users: dict[object, Model] = {}
        self.turn = asyncio.Lock()
        self.room = memory_free()

    async def chat(self, user: object, model: Model, body: dict[str, Any]) -> bytes:
        self.users[user] = model
        async with self.turn:
            process, log = self.workers.get(model) or await self._load(model)
            assert process.stdin and process.stdout
            try:
                process.stdin.write(msgspec.json.encode(body) + b"\n")
                if (reply := await process.stdout.readline()).endswith(b"\n"):
                    return reply
                log.seek(0)
                said = log.read().decode(errors="replace").strip().splitlines()
                errors = [line.partition(" E ")[2] for line in said if " E " in line]
                reason = next(iter(errors or said[-1:]), "memory may have run out")
                raise SeatError(f"the embedded runtime stopped: {reason}")
            except BaseException:
                await self._unload(model)
                raise

    async def leave(self, user: object) -> None:
        """Unload a model once its last user has gone."""
        model = self.users.pop(user, None)
        if model in self.workers and model not in self.users.values():
            await self._unload(model)
        if not self.users:  # A server's next run should see the memory that is free by then.
            self.room = memory_free()

    async def _load(self, model: Model) -> Worker:
        # Seats speak in rotation, so the model loaded last is the one whose turn is furthest off.
        while self.workers and sum(memory_needed(m.size) for m in (model, *self.workers)) > self.room:
            await self._unload(next(reversed(self.workers)))
        log = tempfile.TemporaryFile()  # noqa: SIM115
        process = await asyncio.create_subprocess_exec(
            # The working directory is the untrusted repository. -P, and a hook's -E, keep it off the import path.
            *(sys.executable, "-P", *["-E"] * sys.flags.ignore_environment),
            *("-m", "moot.seats.local.worker", model.path, str(model.window)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            # Threads that spin while they wait become many times slower once anything else wants a core.
            env={"GOMP_SPINCOUNT": "2000", **os.environ},
            limit=2**24,
            start_new_session=True,
        )
        self.workers[model] = Worker(process, log)
        return self.workers[model]

    async def _unload(self, model: Model) -> None:
        if worker := self.workers.pop(model, None):
            with contextlib.suppress(ProcessLookupError):
                worker.process.kill()
            worker.log.close()
            await worker.process.communicate()


_runtimes: WeakKeyDictionary[asyncio.AbstractEventLoop, Runtime] = WeakKeyDictionary()


def shared() -> Runtime:
    loop = asyncio.get_running_loop()
    if loop not in _runtimes:
        _runtimes[loop] = Runtime()
    return _runtimes[loop]


async def pulse(alive: Callable[[], None]) -> None:
    while True:
        alive()
        await asyncio.sleep(PULSE)
