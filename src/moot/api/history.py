"""Reading stored runs."""

import msgspec

from moot.core.base import digest
from moot.core.result import RESULTS, Call, Result, ReviewResult
from moot.core.subject import Trees
from moot.engine.store import Store
from moot.subject.pin import patch_id, repo_id


def load(run: str) -> Result:
    """A run's result, by id, a prefix of one, or `last`."""
    with Store() as store:
        run = store.resolve(run, repo_id("."))
        return store.result(run) or _unfinished(store, run)


def log(limit: int = 20, everywhere: bool = False) -> list[Result]:
    """The newest runs first: this repository's, or all of them if asked or outside one."""
    with Store() as store:
        rows = store.results(None if everywhere else repo_id(".") or None, limit)
        decoder = msgspec.json.Decoder(Result)
        return [decoder.decode(result) if result else _unfinished(store, run) for run, result in rows]


def transcript(run: str) -> list[Call]:
    """Every call, in order. The answers of a round that may still close stay hidden."""
    with Store() as store:
        run = store.resolve(run, repo_id("."))
        calls, result = list(store.entries(run, "call/", Call).values()), store.result(run)
        if result is None or result.waiting:
            closed = [key for key in store.entries(run, "closed/", dict) if not key.endswith("/light")]
            rounds = tuple(f"{key.partition('/')[0]}-" for key in closed)
            calls = [call for call in calls if call.key.startswith(rounds)]
        return calls


def review_of(trees: Trees) -> ReviewResult | None:
    """The newest finished review of the same patch, on whatever base. For merges and rebases."""
    with Store() as store:
        runs = store.find("patch", digest(repo_id(trees.root), patch_id(trees)), limit=20)
        result = next((store.result(run) for run, status in runs if status == "complete"), None)
        return result if isinstance(result, ReviewResult) else None


def _unfinished(store: Store, run: str) -> Result:
    spec = store.spec(run)
    return RESULTS[spec.protocol](
        id=run,
        status="inconclusive",
        headline=f"Still running, or interrupted. `moot resume {run}` finishes it.",
        stopped_by="interrupted",
        title=spec.question or spec.subject.title,
        created=spec.created,
        exit_code=3,
    )
