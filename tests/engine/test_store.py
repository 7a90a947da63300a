"""What users have stored opens whole, and a journal cut at any point resumes to the same result."""

import contextlib
import random
import sqlite3
from pathlib import Path

import pytest

import moot
from moot import api
from moot.engine.store import FORMAT, Store, home
from moot.report import html, markdown, terminal
from tests.support.seats import SEATS, A, B, approve, by_round, claim, reject, ruling

FIXTURES = Path(__file__).parent.parent / "fixtures"


def sql(script):
    home().mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(home() / "moot.db")) as db:
        db.executescript(script)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
async def test_every_released_format_opens_whole(version):
    sql((FIXTURES / f"store-{version}.sql").read_text(encoding="utf-8"))
    ask, debate, waiting, review = api.log()
    assert [(f.id, f.status) for f in review.findings] == [
        ("F3", "standing"),
        ("F1", "standing"),
        ("F2", "dismissed"),
    ]
    assert (review.verdict, ask.choice, debate.rounds_completed) == ("CHANGES REQUESTED", "RabbitMQ", 3)
    with Store() as store:
        assert store.dismissals(store.repo(review.id))[0].reason == "The next commit uses it."
        for result in (review, ask, debate):
            assert len(api.transcript(result.id)) == result.usage.calls
            assert store.spec(result.id).subject.files
            assert all(result.id in report.render(result) for report in (terminal, markdown, html))
    assert api.stats().runs == 4
    for _ in range(2):
        Path((await moot.resume(waiting.id)).waiting[0].reply).write_text('{"verdict": "APPROVE"}')
    assert (await moot.resume(waiting.id)).verdict == "APPROVE"


def test_a_newer_format_is_refused_and_a_damaged_store_is_named():
    sql(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(moot.MootError, match="newer moot"):
        api.log()
    (home() / "moot.db").write_text("not a database" * 100)
    with pytest.raises(moot.MootError, match="MOOT_HOME"):
        api.log()


async def test_a_journal_cut_at_any_point_resumes_to_the_same_result(staged, serve):
    def curious(asked):
        return (
            reject(claim())
            if len(asked.messages) > 1
            else approve(lookups=[{"kind": "search", "query": "mean"}])
        )

    provider = serve(
        by_round({A: [curious, reject()], B: [approve(), reject(rulings=[ruling()], dissent="No.")]})
    )
    whole = await moot.review(seats=SEATS, route="full")
    dice = random.Random(0)
    for _ in range(12):
        with Store() as store:
            keep = dice.randint(1, len(store.entries(whole.id, "", object)))
        first = f"SELECT rowid FROM journal ORDER BY rowid LIMIT {keep}"
        sql(
            f"DELETE FROM journal WHERE rowid NOT IN ({first}); DELETE FROM counters; UPDATE runs SET result = NULL"
        )
        with Store() as store:
            finished = len(store.entries(whole.id, "call/", object))
        provider.requests.clear()
        again = await moot.resume(whole.id)
        assert (again.verdict, again.findings, again.rounds) == (whole.verdict, whole.findings, whole.rounds)
        assert len(provider.requests) == whole.usage.calls - finished
