"""Findings, the views that seats take of them, and the consumers of a change."""

from typing import Literal

from msgspec import Struct

Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low")
Stance = Literal["raised", "upheld", "refuted", "unproven", "minor"]
Standing = Literal["standing", "refuted", "minor", "fixed", "dismissed"]


class Spot(Struct, frozen=True, kw_only=True):
    """Where a quote was found."""

    path: str
    line: int
    end_line: int
    excerpt: str
    """The quoted lines and a few around them, secrets masked, without diff markers."""
    excerpt_line: int
    """The number of the excerpt's first line."""
    side: Literal["head", "base"] = "head"
    """`base` when the quoted code exists only before the change."""


class View(Struct, frozen=True, kw_only=True):
    """What one seat, or one tool, said of a finding in one round."""

    seat: str
    """A seat's name, or a tool's: `ruff`, `semgrep`, `secrets`, `consumers`, `moot`."""
    family: str
    """The seat's lab, or `tool`."""
    round: int
    """1 is the blind round. Tools speak in round 0."""
    stance: Stance
    text: str
    """The seat's own framing of the claim, or the reason for its ruling."""
    severity: Severity | None = None
    probability: float
    evidence: Spot | None = None


class Finding(Struct, frozen=True, kw_only=True):
    """One claimed defect. `severity`, `probability` and `status` sum up `views`."""

    id: str = ""
    path: str = ""
    line: int | None = None
    quote: str = ""
    """Empty for an omission."""
    claim: str
    trigger: str = ""
    """The input or state that sets the defect off, and the path that it takes."""
    severity: Severity
    probability: float
    status: Standing = "standing"
    located: bool = False
    spot: Spot | None = None
    sources: tuple[str, ...] = ()
    """The seats and tools that raised it."""
    views: tuple[View, ...] = ()
    dismissal: str = ""
    """The user's reason, when the status is `dismissed`."""


class Dismissal(Struct, frozen=True, kw_only=True):
    """The user's word that a finding does not matter, for as long as its code stays as it is."""

    path: str
    quote: str
    claim: str
    code: str
    """A fingerprint of the code that the finding is about."""
    reason: str


class Consumer(Struct, frozen=True, kw_only=True):
    """A place that still uses something which the change removes, renames or alters."""

    id: str = ""
    name: str
    kind: str = ""
    """function, class, module, path, config key, environment variable, flag, route, label, column, ..."""
    change: Literal["removed", "renamed", "altered"] = "altered"
    path: str
    line: int | None = None
    text: str = ""
    """The using line, secrets masked."""
    checkout: str = ""
    """The other checkout that holds `path`, or empty for this repository."""
    status: Literal["broken", "fine", "unchecked"] = "unchecked"
    reason: str = ""
    horizon: str = ""
    """How long it can stay stale before it breaks."""


def tool_finding(
    tool: str, claim: str, severity: Severity, probability: float, quote: str, spot: Spot
) -> Finding:
    view = View(
        seat=tool,
        family="tool",
        round=0,
        stance="raised",
        text=claim,
        severity=severity,
        probability=probability,
    )
    return Finding(
        path=spot.path,
        line=spot.line,
        quote=quote,
        claim=claim,
        severity=severity,
        probability=probability,
        located=True,
        spot=spot,
        sources=(tool,),
        views=(view,),
    )
