"""First use: what this machine can reach, a roster from it, and the configuration that names that roster."""

import os
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from moot.api import config
from moot.core.base import MootError
from moot.core.seat import Seat, Tier
from moot.seats import roster
from moot.seats.catalog import catalog, endpoint, variable
from moot.subject import repository
from moot.subject.text import decode

EXTRAS = {"mcp": "mcp", "slack": "slack_bolt", "local": "xllamacpp"}
"""Each extra, and a module that comes with it."""
SEATS = 3


def missing_extra(extra: str) -> str | None:
    if find_spec(EXTRAS[extra]):
        return None
    return f"The `{extra}` extra is not installed. In moot's checkout: pip install '.[{extra}]'"


def keys_found() -> list[str]:
    """The variables that hold a key. Never their values."""
    return [key for provider in catalog().providers.values() for key in provider.keys if variable(key)]


def variables_for(seats: Sequence[Seat]) -> list[str]:
    """The variables, of those that are set, which a process needs in order to reach these seats."""
    ends = [endpoint(seat.model) for seat in seats if seat.transport == "api"]
    return list(dict.fromkeys(n for to in ends for n in (to.key_variable, to.url_variable) if variable(n)))


def propose(chosen: Sequence[str] = (), tier: Tier = "full") -> list[str]:
    """The chosen seats, then one from each other lab that a key reaches, up to three. A lone seat sits
    twice, so that a claim still meets a reader who did not make it."""
    seats = roster.parse(chosen)
    roster.check(seats)
    others = [s.model for s in roster.available(tier) if s.family not in {seat.family for seat in seats}]
    proposed = [*chosen, *others[: max(0, SEATS - len(chosen))]]
    return proposed * 2 if len(proposed) == 1 else proposed


def project_file(seats: Sequence[str]) -> Path:
    """The repository's configuration, if it may name these seats."""
    repo = repository.find(".")
    if repo is None or repo.work_tree is None:
        raise MootError("This is not a git checkout. Run it in one, or drop --project.")
    if refused := [seat for seat in seats if not roster.trusted_from_repo(seat)]:
        raise MootError(f"A repository may not choose {refused[0]}. Drop that seat, or drop --project.")
    path = Path(repo.work_tree, config.NAME)
    if path.is_symlink():
        raise MootError(f"{path} is a link. Replace it with a file.")
    return path


def seats_in(path: Path) -> list[str]:
    return list(config.parse(config.read(path), str(path)).get("seats", ()))


def write_seats(path: Path, seats: Sequence[str]) -> None:
    """Set `seats`, and keep all else that the file holds. The earlier seats stay as a comment."""
    import tomlkit

    data = config.read(path) or b""
    config.parse(data, str(path))
    document, kept = tomlkit.parse(decode(data) or ""), ""
    if "seats" in document:
        before = f"Before: seats = {document['seats'].as_string()}"
        kept = "".join(f"# {line}\n" for line in before.split("\n"))
    document["seats"] = list(seats)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(
                kept + document.as_string(), "utf-8", newline="\r\n" if b"\r\n" in data else "\n"
            )
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise MootError(f"Cannot write {path}: {error.strerror}. Check that path.") from None
