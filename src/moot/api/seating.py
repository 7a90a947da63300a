"""Which seats a run gets, and getting them ready."""

from collections.abc import Sequence
from itertools import cycle, islice

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.seat import Seat
from moot.core.settings import Settings
from moot.core.spec import Protocol
from moot.seats import roster

NO_MODEL = (
    "No model is set up. Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY,\n"
    "or use --local, which needs no key. `moot init` can help."
)


def sized_for_panel(settings: Settings) -> Settings:
    """Configured seats serve every protocol, so a panel takes as many of them as its depth calls for."""
    from moot.protocols.lineup import panel_size

    if any("=" in seat for seat in settings.seats):
        return settings
    return replace(settings, seats=tuple(islice(cycle(settings.seats), panel_size(settings))))


def choose(protocol: Protocol, settings: Settings) -> tuple[Seat, ...]:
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


def reachable(seats: tuple[Seat, ...], judge: Seat | None, light: bool, notes: list[str]) -> tuple[Seat, ...]:
    """Refuse a roster that lacks a key. Only a light review goes on without, as on a fork's pull request."""
    try:
        roster.check([*seats, *filter(None, [judge])])
    except MootError as unreachable:
        if not light or any(map(roster.reachable, seats)):
            raise
        notes.append(str(unreachable))
        return ()
    return seats


def fetch_embedded(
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
