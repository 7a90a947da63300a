"""From a request to a stored verdict or a run that is ready to start.

A hook spends most of its life here, so nothing heavy is imported until a model is needed.
"""

import os
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from moot.api import config, reuse, seating
from moot.api.decisions import dismissals_for
from moot.core.base import MootError, digest
from moot.core.result import RESULTS, Coverage, Result
from moot.core.seat import Seat
from moot.core.settings import Settings
from moot.core.spec import Protocol, Spec
from moot.core.subject import Source, Trees
from moot.engine.store import Keys, Store
from moot.seats import roster
from moot.subject.pin import pin, policy_trees, repo_id

LONGEST_QUESTION = 100_000


def prepare(protocol: Protocol, source: Source, question: str, overrides: Mapping[str, Any]) -> Spec | Result:
    reviewing = protocol == "review"
    if not reviewing and not 0 < len(question.strip()) <= LONGEST_QUESTION:
        raise MootError(f"Give a question or proposition of up to {LONGEST_QUESTION:,} characters.")

    def configured(trees: Trees | None) -> tuple[Settings, list[str]]:
        return config.load(source.cwd, trees or policy_trees(source.cwd), overrides)

    pinned = pin(source, lambda trees: configured(trees)[0].skip)
    if pinned.empty and (reviewing or source.git):
        return _nothing(protocol, pinned.title, Coverage(skipped=pinned.skipped))
    settings, notes = configured(pinned.trees)
    if reviewing:
        settings = replace(settings, judge=None)
    elif protocol == "ask" and "seats" not in overrides:
        settings = seating.sized_for_panel(settings)
    seats = seating.choose(protocol, settings)
    repo = repo_id(source.cwd) if source.cwd is not None else ""
    terms = reuse.terms(pinned, settings, protocol, repo, question, seats)
    content = digest(terms, pinned.digest)

    with Store() as store:
        if not settings.fresh and (stored := reuse.stored(store, content, protocol, settings)):
            if not settings.dry_run:
                store.mark_shown(stored.id)
            return stored
        judge = roster.parse([settings.judge])[0] if settings.judge else None
        if not settings.dry_run:
            seats = seating.reachable(seats, judge, reviewing and settings.route == "light", notes)
            # As a daemon, it would now and then crash the exit.
            threading.Thread(target=_preload, args=(protocol, seats)).start()
        from moot.subject.freeze import freeze
        from moot.subject.secrets import mask

        subject = freeze(pinned, skip=settings.skip, rules=settings.rules)
        if reviewing and not (subject.files or subject.secrets or any(s.unread for s in subject.skipped)):
            if not source.git and {s.reason for s in subject.skipped} == {"binary"}:
                raise MootError(f"{subject.skipped[0].path} is not text. Export it as text, and review that.")
            return _nothing(protocol, pinned.title, Coverage(skipped=subject.skipped))
        seats, judge = seating.fetch_embedded(seats, judge, settings, notes)
        keys = reuse.review_keys(repo, content, terms, pinned) if reviewing else Keys(repo, content)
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
            earlier=None if settings.fresh or not keys.series else reuse.earlier(store, keys.series, subject),
            notes=tuple(notes),
        )
        return spec if settings.dry_run else store.begin(spec, keys)


def _preload(protocol: Protocol, seats: Sequence[Seat]) -> None:
    """Reading the subject leaves the interpreter idle, so that is the time to import what the run will need."""
    from moot.api.execute import preload

    preload(protocol, seats)


def _nothing(protocol: Protocol, title: str, coverage: Coverage) -> Result:
    return RESULTS[protocol](
        id="", status="complete", headline="Nothing to review.", title=title, coverage=coverage
    )
