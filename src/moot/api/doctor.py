"""Trying everything that a run depends on, and naming the fix for whatever fails."""

import asyncio
import time
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import Literal

from msgspec import Struct

from moot.api import config
from moot.api.seating import NO_MODEL
from moot.api.setup import EXTRAS, missing_extra
from moot.core.base import MootError
from moot.core.seat import Message, Request, Seat
from moot.core.settings import Settings
from moot.core.tally import labs
from moot.engine.schema import parse, strict_schema
from moot.engine.store import Store, home
from moot.seats import roster
from moot.seats.api import warm
from moot.seats.base import SeatError
from moot.seats.connect import connect
from moot.subject import repository, revisions
from moot.subject.git import git


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "note", "failed"]
    detail: str
    """What was found, and the fix if one is needed."""


class Pong(Struct, frozen=True):
    ready: bool


async def examine(named: Sequence[str] = (), timeout: float = 60) -> list[Check]:
    """With no seats named, it tries those that a run in this folder would use."""
    checks = [_attempt("git", _git), _attempt("store", _store)]
    for extra in EXTRAS:
        fix = missing_extra(extra)
        checks.append(Check(f"{extra} extra", "note" if fix else "ok", fix or "installed"))
    try:
        repo = repository.find(".")
        trees = revisions.snapshot(repo) if repo else None
        settings, notes = config.load(".", trees, {"seats": named} if named else {})
    except MootError as error:
        return [*checks, _failed("config", error)]
    path = config.user_file()
    checks.append(Check("config", "ok", str(path) if path.exists() else f"no {path}, so the defaults apply"))
    checks += [Check("config", "note", note) for note in notes]
    try:
        seats = _seats(settings)
    except MootError as error:
        return [*checks, _failed("seats", error)]
    await asyncio.to_thread(warm, seats)  # Importing the SDKs is no part of a seat's time.
    checks += await asyncio.gather(*(_try(seat, timeout) for seat in seats))
    if labs(seats) == 1 and not named:
        checks.append(Check("labs", "note", "One lab only. Add another lab's key, then run `moot init`."))
    return checks


def _failed(name: str, error: Exception) -> Check:
    return Check(name, "failed", " ".join(str(error).splitlines()))


def _attempt(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", look())
    except (MootError, OSError) as error:
        return _failed(name, error)


def _git() -> str:
    return git(".", "--version").decode(errors="replace").strip()


def _store() -> str:
    with Store(), TemporaryFile(dir=home()):
        return str(home())


def _seats(settings: Settings) -> list[Seat]:
    """Each model once, however often it sits."""
    seats = roster.parse(settings.seats)
    if settings.local and not seats:
        from moot.seats import local

        seats, _ = local.prepare(())
    if not (seats := seats or roster.available(settings.tier)):
        raise MootError(NO_MODEL)
    judges = roster.parse([settings.judge] if settings.judge else [])
    if settings.local and (remote := [s.model for s in (*seats, *judges) if s.transport != "local"]):
        raise MootError(f"`local` is set, but {remote[0]} is not a local: seat. Drop one of them.")
    return list({seat.model: seat for seat in (*seats, *judges)}.values())


async def _try(seat: Seat, timeout: float) -> Check:
    if seat.transport == "file":
        return Check(seat.model, "note", "A file seat is answered by hand, so it was not tried.")
    try:
        roster.check([seat])
        if seat.transport == "local":
            from moot.seats import local

            seat = (await asyncio.to_thread(local.prepare, [seat]))[0][0]
        started = time.monotonic()
        text = await _ping(seat, timeout)
    except (MootError, SeatError) as error:
        return _failed(seat.model, error)
    except TimeoutError:
        return Check(
            seat.model, "failed", f"No answer in {timeout:g} s. Check the network, or raise --timeout."
        )
    try:
        parse(text, Pong)
    except ValueError as error:
        return Check(
            seat.model, "failed", f"Its reply does not fit the schema ({error}). Choose another model."
        )
    if seat.toy:
        return Check(seat.model, "note", "It answers, but is too small to review: its runs are smoke tests.")
    return Check(seat.model, "ok", f"answered in {time.monotonic() - started:.1f} s")


async def _ping(seat: Seat, timeout: float) -> str:
    request = Request(
        key="doctor",
        system="This is a connection test.",
        messages=(Message("user", 'Reply with {"ready": true}.'),),
        schema=strict_schema(Pong),
        max_tokens=min(seat.max_tokens, 2_000),
    )
    transport = connect(seat, home())
    try:
        return (await asyncio.wait_for(transport.complete(request, lambda: None), timeout)).text
    finally:
        await transport.close()
