"""What the bot has seen and spent. It is on disk, so it holds across restarts and between processes."""

import contextlib
import math
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from moot.core.base import MootError
from moot.engine.budget import Charge, charges, total
from moot.engine.store import Store, home
from moot.slack.policy import Policy, Refusal

HOUR, DAY = 3600, 86_400
LEAST_SHARE = 0.25
"""Of a question's budget. With less than this, it would likely spend it all and still not finish."""
SCHEMA = """
CREATE TABLE IF NOT EXISTS seen (key TEXT PRIMARY KEY, time REAL NOT NULL);
CREATE TABLE IF NOT EXISTS spending (
    id INTEGER PRIMARY KEY, user TEXT NOT NULL, started REAL NOT NULL, ended REAL NOT NULL,
    usd REAL NOT NULL, tokens INTEGER NOT NULL, run TEXT
);
"""


class Grant(NamedTuple):
    id: int
    cap: Charge


def first_sight(key: str) -> bool:
    """False for a redelivery."""
    with _transaction() as (db, now):
        db.execute("DELETE FROM seen WHERE time < ?", (now - 2 * DAY,))
        return db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (key, now)).rowcount == 1


def reserve(user: str, wanted: Charge, policy: Policy) -> Grant:
    """Set aside the most that a run may spend. Unless it is settled, all of it counts as spent."""
    with _transaction() as (db, now):
        db.execute("DELETE FROM spending WHERE ended < ?", (now - DAY,))
        query = "SELECT started FROM spending WHERE user = ? AND started > ? ORDER BY started"
        recent = [started for (started,) in db.execute(query, (user, now - HOUR))]
        if len(recent) >= policy.per_hour:
            minutes = math.ceil((recent[-policy.per_hour] + HOUR - now) / 60)
            raise Refusal(
                f"You have reached the limit of {policy.per_hour} an hour. Try again in {minutes} min."
            )
        usd, tokens = db.execute("SELECT total(usd), total(tokens) FROM spending").fetchone()
        left = Charge(policy.daily_budget - usd, policy.daily_tokens - int(tokens))
        most = Charge(min(wanted.usd, policy.daily_budget), min(wanted.tokens, policy.daily_tokens))
        if left.usd < most.usd * LEAST_SHARE or left.tokens < most.tokens * LEAST_SHARE:
            raise Refusal("The daily budget is spent, or held for questions in progress. Try again later.")
        cap = Charge(min(most.usd, left.usd), min(most.tokens, left.tokens))
        insert = "INSERT INTO spending VALUES (NULL, ?, ?, ?, ?, ?, NULL) RETURNING id"
        [(row,)] = db.execute(insert, (user, now, now, *cap)).fetchall()
        return Grant(row, cap)


def settle(grant: Grant, run: str | None) -> None:
    """Keep what the run was charged, and free the rest. Equal requests may share a run, which counts once."""
    cost = _charged(run) if run else Charge()
    with _transaction() as (db, now):
        db.execute("UPDATE spending SET usd = 0, tokens = 0 WHERE run = ?", (run,))
        update = "UPDATE spending SET ended = ?, usd = ?, tokens = ?, run = ? WHERE id = ?"
        db.execute(update, (now, *cost, run, grant.id))


def _charged(run: str) -> Charge:
    """Unlike a result's usage, this has the worst case of each call that was broken off."""
    with Store() as store:
        return total(charges(store, run).values())


@contextlib.contextmanager
def _transaction() -> Iterator[tuple[sqlite3.Connection, float]]:
    path = home() / "slack.db"
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db, db:
            db.executescript(f"BEGIN IMMEDIATE; {SCHEMA}")
            yield db, time.time()
    except (sqlite3.Error, OSError) as error:
        raise MootError(f"Cannot use {path}: {error}. Free some space, or set MOOT_HOME.") from error
