"""One call to one seat: answered from the journal if it can be, else made within the run's limits."""

import asyncio
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from moot.core.result import Call
from moot.core.seat import Completion, Request, Seat, Tokens
from moot.core.spec import Spec
from moot.engine.budget import Budget, estimate
from moot.engine.halt import Halt, Lost
from moot.engine.store import Store, home
from moot.seats import prices
from moot.seats.base import AwaitingReply, SeatError, Transport
from moot.seats.connect import connect
from moot.subject.secrets import mask

ATTEMPTS = 3
BACKOFF = 0.5
LONGEST_RETRY_WAIT = 60
CALLS_PER_PROVIDER = 16
CLI_TIMEOUTS = 5
"""An agent CLI shows no sign of life until it ends, so it gets this many time-outs."""

_lanes: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[str, asyncio.Semaphore]] = WeakKeyDictionary()


def _lane(seat: Seat) -> asyncio.Semaphore:
    """Shared by all the runs in this process."""
    lanes = _lanes.setdefault(
        asyncio.get_running_loop(), defaultdict(lambda: asyncio.Semaphore(CALLS_PER_PROVIDER))
    )
    provider, prefixed, _ = seat.model.partition(":")
    return lanes[provider if prefixed and "/" not in provider else "endpoint"]


@dataclass
class Sitting:
    """A round in progress."""

    number: int
    part: int = 1
    patience: float | None = None
    """How long a call may send nothing at all. Set once the round could close without it."""
    retries: int = 1
    """For a cut or malformed reply. Resuming a round that failed grants one more."""

    @property
    def key(self) -> str:
        return f"p{self.part}-r{self.number}"


class Caller:
    def __init__(self, spec: Spec, store: Store, on_retry: Callable[[Seat, str], None]) -> None:
        self.budget = Budget(spec, store)
        self.unsent: list[tuple[Seat, Request]] = []
        """What a dry run would have sent."""
        self._spec, self._store, self._on_retry = spec, store, on_retry
        self._deadline = time.monotonic() + spec.settings.deadline
        self._transports: dict[str, Transport] = {}
        self._dead: dict[str, str] = {}

    async def call(self, seat: Seat, request: Request, call: Call, sitting: Sitting) -> Call:
        """Fill in `call` with the seat's answer."""
        if finished := self._store.recall(self._spec.id, f"call/{request.key}", Call):
            return finished
        if self._spec.settings.dry_run:
            self.unsent.append((seat, request))
            raise Halt("Dry run: nothing was sent.")
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return await self._attempt(seat, request, call, sitting)
            except AwaitingReply as pending:
                reason = f"Waiting for file seats. Write the replies, then run `moot resume {self._spec.id}`."
                raise Halt(reason, pending.waiting) from None
            except SeatError as error:
                pause = error.retry_after or BACKOFF * 2**attempt * random.uniform(0.5, 1)
                left = min(LONGEST_RETRY_WAIT, self._deadline - time.monotonic())
                if not error.transient or attempt == ATTEMPTS or pause > left:
                    self._dead[seat.name] = str(error)
                    break
                self._on_retry(seat, f"{error}; trying again")
                await asyncio.sleep(pause)
        raise Lost(self._dead[seat.name])

    async def _attempt(self, seat: Seat, request: Request, call: Call, sitting: Sitting) -> Call:
        async with _lane(seat), self.budget.hold(seat, request) as settle:
            if seat.name in self._dead or time.monotonic() > self._deadline:
                settle(Tokens())
                raise Lost(self._dead[seat.name]) if seat.name in self._dead else self._out_of_time()
            started = time.monotonic()

            def record(key: str, tokens: Tokens, outcome: Call) -> Call:
                seconds = round(time.monotonic() - started, 3)
                outcome = replace(outcome, tokens=tokens, cost_usd=prices.cost(seat, tokens), seconds=seconds)
                self._store.record(self._spec.id, f"call/{key}", outcome)
                return outcome

            try:
                done = await self._watched(seat, request, sitting)
            except SeatError as error:
                failure = replace(call, error=str(error), estimated=error.billed)
                tokens = estimate(request) if error.billed else Tokens()
                record(f"{request.key}/failed-{os.urandom(4).hex()}", tokens, failure)
                if not error.billed:
                    settle(tokens)
                raise
            answer = replace(call, model=done.model or seat.model, reply=mask(done.text), cut=done.cut)
            answer = replace(answer, sources=done.sources, estimated=done.tokens is None)
            answer = record(request.key, done.tokens or estimate(request, done.text), answer)
            settle(answer.tokens)
            return answer

    async def _watched(self, seat: Seat, request: Request, sitting: Sitting) -> Completion:
        """Make the call, and end it if it falls silent. A seat that streams keeps its time."""
        started, heard = time.monotonic(), None
        timeout = self._spec.settings.timeout * (CLI_TIMEOUTS if seat.transport == "cli" else 1)

        def alive() -> None:
            nonlocal heard
            heard = time.monotonic()

        if seat.name not in self._transports:
            self._transports[seat.name] = connect(seat, home() / "seats" / self._spec.id)
        task = asyncio.create_task(self._transports[seat.name].complete(request, alive))
        try:
            while not (await asyncio.wait([task], timeout=0.1))[0]:
                now = time.monotonic()
                streams = seat.transport == "api"
                limit = min(timeout, sitting.patience or timeout) if streams and not heard else timeout
                if now > self._deadline:
                    raise self._out_of_time()
                if now - (heard or started) > limit:
                    raise SeatError(f"sent nothing for {limit:.0f} s", billed=True)
            return task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    def _out_of_time(self) -> Halt:
        seconds = self._spec.settings.deadline
        return Halt(
            f"The deadline of {seconds:g} s has passed. Go on with `moot resume {self._spec.id}`.",
            code="deadline",
        )

    async def close(self) -> None:
        await asyncio.gather(*(transport.close() for transport in self._transports.values()))
