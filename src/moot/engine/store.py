"""Every run, journal and dismissal, in one SQLite file outside any working tree."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.finding import Dismissal
from moot.core.result import Result
from moot.core.spec import Spec
from moot.subject.pin import repo_id

T = TypeVar("T")

FORMAT = 1
SCHEMA = f"""
CREATE TABLE runs (
    id TEXT PRIMARY KEY, repo TEXT NOT NULL, content TEXT NOT NULL, series TEXT NOT NULL,
    patch TEXT NOT NULL, status TEXT NOT NULL, result TEXT
);
CREATE INDEX runs_by_repo ON runs (repo);
CREATE INDEX runs_by_content ON runs (content);
CREATE INDEX runs_by_series ON runs (series);
CREATE INDEX runs_by_patch ON runs (patch);
CREATE TABLE journal (run TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (run, key));
CREATE TABLE dismissals (repo TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (repo, value));
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
PRAGMA user_version = {FORMAT};
"""


class Keys(NamedTuple):
    """What a run is found by."""

    repo: str
    content: str
    """The subject, policy, prompts and roster."""
    series: str = ""
    """The same without the change's head, which finds the review of an earlier version."""
    patch: str = ""
    """The change alone, which survives a rebase."""


def home() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    return Path(os.environ.get("MOOT_HOME") or state / "moot").absolute()


def example_root() -> Path:
    return home() / "example"


@contextlib.contextmanager
def _storing() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise MootError(
            f"Cannot use the store in {home()}: {error}.\nFree some space or set MOOT_HOME, then run it again."
        ) from error


