"""Running a prepared spec over its journal."""

import importlib
from collections.abc import Awaitable, Callable, Sequence

from filelock import AsyncFileLock
from msgspec.structs import replace

from moot import prompts
from moot.core.base import MootError
from moot.core.result import Event, Result
from moot.core.seat import Seat, Tokens
from moot.core.spec import Protocol, Spec
from moot.engine.run import Run
from moot.engine.store import Store, home
from moot.seats import prices

PROTOCOLS = {"review": "review", "ask": "panel", "debate": "debate"}


async def execute(spec: Spec, on_event: Callable[[Event], None]) -> Result:
    on_event(Event(kind="started", run=spec.id, text=f"{spec.protocol} {spec.id}"))
    if spec.settings.dry_run:
        with Store(scratch=True) as store:
            return await _run(Run(spec, store, lambda _: None))
    # One process at a time works on a run, so two commits of the same change pay for it once.
    lock = AsyncFileLock(home() / "locks" / spec.id, run_in_executor=False)
    try:
        await lock.acquire()
    except OSError as error:
        raise MootError(f"Cannot lock the run in {home()}: {error}.") from error
    try:
        with Store() as store:
            result = store.result(spec.id)
            if result is None or result.status != "complete":
                # The user may have dismissed a finding of this very run since it stopped.
                dismissals = dict.fromkeys([*spec.dismissals, *store.dismissals(store.repo(spec.id))])
                spec = replace(spec, dismissals=tuple(dismissals))
                try:
                    result = await _run(Run(spec, store, on_event))
                except MootError:
                    store.forget_if_unused(spec.id)
                    raise
                store.finish(result)
            return result
    finally:
        await lock.release()


def preload(protocol: Protocol, seats: Sequence[Seat]) -> None:
    """Only the first seat's libraries, since a light review may never ask another."""
    if seats and seats[0].transport == "api":
        from moot.seats import api

        api.warm(seats[:1])
        prices.cost(seats[0], Tokens())
    _protocol(protocol)
    prompts.preload()


def _protocol(protocol: Protocol) -> Callable[[Run], Awaitable[Result]]:
    name = PROTOCOLS[protocol]
    rules: Callable[[Run], Awaitable[Result]] = getattr(
        importlib.import_module(f"moot.protocols.{name}"), name
    )
    return rules


async def _run(run: Run) -> Result:
    try:
        return await _protocol(run.spec.protocol)(run)
    finally:
        await run.caller.close()
