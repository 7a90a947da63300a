"""All that a run needs, saved before its first call. Resuming is running it again over the journal."""

from typing import Literal

from msgspec import Struct

from moot.core.finding import Consumer, Dismissal, Finding
from moot.core.seat import Seat
from moot.core.settings import Settings
from moot.core.subject import Subject

Protocol = Literal["review", "ask", "debate"]


class Earlier(Struct, frozen=True, kw_only=True):
    """A finished debate on an earlier version of the same change."""

    run: str
    delta: Subject
    """What has changed since."""
    findings: tuple[Finding, ...]
    consumers: tuple[Consumer, ...]


class Spec(Struct, frozen=True, kw_only=True):
    id: str
    protocol: Protocol
    created: str
    cwd: str | None
    subject: Subject
    question: str = ""
    """The question or proposition, masked."""
    settings: Settings
    seats: tuple[Seat, ...]
    """The seats that the user named, or else one for each lab within reach. The protocol seats them."""
    judge: Seat | None = None
    seed: int = 0
    """Shuffles the order in which peers appear."""
    dismissals: tuple[Dismissal, ...] = ()
    earlier: Earlier | None = None
    notes: tuple[str, ...] = ()
