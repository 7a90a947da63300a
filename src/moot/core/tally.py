"""The counting rules. Only this code counts: no model's own tally is ever used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import floor
from statistics import fmean
from typing import TypeVar

from msgspec.structs import replace

from moot.core.finding import SEVERITIES, Finding, Severity, Standing, View
from moot.core.reply import Verdict
from moot.core.result import Result, ReviewResult
from moot.core.seat import Seat

T = TypeVar("T")

LIKELY = 0.5
VERDICTS: tuple[Verdict, ...] = ("APPROVE", "CHANGES REQUESTED", "BLOCK")


def labs(seats: Iterable[Seat]) -> int:
    return len({seat.family for seat in seats})


def has_quorum(present: Sequence[Seat], roster: Sequence[Seat]) -> bool:
    """Two labs. A roster of one lab needs two of its seats, or its only one."""
    return labs(present) >= 2 if labs(roster) >= 2 else len(present) >= min(2, len(roster))


def majority(votes: Mapping[Seat, T]) -> T | None:
    """What more than half of the labs vote for. Seats of one lab share its vote."""
    seats = Counter(seat.family for seat in votes)
    shares: dict[T, float] = defaultdict(float)
    for seat, vote in votes.items():
        shares[vote] += 1 / seats[seat.family]
    return next((vote for vote, share in shares.items() if share > len(seats) / 2 + 1e-9), None)


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=VERDICTS.index)


def at_least(severity: Severity, bar: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(bar)


def blockers(findings: Iterable[Finding], bar: Severity = "high") -> list[Finding]:
    """The standing findings at this severity or above that are more likely true than not."""
    standing = (finding for finding in findings if finding.status == "standing")
    return [f for f in standing if at_least(f.severity, bar) and f.probability >= LIKELY]


def latest_views(finding: Finding) -> list[View]:
    return list({view.seat: view for view in finding.views}.values())


def holders(finding: Finding) -> list[View]:
    return [view for view in latest_views(finding) if view.stance in ("raised", "upheld")]


def sum_up(finding: Finding) -> Finding:
    """Derive a finding's severity, probability and status from its views.

    Doubt without evidence lowers nothing, so that headcount cannot dilute a finding. It falls when
    those who held it give it up, or when a refutation goes unanswered.
    """
    latest, held = latest_views(finding), holders(finding)
    voices = held or [view for view in latest if view.seat in finding.sources]
    likely = [view for view in voices if view.probability >= LIKELY] or voices
    severity = min((view.severity or finding.severity for view in likely), key=SEVERITIES.index)
    by_lab = defaultdict(list)
    for view in likely:
        if (view.severity or finding.severity) == severity:
            by_lab[view.family].append(view.probability)
    probability = floor(fmean(fmean(lab) for lab in by_lab.values()) * 1000 + 1e-6) / 1000

    refuted_in = max((view.round for view in latest if view.stance == "refuted"), default=None)
    minor = sum(view.stance == "minor" for view in latest)
    status: Standing = "standing"
    if finding.dismissal:
        status = "dismissed"
    elif refuted_in is not None and not any(v.stance == "upheld" and v.round >= refuted_in for v in held):
        status = "refuted"
    elif minor > len(held) and not (at_least(severity, "high") and probability >= LIKELY):
        status = "minor"
    return replace(finding, severity=severity, probability=probability, status=status)


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Standing before folded, likely before doubtful, then by severity, probability and support."""

    def order(f: Finding) -> tuple[bool, bool, int, float, int]:
        severity = SEVERITIES.index(f.severity)
        return f.status != "standing", f.probability < LIKELY, severity, -f.probability, -len(holders(f))

    return tuple(sorted(findings, key=order))


def bounded(verdict: Verdict, findings: Sequence[Finding]) -> Verdict:
    """A blocker cannot be outvoted, and a vote cannot rest on what the user has dismissed."""
    if blockers(findings):
        return strictest([verdict, "CHANGES REQUESTED"])
    # Dismissing a nit must not lift a vote that may rest on something graver, however doubtful.
    standing = [finding for finding in findings if finding.status == "standing"]
    if verdict != "APPROVE" and any(
        finding.status == "dismissed" and all(at_least(finding.severity, f.severity) for f in standing)
        for finding in findings
    ):
        return "CHANGES REQUESTED" if blockers(findings, "medium") else "APPROVE"
    return verdict


def summary(findings: Sequence[Finding]) -> str:
    standing, serious = sum(finding.status == "standing" for finding in findings), len(blockers(findings))
    if not standing:
        return "No finding stands."
    return f"{standing} finding{' stands' if standing == 1 else 's stand'}, {serious or 'none'} serious."


def exit_code(result: Result) -> int:
    if result.status != "complete":
        return 4 if result.status == "waiting" else 3
    if isinstance(result, ReviewResult) and result.fail_on and not result.decision:
        return int(result.verdict == "BLOCK" or bool(blockers(result.findings, result.fail_on)))
    return int(result.verdict in ("CHANGES REQUESTED", "BLOCK", "FAIL"))
