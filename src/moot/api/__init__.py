"""moot's one API. The command line, the hooks, the MCP server and the Slack bot are thin layers over it.

To cancel a run, cancel its task: every finished call is kept, and `resume` goes on from there.
"""

from collections.abc import Callable, Mapping
from typing import Any, Unpack, cast

from msgspec.structs import replace

from moot.api.config import checked
from moot.api.decisions import decide
from moot.api.history import load, log, review_of, transcript
from moot.api.prepare import prepare
from moot.api.stats import stats
from moot.core.result import AskResult, DebateResult, Event, Result, ReviewResult
from moot.core.settings import Limits, Overrides
from moot.core.spec import Protocol, Spec
from moot.core.subject import Source
from moot.engine.store import Store
from moot.subject.pin import repo_id

__all__ = [
    "ask",
    "debate",
    "decide",
    "finish",
    "load",
    "log",
    "prepare",
    "reopen",
    "resume",
    "review",
    "review_of",
    "stats",
    "transcript",
]

OnEvent = Callable[[Event], None]
STAGED = Source(git="staged")
NO_CONTEXT = Source()


async def review(
    source: Source = STAGED, *, on_event: OnEvent | None = None, **options: Unpack[Overrides]
) -> ReviewResult:
    """Review a change, files or a plan."""
    return cast(ReviewResult, await _start("review", source, "", options, on_event))


async def ask(
    question: str,
    source: Source = NO_CONTEXT,
    *,
    on_event: OnEvent | None = None,
    **options: Unpack[Overrides],
) -> AskResult:
    """Put a question to a panel of roles and a judge."""
    return cast(AskResult, await _start("ask", source, question, options, on_event))


async def debate(
    proposition: str,
    source: Source = NO_CONTEXT,
    *,
    on_event: OnEvent | None = None,
    **options: Unpack[Overrides],
) -> DebateResult:
    """Have assigned sides argue a proposition. There is no verdict."""
    return cast(DebateResult, await _start("debate", source, proposition, options, on_event))


async def resume(run: str, *, on_event: OnEvent | None = None, **limits: Unpack[Limits]) -> Result:
    """Go on with a run that is waiting, was interrupted or was inconclusive. No finished call is repeated."""
    return await finish(reopen(run, limits), on_event)


def reopen(run: str, limits: Mapping[str, Any]) -> Spec:
    """The stored spec of a run, under new limits that hold from now on."""
    checked(limits, "the options")
    with Store() as store:
        run = store.resolve(run, repo_id("."))
        spec, earlier = store.spec(run), store.entries(run, "limits/", dict[str, Any])
        if limits:
            store.record(run, f"limits/{len(earlier)}", limits)
    latest = {name: value for given in (*earlier.values(), limits) for name, value in given.items()}
    return replace(spec, settings=replace(spec.settings, **latest))


async def finish(prepared: Spec | Result, on_event: OnEvent | None = None) -> Result:
    """Run what `prepare` or `reopen` returned."""
    if not isinstance(prepared, Spec):
        return prepared
    from moot.api.execute import execute

    return await execute(prepared, on_event or (lambda _: None))


async def _start(
    protocol: Protocol, source: Source, question: str, options: Mapping[str, Any], on_event: OnEvent | None
) -> Result:
    import asyncio

    return await finish(await asyncio.to_thread(prepare, protocol, source, question, options), on_event)
