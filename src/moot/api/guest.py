"""A seat for the calling agent, which may well be the author of what is under review."""

from collections.abc import Mapping
from typing import Any

from moot.api.prepare import prepare
from moot.core.base import MootError
from moot.core.debate import SIDES
from moot.core.spec import Protocol, Spec
from moot.core.subject import Source
from moot.protocols.lineup import line_up
from moot.protocols.sides import clerks, debaters
from moot.seats import roster
from moot.seats.catalog import catalog, lab_named, lab_of


def guest_seat(declared: str) -> str:
    """The file seat of an agent from this lab. An unknown lab would pass for one more opinion."""
    word = declared.strip().lower()
    if not (lab := lab_named(word) or lab_of(word)):
        raise MootError(f"{declared!r} is not a known lab. Give one of: {', '.join(catalog().labs)}.")
    return f"file:{lab}/agent"


def with_guest(
    guest: str, protocol: Protocol, source: Source, question: str, options: Mapping[str, Any]
) -> dict[str, Any]:
    """`options`, with the guest in the place of its lab's seat. It never sits alone, nor as the judge."""
    usual = prepare(protocol, source, question, {**options, "dry_run": True, "fresh": True})
    if not isinstance(usual, Spec):
        return dict(options)
    if protocol == "review":
        # A light review could rest on the guest's word alone.
        seats, terms = list(usual.seats), {"route": "full"}
    elif protocol == "ask":
        lineup = line_up(usual)
        seats, terms = lineup.seats, {"judge": lineup.judges[0].model}
    else:
        seats = debaters(usual)
        terms = {"judge": clerks(usual, seats, ())[0].model}
    if not seats:
        raise MootError(
            "No other model is set up, and you cannot sit alone. Ask the user to run `moot init`."
        )

    lab, role = roster.parse([guest])[0].family, ""
    kin = [place for place, seat in enumerate(seats) if seat.family == lab]
    if kin and len(seats) > 1:
        role = seats.pop(kin[-1]).role
    elif protocol == "debate" and len(seats) == len(SIDES):
        role = seats.pop().role
    return {**options, **terms, "seats": [*(f"{s.role}={s.model}" for s in seats), f"{role}={guest}"]}
