"""Findings as a CI system takes them: each with a level, a message and a place that really exists."""

from typing import Literal

from msgspec import Struct

from moot.core.finding import Finding
from moot.core.result import Result
from moot.core.tally import blockers
from moot.report import outline, wording
from moot.report.wording import joined


class Alert(Struct, frozen=True):
    finding: Finding
    level: Literal["error", "warning", "note"]
    message: str
    path: str
    """Empty unless moot has seen the file: a model may name any path."""
    lines: tuple[int, int] | None
    """First and last, in the file as it is after the change."""


def alerts(result: Result) -> list[Alert]:
    """One for each standing finding."""
    return [_alert(result, finding) for finding in result.findings if finding.status == "standing"]


def _alert(result: Result, finding: Finding) -> Alert:
    level: Literal["error", "warning", "note"] = "note"
    if blockers([finding], outline.fail_on(result) or "high"):
        level = "error"
    elif blockers([finding], "medium"):
        level = "warning"
    spot = finding.spot
    lines = (spot.line, spot.end_line) if spot and spot.side == "head" and spot.line > 0 else None
    known = finding.located or finding.path in result.coverage.read
    message = joined(
        finding.claim,
        finding.trigger and f"Trigger: {finding.trigger}",
        "" if lines else f"Where: {wording.place(finding)}",
        joined(wording.odds(finding.probability), wording.support(finding), *wording.caveats(result)),
        by="\n",
    )
    return Alert(finding, level, message, spot.path if spot else finding.path if known else "", lines)


def gaps(result: Result) -> list[str]:
    """What the run lacked, which a list of findings would not show."""
    unread = [f"Not read: {s.path}: {s.reason}" for s in result.coverage.skipped if s.unread]
    return unread + [f"Lost seat: {s.name}: {s.problem}" for s in result.seats if s.status == "lost"]
