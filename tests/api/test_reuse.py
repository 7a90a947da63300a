"""Stored verdicts, the user's word, and receipts."""

import asyncio
import secrets

import pytest

import moot
from moot import api, prompts
from tests.support.provider import Answer
from tests.support.repos import Repo
from tests.support.seats import BUG_LINE, BUGGY, CLEAN, SEATS, A, B, approve, by_round, claim, reject, ruling


async def review(**options):
    return await moot.review(**{"seats": SEATS, **options})


@pytest.fixture
async def stopped(staged, serve):
    serve(lambda _: reject(claim(quote="/ (len(values) - 1)")))
    return await review()


async def test_the_same_content_gets_the_stored_verdict_with_no_call(stopped, serve):
    provider = serve(by_round({}))
    again = await review(budget=1, fail_on="critical")
    assert (again.id, again.verdict, again.reused, again.usage.calls) == (
        stopped.id,
        stopped.verdict,
        True,
        0,
    )
    assert (again.exit_code, provider.requests) == (0, [])


@pytest.mark.parametrize("options", [{"seats": [A, B]}, {"rounds": 2}, {"fresh": True}])
async def test_another_roster_or_policy_is_another_review(stopped, options):
    assert (await review(**options)).id != stopped.id


async def test_other_prompts_are_another_review(stopped, monkeypatch):
    monkeypatch.setattr(prompts, "version", lambda: "next")
    assert (await review()).id != stopped.id


async def test_identical_reviews_that_start_together_pay_once(staged, serve):
    provider = serve(lambda _: Answer(approve(), delay=1))
    results = await asyncio.gather(*(review() for _ in range(4)))
    assert (len({result.id for result in results}), len(provider.requests)) == (1, 1)


async def test_a_new_commit_in_another_checkout_is_another_review(stopped, tmp_path):
    app = Repo(tmp_path / "app")
    ids = []
    for text in ("one\n", "two\n"):
        app.commit({"notes.txt": text})
        ids += [(await review(checkouts=[str(app.root)])).id for _ in range(2)]
    assert ids[0] == ids[1] != ids[2] == ids[3]
    with pytest.raises(moot.MootError, match="not a folder"):
        await review(checkouts=[str(tmp_path / "gone")])


async def test_an_inconclusive_run_is_never_reused(staged, serve):
    serve(lambda _: Answer(status=401))
    assert (await review()).exit_code == 3
    serve(lambda _: reject(claim()))
    assert (await review()).exit_code == 1


async def test_an_override_is_what_the_retry_gets(stopped):
    moot.decide(stopped.id[:5], "Known, and tracked.", "APPROVE")
    again = await review(fail_on="high")
    assert (again.exit_code, again.decision.overrides) == (0, "CHANGES REQUESTED")


async def test_a_dismissal_follows_its_code_and_lapses_when_that_changes(staged, stopped):
    assert moot.decide(stopped.id, "A sample variance.", dismiss=["f1"]).exit_code == 0
    staged.stage({"stats.py": f'"""Statistics."""\n\n\n{BUGGY}'})
    moved = await review()
    assert (moved.exit_code, moved.findings[0].status, moved.findings[0].line) == (0, "dismissed", 7)
    staged.stage({"stats.py": BUGGY.replace("sum(", "max(")})
    assert (await review()).exit_code == 1


async def test_a_dismissal_on_an_unfinished_run_holds_when_it_is_resumed(staged, serve):
    serve(by_round({seat: [reject(claim()), Answer(status=401)] for seat in SEATS}))
    failed = await review(route="full")
    moot.decide(failed.id, "A sample variance.", dismiss=["F1"])
    serve(by_round({}))
    resumed = await moot.resume(failed.id)
    assert (resumed.exit_code, resumed.findings[0].status) == (0, "dismissed")


async def test_a_dismissal_does_not_cover_another_fault_in_the_same_line(staged, stopped, serve):
    moot.decide(stopped.id, "A sample variance.", dismiss=["F1"])
    serve(lambda _: reject(claim(quote=BUG_LINE, claim="A generator is exhausted by sum, and has no len.")))
    assert (await review(fresh=True)).exit_code == 1


async def test_a_dismissed_secret_does_not_cover_the_next_one(staged, serve):
    serve(by_round({}))
    for _ in range(2):
        staged.stage({"stats.py": f'{CLEAN}KEY = "sk_live_{secrets.token_hex(12)}Zq7"\n'})
        result = await review(fresh=True)
        assert result.exit_code == 1
        moot.decide(result.id, "Revoked.", dismiss=["F1"])
        assert (await review(fresh=True)).exit_code == 0


async def test_a_teams_dismissals_count_only_from_the_base_revision(staged, stopped, tmp_path, monkeypatch):
    moot.decide(stopped.id, "A sample variance.", dismiss=["F1"], share=True)
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "colleague"))
    staged.git("add", "-A")
    assert (await review()).exit_code == 1
    staged.git("commit", "-m", "Dismiss", "--", ".moot-dismissals.jsonl")
    assert (await review()).findings[0].dismissal == "A sample variance."


async def test_deciding_names_what_is_wrong(stopped):
    with pytest.raises(moot.MootError, match="no finding F9"):
        moot.decide(stopped.id, "Why not.", dismiss=["F9"])
    with pytest.raises(moot.MootError, match="No run matches"):
        moot.decide("zzz", "Why not.", "APPROVE")


async def test_stats_credit_each_model(staged, serve):
    won_over = [approve(), reject(rulings=[ruling()])]
    serve(by_round(dict.fromkeys(SEATS, won_over) | {B: [reject(claim()), reject()]}))
    result = await review(route="full")
    stats = api.stats()
    finder = next(model for model in stats.models if model.model == B)
    assert (stats.runs, stats.turned_by_dissent, stats.cost_usd) == (
        1,
        1,
        pytest.approx(result.usage.cost_usd, abs=1e-4),
    )
    assert (finder.unique_catches, finder.upheld, sum(model.raised for model in stats.models)) == (1, 1, 1)
    moot.decide(result.id, "Intended.", dismiss=["F1"])
    assert sum(model.dismissed for model in api.stats().models) == 1
