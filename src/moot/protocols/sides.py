"""Who argues which side of a debate, and who keeps its record. The same spec always gives the same seats."""

from collections.abc import Iterable, Sequence
from itertools import count

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.debate import SIDES
from moot.core.seat import Seat
from moot.core.spec import Spec

SPELLINGS = {"alternative": "alt", "skeptic": "sceptic"}


def debaters(spec: Spec) -> list[Seat]:
    """Named sides first. Each open side then goes to a seat from the lab that has the fewest so far."""
    sides: dict[str, Seat] = {}
    for seat in (seat for seat in spec.seats if seat.role):
        side = SPELLINGS.get(seat.role.lower(), seat.role.lower())
        if side not in SIDES or side in sides:
            fault = "is named twice" if side in sides else "is not a side"
            raise MootError(
                f"{seat.role!r} {fault}. Give --seat pro=MODEL, con=, alt= or sceptic=, once each, "
                "and --scribe MODEL for the scribe."
            )
        sides[side] = seat
    free = [seat for seat in spec.seats if not seat.role]
    thirds = ("sceptic", "alt") if spec.settings.premortem else ("alt", "sceptic")
    alone = len(spec.seats) == 1
    for side in ("pro", "con", *thirds[: 2 if spec.settings.seats and not alone else 1]):
        if side not in sides and free:
            labs = [seat.family for seat in sides.values()]
            sides[side] = min(free, key=lambda seat: labs.count(seat.family))
            free.remove(sides[side])
        elif side not in sides and alone and len(sides) < 3:
            sides[side] = again(spec.seats[0], side, sides.values())
    return [replace(sides[side], role=side) for side in SIDES if side in sides]


def clerks(spec: Spec, seated: Sequence[Seat], lost: Iterable[str]) -> list[Seat]:
    """Models for the scribe's work, best first: the user's choice, one that does not argue, then the
    debaters' own, with pro's and con's last. A debater's model that has failed is not asked again."""
    names, failed = {seat.name for seat in seated}, set(lost)
    outsiders = [seat for seat in spec.seats if seat.name not in names]
    insiders = [seat for seat in reversed(seated) if seat.name not in failed]
    return list({s.model: s for s in (*filter(None, [spec.judge]), *outsiders, *insiders)}.values())


def again(seat: Seat, role: str, seated: Iterable[Seat]) -> Seat:
    """The same model in another role, under a name that no seat has yet."""
    taken = {other.name for other in seated}
    names = (seat.model if n == 1 else f"{seat.model}#{n}" for n in count(1))
    return replace(seat, name=next(name for name in names if name not in taken), role=role)
