"""The hard cap on a run's spending. No call starts unless its worst case fits."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable, Iterable
from typing import NamedTuple

from moot.core.seat import Request, Seat, Tokens
from moot.core.spec import Spec
from moot.engine.halt import Halt
from moot.engine.store import Store
from moot.seats import prices

CHARS_PER_TOKEN = 4
SEARCH_TOKENS = 60_000
"""Allowed for the pages that a provider's web search adds to the prompt, and for its fee."""


class Charge(NamedTuple):
    usd: float = 0.0
    tokens: int = 0
    """Counted only where the price is unknown."""


def charge(seat: Seat, tokens: Tokens) -> Charge:
    usd = prices.cost(seat, tokens)
    return Charge(tokens=tokens.input + tokens.output) if usd is None else Charge(usd=usd)


def total(charges: Iterable[Charge]) -> Charge:
    listed = list(charges)
    return Charge(sum(c.usd for c in listed), sum(c.tokens for c in listed))


def _sent(request: Request) -> str:
    return "".join([request.system, str(request.schema or ""), *(m.text for m in request.messages)])


def estimate(request: Request, reply: str = "") -> Tokens:
    return Tokens(input=len(_sent(request)) // CHARS_PER_TOKEN, output=len(reply) // CHARS_PER_TOKEN)


def worst_case(request: Request) -> Tokens:
    """No tokeniser makes more than a token of each byte, so this bound needs no tokeniser."""
    size = len(_sent(request).encode()) + SEARCH_TOKENS * request.search
    return Tokens(input=size, cache_written=size * request.cache, output=request.max_tokens)


def charges(store: Store, run: str) -> dict[str, Charge]:
    """A call that was never settled, as after a kill, may have been billed in full."""
    return store.entries(run, "held/", Charge) | store.entries(run, "charged/", Charge)


class Budget:
    def __init__(self, spec: Spec, store: Store) -> None:
        self._run, self._settings, self._store = spec.id, spec.settings, store
        self._charges = charges(store, spec.id)
        self._open: set[str] = set()
        self._settled = asyncio.Event()

    def require(self, need: Charge, what: str) -> None:
        """Halt unless `need` fits beside all that the finished calls have cost."""
        spent = total(c for key, c in self._charges.items() if key not in self._open)
        if spent.usd + need.usd > self._settings.budget:
            raise Halt(
                f"{what} could cost ${need.usd:.3f}, and ${spent.usd:.3f} of the ${self._settings.budget:g} "
                f"budget is used. Go on with `moot resume {self._run} --budget USD`.",
                code="budget",
            )
        if spent.tokens + need.tokens > self._settings.token_budget:
            raise Halt(
                f"{what} could pass the budget of {self._settings.token_budget:,} tokens for models without a "
                f"known price. Go on with `moot resume {self._run} --token-budget N`.",
                code="budget",
            )

    @contextlib.asynccontextmanager
    async def hold(self, seat: Seat, request: Request) -> AsyncIterator[Callable[[Tokens], None]]:
        """Reserve a call's worst case, which stays charged unless the caller settles for the real use."""
        need = charge(seat, worst_case(request))
        while True:
            self.require(need, "The next call")
            held = total([need, *self._charges.values()])
            if not self._open or (
                held.usd <= self._settings.budget and held.tokens <= self._settings.token_budget
            ):
                break
            self._settled.clear()
            await self._settled.wait()
        key = f"{request.key}/{os.urandom(4).hex()}"

        def book(kind: str, amount: Charge) -> None:
            self._charges[key] = amount
            if amount != Charge() or need != Charge():
                self._store.record(self._run, f"{kind}/{key}", amount)

        book("held", need)
        self._open.add(key)
        try:
            yield lambda tokens: book("charged", charge(seat, tokens))
        finally:
            self._open.discard(key)
            self._settled.set()
