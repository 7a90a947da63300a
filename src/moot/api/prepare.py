"""From a request to a stored verdict or a run that is ready to start.

A hook spends most of its life here, so nothing heavy is imported until a model is needed.
"""

import os
import threading
import time
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from msgspec.structs import replace

from moot import prompts
from moot.api import config
from moot.api.decisions import dismissals_for
from moot.core.base import MootError, digest
from moot.core.result import RESULTS, Coverage, Result, ReviewResult, Usage
from moot.core.seat import Seat
from moot.core.settings import Limits, Settings
from moot.core.spec import Earlier, Protocol, Spec
from moot.core.subject import Pin, Source, Subject
from moot.core.tally import exit_code
from moot.engine.store import Keys, Store
from moot.seats import roster
from moot.subject.git import git
from moot.subject.pin import patch_id, pin, repo_id

NO_MODEL = (
    "No model is set up. Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY,\n"
    "or use --local, which needs no key. `moot init` can help."
)
LIMITS = tuple(Limits.__annotations__)
PANEL_SIZES = {"quick": 2, "standard": 4, "deep": 5}
SMALL_EDIT = 50
LONGEST_QUESTION = 100_000


def prepare(protocol: Protocol, source: Source, question: str, overrides: Mapping[str, Any]) -> Spec | Result:
    if protocol != "review" and not 0 < len(question.strip()) <= LONGEST_QUESTION:
        raise MootError(f"Give a question or proposition of up to {LONGEST_QUESTION:,} characters.")
    pinned = pin(source)
    if pinned.empty and (protocol == "review" or source.git):
        return _nothing(protocol, pinned.title, Coverage(skipped=pinned.skipped))
    settings, notes = config.load(source.cwd, pinned.trees, overrides)
    if protocol == "ask" and "seats" not in overrides:
        settings = _sized(settings)
    seats = _roster(protocol, settings)
    repo = repo_id(source.cwd) if source.cwd is not None else ""
    neutral = Settings()
    incidental = {
        name: getattr(neutral, name) for name in (*LIMITS, "fail_on", "on_inconclusive", "fresh", "dry_run")
    }
    policy = digest(protocol, repo, question, replace(settings, **incidental), seats, prompts.version())
    policy = digest(
        policy, pinned.trees and pinned.trees.policy, [_state(path) for path in settings.checkouts]
    )
    content = digest(policy, pinned.digest)

    with Store() as store:
        stored = None if settings.fresh else _stored(store, content, protocol, settings)
        if stored is not None:
            return stored
        judge = roster.parse([settings.judge])[0] if settings.judge else None
        if not settings.dry_run:
            try:
                roster.check([*seats, *filter(None, [judge])])
            except MootError as unreachable:
                if settings.route != "light" or protocol != "review" or any(map(roster.reachable, seats)):
                    raise
                seats = ()  # As on a fork's pull request, which has no keys: the tools still report.
                notes.append(str(unreachable))
            _warm(seats)
        from moot.subject.freeze import freeze
        from moot.subject.secrets import mask

        subject = freeze(pinned, skip=settings.skip, rules=settings.rules)
        if protocol == "review" and not (
            subject.files or subject.secrets or any(s.unread for s in subject.skipped)
        ):
            if not source.git and {s.reason for s in subject.skipped} == {"binary"}:
                raise MootError(f"{subject.skipped[0].path} is not text. Export it as text, and review that.")
            return _nothing(protocol, pinned.title, Coverage(skipped=subject.skipped))
        seats, judge = _embedded(seats, judge, settings, notes)
        keys = _keys(repo, content, policy, pinned) if protocol == "review" else Keys(repo, content)
        spec = Spec(
            id=os.urandom(4).hex(),
            protocol=protocol,
            created=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            cwd=source.cwd and os.path.abspath(source.cwd),  # noqa: PTH100
            subject=subject,
            question=mask(question.strip()) if question else "",
            settings=settings,
            seats=seats,
            judge=judge,
            seed=int.from_bytes(os.urandom(4)),
            dismissals=dismissals_for(store, repo, pinned.trees),
            earlier=None if settings.fresh or not keys.series else _earlier(store, keys.series, subject),
            notes=tuple(notes),
        )
        return spec if settings.dry_run else store.begin(spec, keys)


def _nothing(protocol: Protocol, title: str, coverage: Coverage) -> Result:
    return RESULTS[protocol](
        id="", status="complete", headline="Nothing to review.", title=title, coverage=coverage
    )


