"""What a seat returns. A protocol keeps one schema in every round, since a change voids the prompt cache."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from moot.core.finding import Severity

Verdict = Literal["APPROVE", "CHANGES REQUESTED", "BLOCK"]
Probability = Annotated[float, Meta(ge=0, le=1)]


class Claim(Struct, frozen=True, kw_only=True):
    path: str | None = None
    line: int | None = None
    quote: str | None = None
    claim: str
    trigger: str = ""
    severity: Severity
    probability: Probability


class Citation(Struct, frozen=True, kw_only=True):
    path: str = ""
    quote: str = ""


class Ruling(Struct, frozen=True, kw_only=True):
    id: str
    reason: str = ""
    evidence: Citation | None = None
    ruling: Literal["upheld", "refuted", "unproven", "minor"]
    severity: Severity | None = None
    probability: Probability


class Lookup(Struct, frozen=True, kw_only=True):
    kind: Literal["read", "search", "definition", "callers", "before"]
    query: str = ""
    """Literal text for `search`; a name for `definition` and `callers`."""
    path: str = ""
    """The file for `read` and `before`. For the others, a file, folder or glob to narrow to."""
    start: int | None = None
    end: int | None = None


class Check(Struct, frozen=True, kw_only=True):
    """The blast-radius seat's word on a consumer: a listed one by id, or one that it found itself."""

    consumer: str
    status: Literal["broken", "fine", "unchecked"]
    reason: str = ""
    horizon: str = ""


class Concern(Struct, frozen=True, kw_only=True):
    """The common concern behind several findings."""

    name: str
    findings: tuple[str, ...] = ()


class Speech(Struct, frozen=True, kw_only=True):
    """Any reply that may ask for look-ups."""

    position: str = ""
    lookups: tuple[Lookup, ...] = ()


class Reply(Speech, frozen=True, kw_only=True):
    """The part that the gate and the panel share."""

    findings: tuple[Claim, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    changed_because: str = ""


class GateReply(Reply, frozen=True, kw_only=True):
    consumers: tuple[Check, ...] = ()
    concerns: tuple[Concern, ...] = ()
    dissent: str = ""
    verdict: Verdict
