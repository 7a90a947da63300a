"""Who sits on a panel, in which role, and who may judge it."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle, islice

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from moot import prompts
from moot.core.base import MootError
from moot.core.seat import Seat
from moot.core.settings import Role, Settings
from moot.core.spec import Spec
from moot.seats import roster

FACT_CHECKER = "fact checker"
QUICK_SEATS = 2


class Lineup(Struct, frozen=True):
    seats: list[Seat]
    judges: list[Seat]
    """The judge, and then those who would stand in."""
    researcher: Seat | None
    """Searches the web for the fact checker, under its own name, so that a failed search costs no vote."""
    roles: dict[str, Role]


def line_up(spec: Spec) -> Lineup:
    roles = _roles(spec.settings)
    seats = _named(spec, roles) if spec.settings.seats else _spread(spec, roles)
    searchers = sorted((s for s in seats if s.can_search), key=lambda seat: seat.role != FACT_CHECKER)
    checked = searchers and any(seat.role == FACT_CHECKER for seat in seats)
    researchers = [replace(searchers[0], role="research")] if checked else []
    everyone = roster.uniquely_named([*seats, *researchers, *_judges(spec, seats)])
    panel, others = everyone[: len(seats)], everyone[len(seats) :]
    return Lineup(panel, others[len(researchers) :], others[0] if researchers else None, roles)


def panel_size(settings: Settings) -> int:
    return QUICK_SEATS if settings.depth == "quick" else len(_wanted(settings, _roles(settings)))


def _roles(settings: Settings) -> dict[str, Role]:
    built_in = msgspec.convert(prompts.data("panel/roles"), dict[str, Role])
    return built_in | {_spelled(name, built_in) or name: role for name, role in settings.roles.items()}


def _spelled(name: str, roles: Iterable[str]) -> str | None:
    """`devils-advocate` is the devil's advocate."""
    letters = re.sub(r"[\W_]", "", name.casefold())
    return next((role for role in roles if re.sub(r"[\W_]", "", role.casefold()) == letters), None)


def _wanted(settings: Settings, roles: Iterable[str]) -> list[str]:
    """The roles for this depth, with those first that a small panel needs most."""
    first, *rest = (role for role in roles if role != FACT_CHECKER)
    return [first, *[FACT_CHECKER] * (settings.depth == "deep"), *rest]


def _named(spec: Spec, roles: dict[str, Role]) -> list[Seat]:
    """Exactly the user's seats. Those without a role take the ones that are left."""
    given = {seat: _known(seat.role, roles) for seat in spec.seats if seat.role}
    wanted = _wanted(spec.settings, roles)
    free = [seat for seat in spec.seats if seat not in given]
    left = [*(role for role in wanted if role not in given.values()), *islice(cycle(wanted), len(free))]
    dealt = given | dict(zip(free, _dealt(free, left), strict=True))
    return [replace(seat, role=dealt[seat]) for seat in spec.seats]


def _known(name: str, roles: dict[str, Role]) -> str:
    if role := _spelled(name, roles):
        return role
    typed = [re.sub(r"\s", "-", role).replace("'", "") for role in roles]
    close = difflib.get_close_matches(name.casefold(), typed, n=1, cutoff=0.5)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    raise MootError(
        f"There is no role {name!r}. {hint}The roles are: {', '.join(typed)}.\n"
        "Add your own under [roles.NAME] in moot.toml."
    )


def _spread(spec: Spec, roles: dict[str, Role]) -> list[Seat]:
    """Every lab sits once before any sits twice. The lab of the user's judge sits last, if at all."""
    wanted = _wanted(spec.settings, roles)[: panel_size(spec.settings)]
    labs = sorted(spec.seats, key=lambda seat: spec.judge is not None and seat.family == spec.judge.family)
    seats = list(islice(cycle(labs), len(wanted)))
    return [replace(seat, role=role) for seat, role in zip(seats, _dealt(seats, wanted), strict=True)]


def _dealt(seats: Sequence[Seat], roles: Sequence[str]) -> list[str]:
    """A role for each seat, in order, but with the fact checker's moved to a seat that can search."""
    dealt = list(roles[: len(seats)])
    able = [place for place, seat in enumerate(seats) if seat.can_search]
    if FACT_CHECKER in dealt and able and (place := dealt.index(FACT_CHECKER)) not in able:
        dealt[place], dealt[able[0]] = dealt[able[0]], FACT_CHECKER
    return dealt


def _judges(spec: Spec, panel: Sequence[Seat]) -> list[Seat]:
    """The user's judge, then the labs with the fewest seats. A roster that the user chose is never left."""
    settings, seated = spec.settings, Counter(seat.family for seat in panel)
    lighter = settings.depth == "quick" and not (settings.seats or settings.local)
    pool = (lighter and roster.available("mini")) or spec.seats
    ranked = [*filter(None, [spec.judge]), *sorted(pool, key=lambda seat: seated[seat.family])]
    return list({seat.model: replace(seat, role="judge") for seat in ranked}.values())