def _sized(settings: Settings) -> Settings:
    """Configured seats serve every protocol, so a panel takes as many of them as its depth calls for."""
    if any("=" in seat for seat in settings.seats):
        return settings
    return replace(settings, seats=tuple(islice(cycle(settings.seats), PANEL_SIZES[settings.depth])))


def _roster(protocol: Protocol, settings: Settings) -> tuple[Seat, ...]:
    if settings.seats or settings.local:
        seats = roster.parse(settings.seats)
        remote = [
            s.model
            for s in (*seats, *roster.parse([settings.judge] if settings.judge else []))
            if s.transport != "local"
        ]
        if settings.local and remote:
            raise MootError(
                f"--local keeps code on this machine, but {remote[0]} is not a local: seat. Drop one of them."
            )
        return seats
    seats = roster.available(settings.tier)
    if not seats and not (protocol == "review" and settings.route == "light"):
        raise MootError(NO_MODEL)
    if protocol != "review":
        return seats
    # With one lab, its model sits twice, so that a claim still meets a reader who did not make it.
    return roster.parse([seats[0].model] * 2) if len(seats) == 1 else seats[:3]


def _embedded(
    seats: Sequence[Seat], judge: Seat | None, settings: Settings, notes: list[str]
) -> tuple[tuple[Seat, ...], Seat | None]:
    """Download the embedded models, and learn what they can do."""
    wanted = [seat for seat in (*seats, judge) if seat and seat.transport == "local"]
    if not wanted and not settings.local:
        return tuple(seats), judge
    from moot.seats import local

    if settings.dry_run:
        notes.append(
            "A dry run downloads no model, so a real run may step down or split the subject further."
        )
        return tuple(seats) or local.preferred(), judge
    default, said = local.prepare(()) if settings.local and not seats else ((), ())
    fetched, more = local.prepare(wanted) if wanted else ((), ())
    notes += [*said, *more]
    ready = dict(zip(wanted, fetched, strict=True))
    return default or tuple(ready.get(seat, seat) for seat in seats), judge and ready.get(judge, judge)


def _warm(seats: Sequence[Seat]) -> None:
    """The provider libraries take most of a second to import, which they can do while git works."""

    def load() -> None:
        from moot.seats import api

        api.warm(seats)

    if any(seat.transport == "api" for seat in seats):
        threading.Thread(target=load).start()  # As a daemon, it would now and then crash the exit.


def _state(checkout: str) -> bytes:
    """Another checkout's commit, since its consumers bear on the verdict. The finder reports a bad one."""
    return git(".", "-C", os.path.expanduser(checkout), "rev-parse", "HEAD", ok=(0, 128))  # noqa: PTH111


def _keys(repo: str, content: str, policy: str, pinned: Pin) -> Keys:
    trees = pinned.trees
    if trees is None or trees.base == trees.head or pinned.texts:
        return Keys(repo, content)
    return Keys(repo, content, digest(policy, trees.base), digest(repo, patch_id(trees)))


def _stored(store: Store, content: str, protocol: Protocol, settings: Settings) -> Spec | Result | None:
    """The verdict that this content already has, or its unfinished run. Never an inconclusive one."""
    for run, status in store.find("content", content):
        result = store.result(run)
        if status == "complete" and result and protocol != "debate":
            if isinstance(result, ReviewResult):
                result = replace(result, fail_on=settings.fail_on)
            return replace(result, reused=True, usage=Usage(), exit_code=exit_code(result))
        if status in ("running", "waiting") and not settings.dry_run:
            spec = store.spec(run)
            limits = {name: getattr(settings, name) for name in (*LIMITS, "fail_on")}
            return replace(spec, settings=replace(spec.settings, **limits))
    return None


def _earlier(store: Store, series: str, subject: Subject) -> Earlier | None:
    """The last debate on this change, if only a small part of the change has been edited since."""
    from moot.subject.delta import delta

    run = next((run for run, status in store.find("series", series, limit=5) if status == "complete"), None)
    result = store.result(run) if run else None
    if not isinstance(result, ReviewResult) or result.route == "light":
        return None
    if result.decision and result.decision.overrides is None:
        return None  # The seats never reached a verdict, so there is none to build on.
    edit = delta(store.spec(result.id).subject, subject)
    if edit is None or not edit.files or any(skipped.unread for skipped in edit.skipped):
        return None
    edited, whole = (sum(file.added + file.removed for file in part.files) for part in (edit, subject))
    if edited >= min(SMALL_EDIT, whole / 2):
        return None
    return Earlier(run=result.id, delta=edit, findings=result.findings, consumers=result.consumers)
