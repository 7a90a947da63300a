"""Settings, in rising precedence: the defaults, the user's file, the repository's file, the caller's own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from moot.core.base import MootError
from moot.core.settings import Settings
from moot.core.subject import Trees
from moot.seats import roster
from moot.subject.pin import policy_file
from moot.subject.text import decode

NAME = "moot.toml"
KEYS = Settings.__struct_fields__
POLICY = {
    *("seats", "judge", "tier", "effort", "rounds", "lookups", "budget", "roles"),
    *("route", "fail_on", "second_opinion", "large", "risky", "skip", "rules", "on_inconclusive"),
}
"""What a repository, which is untrusted, may set."""


def user_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "moot" / NAME


def load(cwd: str | None, trees: Trees | None, overrides: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The settings, and notes on whatever was not honoured."""
    user = parse(read(user_file()), str(user_file()))
    local_copy = read(Path(trees.root if trees else cwd) / NAME) if cwd is not None else None
    committed = policy_file(trees, NAME) if trees else local_copy
    notes = []
    if local_copy is not None and committed is None:
        notes.append(f"{NAME} is read from the base revision, so it takes effect once it is committed.")
    project = parse(committed, f"the repository's {NAME}")
    if refused := _withhold(project, user):
        notes.append(
            f"The repository's {NAME} may not set {', '.join(refused)}. Use {user_file()} or an option."
        )
    if overrides.get("local"):  # Of the configured models, only the embedded ones stay.
        seats = [seat for seat in user.get("seats", ()) if "local:" in seat]
        judge = user["judge"] if "local:" in user.get("judge", "") else None
        overrides = {"seats": seats, "judge": judge, **overrides}
    elif overrides.get("seats") and "local" not in overrides:
        overrides = {**overrides, "local": False}
    return checked({**user, **project, **overrides}, "the options"), notes


def _withhold(project: dict[str, Any], user: Mapping[str, Any]) -> list[str]:
    """Take out what only the user may choose, and name it."""
    refused = [key for key in project if key not in POLICY]
    for key, models in (("seats", project.get("seats", ())), ("judge", [project.get("judge", "")])):
        if key in project and (user.get("local") or not all(map(roster.trusted_from_repo, models))):
            refused.append(key)
    if project.get("budget", 0) > user.get("budget", Settings().budget):
        refused.append("budget")
    for key in refused:
        del project[key]
    names = {"seats": "those seats", "judge": "that judge", "budget": "a higher budget"}
    return [names.get(key, key) for key in refused]


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError as error:
        raise MootError(f"Cannot read {path}: {error.strerror}.") from None


def parse(data: bytes | None, where: str) -> dict[str, Any]:
    if not data:
        return {}
    import tomllib

    try:
        values = tomllib.loads(decode(data) or data.decode())
    except ValueError as error:
        raise MootError(f"Cannot parse {where}: {error}.") from None
    checked(values, where)
    return values


def checked(values: Mapping[str, Any], where: str) -> Settings:
    for key in values.keys() - KEYS:
        import difflib

        close = difflib.get_close_matches(key, KEYS, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The keys are: {', '.join(KEYS)}."
        raise MootError(f"Unknown key {key!r} in {where}. {hint}")
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise MootError(f"Bad value in {where}: {str(error).replace('$.', '')}.") from None