def _create(path: Path) -> None:
    """Link a finished file into place, so that two first runs cannot see half of one."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = path.with_suffix(f".{os.urandom(6).hex()}")
    try:
        with contextlib.closing(sqlite3.connect(draft)) as db:
            db.executescript(f"PRAGMA synchronous = OFF; {SCHEMA} PRAGMA journal_mode = WAL;")
        with contextlib.suppress(FileExistsError):
            path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Store:
    def __init__(self, *, scratch: bool = False) -> None:
        """A scratch store is in memory, for dry runs."""
        path = home() / "moot.db"
        with _storing():
            if not scratch and not path.exists():
                _create(path)
            self._db = sqlite3.connect(":memory:" if scratch else path, timeout=30, isolation_level=None)
            self._db.executescript(SCHEMA if scratch else "PRAGMA synchronous = NORMAL")
        if self._sql("PRAGMA user_version")[0][0] > FORMAT:
            raise MootError(f"The store in {home()} was written by a newer moot. Upgrade, or set MOOT_HOME.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _sql(self, query: str, *values: object) -> list[Any]:
        with _storing():
            return self._db.execute(query, values).fetchall()

    def record(self, run: str, key: str, value: object) -> None:
        """Append to a run's journal. An entry, once written, never changes."""
        self._sql("INSERT OR IGNORE INTO journal VALUES (?, ?, ?)", run, key, _json(value))

    def recall(self, run: str, key: str, kind: type[T]) -> T | None:
        rows = self._sql("SELECT value FROM journal WHERE run = ? AND key = ?", run, key)
        return msgspec.json.decode(rows[0][0], type=kind) if rows else None

    def entries(self, run: str, prefix: str, kind: type[T]) -> dict[str, T]:
        """The journal's entries under a prefix, oldest first."""
        query = "SELECT key, value FROM journal WHERE run = ? AND key GLOB ? ORDER BY rowid"
        rows = self._sql(query, run, f"{prefix}*")
        return {key.removeprefix(prefix): msgspec.json.decode(value, type=kind) for key, value in rows}

    def begin(self, spec: Spec, keys: Keys) -> Spec:
        """The run to carry out: this one, or its twin if that began first, so that the two pay once."""
        with _storing(), self._db:
            self._sql("BEGIN IMMEDIATE")
            for twin, status in self.find("content", keys.content):
                if status == "running" and not spec.settings.fresh:
                    return replace(self.spec(twin), settings=spec.settings)
            self.record(spec.id, "spec", spec)
            self._sql("INSERT INTO runs VALUES (?, ?, ?, ?, ?, 'running', NULL)", spec.id, *keys)
        return spec

    def finish(self, result: Result) -> None:
        self._sql(
            "UPDATE runs SET status = ?, result = ? WHERE id = ?", result.status, _json(result), result.id
        )

    def mark_shown(self, run: str) -> None:
        """Have `last` name this run, until another begins. It does not become the newest verdict on anything."""
        self._sql("REPLACE INTO counters VALUES ('shown/' || ?, (SELECT max(rowid) FROM runs))", run)

    def forget_if_unused(self, run: str) -> None:
        """Drop a run that was refused before it did anything."""
        if self._sql("SELECT count(*) FROM journal WHERE run = ?", run)[0][0] == 1:
            self._sql("DELETE FROM runs WHERE id = ? AND result IS NULL", run)
            self._sql("DELETE FROM journal WHERE run = ?1 AND ?1 NOT IN (SELECT id FROM runs)", run)

    def resolve(self, prefix: str, repo: str) -> str:
        """The run whose id starts so. `last` is the newest one in this repository or on the example."""
        if prefix == "last":
            example = repo_id(str(example_root())) if example_root().is_dir() else repo
            rows = self._sql(
                "SELECT id FROM runs LEFT JOIN counters ON name = 'shown/' || id WHERE repo IN (?, ?) "
                "ORDER BY coalesce(value, runs.rowid) DESC, counters.rowid DESC LIMIT 1",
                repo,
                example,
            )
        else:
            rows = self._sql("SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2", prefix)
        if len(rows) != 1:
            raise MootError(
                f"{'Several runs match' if rows else 'No run matches'} {prefix!r}. See `moot log`."
            )
        return str(rows[0][0])

    def spec(self, run: str) -> Spec:
        spec = self.recall(run, "spec", Spec)
        if spec is None:
            raise MootError(f"No run matches {run!r}. See `moot log`.")
        return spec

    def repo(self, run: str) -> str:
        return str(self._sql("SELECT repo FROM runs WHERE id = ?", run)[0][0])

    def result(self, run: str) -> Result | None:
        rows = self._sql("SELECT result FROM runs WHERE id = ? AND result IS NOT NULL", run)
        return msgspec.json.decode(rows[0][0], type=Result) if rows else None

    def find(self, column: str, key: str, limit: int = 1) -> list[tuple[str, str]]:
        """The newest runs with this value of one of `Keys`, and the status of each."""
        assert column in Keys._fields
        return self._sql(
            f"SELECT id, status FROM runs WHERE {column} = ? ORDER BY rowid DESC LIMIT ?", key, limit
        )

    def results(self, repo: str | None, limit: int = -1) -> Iterator[tuple[str, str | None]]:
        """Ids and undecoded results, newest first, of one repository or of all."""
        where, values = ("", ()) if repo is None else ("WHERE repo = ?", (repo,))
        with _storing():
            query = f"SELECT id, result FROM runs {where} ORDER BY rowid DESC LIMIT ?"
            yield from self._db.execute(query, (*values, limit))

    def next_turn(self, rota: str) -> int:
        """0, then 1, and so on, across all processes."""
        with _storing(), self._db:
            self._sql("BEGIN IMMEDIATE")
            self._sql(
                "INSERT INTO counters VALUES (?, 0) ON CONFLICT (name) DO UPDATE SET value = value + 1", rota
            )
            return int(self._sql("SELECT value FROM counters WHERE name = ?", rota)[0][0])

    def dismiss(self, repo: str, dismissal: Dismissal) -> None:
        self._sql("INSERT OR IGNORE INTO dismissals VALUES (?, ?)", repo, _json(dismissal))

    def dismissals(self, repo: str) -> list[Dismissal]:
        rows = self._sql("SELECT value FROM dismissals WHERE repo = ?", repo)
        return [msgspec.json.decode(value, type=Dismissal) for (value,) in rows]
