"""Running a prepared spec over its journal."""

import importlib
from collections.abc import Callable

from filelock import AsyncFileLock
from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.result import Event, Result
from moot.core.spec import Spec
from moot.engine.run import Run
from moot.engine.store import Store, home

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


async def _run(run: Run) -> Result:
    name = PROTOCOLS[run.spec.protocol]
    try:
        result: Result = await getattr(importlib.import_module(f"moot.protocols.{name}"), name)(run)
        return result
    finally:
        await run.caller.close()
