"""What earlier runs can spare this one: a stored verdict, a run to pick up, or findings to build on."""

import os

from msgspec.structs import replace

from moot import prompts
from moot.core.base import digest
from moot.core.result import Result, ReviewResult, Usage
from moot.core.settings import Limits, Settings
from moot.core.spec import Earlier, Protocol, Spec
from moot.core.subject import Pin, Subject
from moot.core.tally import exit_code
from moot.engine.store import Keys, Store
from moot.subject.git import git
from moot.subject.pin import patch_id

LIMITS = tuple(Limits.__annotations__)
INCIDENTAL = (*LIMITS, "fail_on", "on_inconclusive", "fresh", "dry_run")
"""Settings under which the seats would have said the same."""
SMALL_EDIT = 50


def terms(pinned: Pin, settings: Settings, *more: object) -> str:
    """A fingerprint of all but the subject that shapes a verdict."""
    neutral = replace(settings, **{name: getattr(Settings(), name) for name in INCIDENTAL})
    checkouts = [_state(path) for path in settings.checkouts]
    return digest(more, neutral, prompts.version(), pinned.trees and pinned.trees.policy, checkouts)


def _state(checkout: str) -> bytes:
    """Another checkout's commit, since its consumers bear on the verdict. The finder reports a bad one."""
    return git(".", "-C", os.path.expanduser(checkout), "rev-parse", "HEAD", ok=(0, 128))  # noqa: PTH111


def review_keys(repo: str, content: str, policy: str, pinned: Pin) -> Keys:
    trees = pinned.trees
    if trees is None or trees.base == trees.head or pinned.texts:
        return Keys(repo, content)
    return Keys(repo, content, digest(policy, trees.base), digest(repo, patch_id(trees)))


def stored(store: Store, content: str, protocol: Protocol, settings: Settings) -> Spec | Result | None:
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


def earlier(store: Store, series: str, subject: Subject) -> Earlier | None:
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
