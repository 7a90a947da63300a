"""A dismissal follows its finding's code when lines move, and lapses when that code changes."""

from collections.abc import Iterable

from moot.core.base import digest
from moot.core.finding import Dismissal, Finding, Spot
from moot.core.subject import Subject
from moot.evidence.merge import group
from moot.evidence.quotes import Locator


def code_at(spot: Spot) -> str:
    """The whole lines that a quote touches, whatever their indentation."""
    lines = spot.excerpt.split("\n")[spot.line - spot.excerpt_line : spot.end_line - spot.excerpt_line + 1]
    return "\n".join(line.strip() for line in lines)


def _fingerprint(subject: Subject, path: str, spot: Spot | None) -> str:
    """A finding without a quote is about all that the change does to its file, or to every file."""
    if spot:
        return digest(code_at(spot))
    files = [file for file in subject.files if file.path == path] or subject.files
    lines = ((file, line) for file in files for line in file.text.split("\n"))
    return digest([line for file, line in lines if file.status == "whole" or line.startswith(("+", "-"))])


def dismissal_of(finding: Finding, subject: Subject, reason: str) -> Dismissal:
    code = _fingerprint(subject, finding.path, finding.spot)
    return Dismissal(path=finding.path, quote=finding.quote, claim=finding.claim, code=code, reason=reason)


def dismissed_for(
    finding: Finding, dismissals: Iterable[Dismissal], subject: Subject, locator: Locator
) -> str:
    """The user's reason, if this is a finding that they dismissed and its code is as it was."""
    for old in (dismissal for dismissal in dismissals if dismissal.path == finding.path):
        same_quote = old.quote == finding.quote
        spot = finding.spot if same_quote else locator.locate(old.path, old.quote, finding.line)
        if _fingerprint(subject, old.path, spot) != old.code:
            continue
        if same_quote and old.claim == finding.claim:
            return old.reason
        twin = Finding(
            path=old.path,
            line=spot.line if spot else None,
            quote=old.quote,
            claim=old.claim,
            severity=finding.severity,
            probability=finding.probability,
            located=spot is not None,
            spot=spot,
        )
        if "secrets" not in finding.sources and len(group([twin, finding])) == 1:
            return old.reason
    return ""
