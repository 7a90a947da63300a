"""Routing, the light review, large changes and re-review."""

import secrets

import pytest

import moot
from tests.support.provider import Answer
from tests.support.seats import (
    BUG_LINE,
    BUGGY,
    CLEAN,
    SEATS,
    A,
    B,
    approve,
    by_round,
    claim,
    reject,
    round_of,
    ruling,
)


async def review(source=moot.Source(git="staged"), **options):  # noqa: B008
    return await moot.review(source, **{"seats": SEATS, **options})


def functions(count, prefix="step"):
    return "".join(
        f"\n\ndef {prefix}_{n}(value):\n    return value * {n} + len(str(value))\n" for n in range(count)
    )


@pytest.mark.parametrize(
    ("files", "route", "why"),
    [
        ({"stats.py": BUGGY}, "light", "2 changed lines"),
        ({"tests/test_stats.py": functions(300)}, "light", "0 changed lines of code"),
        ({"author.py": "NAME = 1\n"}, "light", "nothing risky"),
        ({"steps.py": functions(40)}, "full", "large"),
        ({"app/authMiddleware.ts": "export const open = true\n"}, "full", "authentication"),
        ({"db/migrations/0002.sql": "select 1;\n"}, "full", "migration"),
        ({"cleanup.sql": "DROP TABLE users;\n"}, "full", "database"),
        ({"core/spec.py": functions(40)}, "full", "large"),
        ({"db/0042_drop_snapshots.sql": "DROP TABLE snapshots;\n"}, "full", "database"),
        ({"Dockerfile": "FROM scratch\n"}, "full", "deployment"),
        ({"docs/plans/next.md": "Move everything.\n"}, "full", "plan"),
        ({"ledger/sum.py": "TOTAL = 1\n"}, "full", "listed as risky"),
        ({"moot.toml": "risky = []\n"}, "full", "later commits"),
        ({"stats.py": CLEAN.replace("mean", "arithmetic_mean")}, "full", "report.py uses it"),
    ],
)
async def test_routing(repo, files, route, why):
    report = "from stats import mean\n\nprint(mean([1]))\n"
    repo.commit({"stats.py": CLEAN, "report.py": report, "moot.toml": 'risky = ["ledger/"]\n'})
    repo.stage(files)
    result = await review(dry_run=True)
    assert result.route == route
    assert why in result.route_reason


async def test_a_light_review_is_one_call_and_the_tools(staged, serve):
    staged.stage({"stats.py": "import os\n" + CLEAN})
    provider = serve(by_round({}))
    result = await review()
    assert [asked.model for asked in provider.requests] == [A]
    assert (result.verdict, result.findings[0].sources) == ("APPROVE", ("ruff",))
    assert "F401" in provider.requests[0].text


async def test_a_second_opinion_comes_from_another_lab(staged, serve):
    provider = serve(by_round({B: [reject(claim("medium"))]}))
    result = await review(seats=[A, A, B], second_opinion=True)
    assert sorted(asked.model for asked in provider.requests) == [A, B]
    assert result.verdict == "CHANGES REQUESTED"


@pytest.mark.parametrize("failure", [Answer(status=401), Answer(hang=True)])
async def test_the_next_seat_stands_in_for_a_lost_light_reviewer(staged, serve, failure):
    serve(by_round({A: [failure]}))
    result = await review(patience=2)
    assert (result.verdict, [seat.status for seat in result.seats]) == ("APPROVE", ["lost", "answered"])


async def test_a_serious_finding_escalates_without_asking_the_first_seat_again(staged, serve):
    provider = serve(lambda _: reject(claim()))
    result = await review(route="light")
    assert (result.route, result.exit_code, len(provider.requests)) == ("full", 1, 6)
    assert not any("ZeroDivisionError" in asked.text for asked in provider.requests if round_of(asked) == 1)


async def test_without_a_model_the_tools_still_report(staged):
    staged.stage({"stats.py": CLEAN + "print(missing)\n"})
    result = await review(seats=[], route="light")
    assert (result.exit_code, result.findings[0].sources, result.coverage.read) == (3, ("ruff",), ())
    assert "No model read the change" in result.headline


async def test_a_use_of_something_deleted_stops_a_change_that_every_seat_approves(repo, serve):
    repo.commit({"stats.py": CLEAN, "report.py": "from stats import mean\n\nprint(mean([1]))\n"})
    repo.stage({"stats.py": CLEAN.replace("mean", "arithmetic_mean")})
    checks = [{"consumer": "C1", "status": "broken", "horizon": "the next import"}]
    serve(lambda _: approve(consumers=checks))
    result = await review()
    assert (result.exit_code, result.findings[0].path) == (1, "report.py")
    assert result.consumers[0].horizon == "the next import"


async def test_a_key_is_reported_never_sent_or_stored_and_cannot_be_argued_away(
    staged, serve, tmp_path, monkeypatch
):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "store"))
    key = "sk_live_" + secrets.token_hex(12) + "Zq7"
    staged.stage({"stats.py": f'{CLEAN}STRIPE_KEY = "{key}"\n'})
    provider = serve(lambda _: approve(rulings=[ruling(ruling="refuted", quote="if not values:")]))
    result = await review()
    assert (result.exit_code, result.findings[0].sources) == (1, ("secrets",))
    assert not any(key in asked.text for asked in provider.requests)
    assert not any(
        key.encode() in path.read_bytes() for path in (tmp_path / "store").rglob("*") if path.is_file()
    )


@pytest.fixture
def large(repo):
    repo.commit({"stats.py": CLEAN})
    repo.stage({f"pkg{n}/steps.py": functions(900, f"part{n}") for n in range(6)} | {"stats.py": BUGGY})
    return repo


async def test_a_large_change_is_read_whole_and_gets_one_verdict(large, serve):
    provider = serve(lambda asked: reject(claim()) if BUG_LINE in asked.messages[0][1] else approve())
    result = await review(budget=50)
    assert result.coverage.parts > 1 and len(result.coverage.read) == 7
    for seat in SEATS:
        seen = "".join(asked.text for asked in provider.requests if asked.model == seat)
        assert all(f"def part{n}_{i}(" in seen for n in range(6) for i in (0, 450, 899))
    assert (result.verdict, len(result.findings)) == ("CHANGES REQUESTED", 1)


async def test_one_unread_part_rules_out_approval(large, serve):
    serve(lambda asked: "no json" if BUG_LINE in asked.text else approve())
    result = await review(budget=50)
    assert (result.exit_code, result.verdict) == (3, None)
    assert "stats.py" not in result.coverage.read


async def test_a_subject_that_the_budget_cannot_cover_is_refused_before_any_call(large, serve):
    provider = serve(by_round({}))
    assert ((await review(budget=0.2)).exit_code, provider.requests) == (3, [])


@pytest.fixture
async def stopped(repo, serve):
    """A 25 KB change whose one bug has stopped it."""
    repo.commit({"stats.py": CLEAN})
    repo.stage({"stats.py": BUGGY, "steps.py": functions(400)})
    serve(lambda _: reject(claim()))
    return await review()


async def test_a_fix_is_checked_for_a_fifth_of_the_tokens(repo, serve, stopped):
    repo.stage({"stats.py": CLEAN.replace("sum(values)", "float(sum(values))")})
    provider = serve(
        lambda _: approve(rulings=[ruling(ruling="refuted", quote="float(sum(values)) / len(values)")])
    )
    result = await review()
    assert (result.route, result.verdict, result.findings[0].status) == ("recheck", "APPROVE", "fixed")
    assert result.usage.input_tokens <= stopped.usage.input_tokens / 5
    assert all(
        "ZeroDivisionError" in asked.text and "step_7" not in asked.text for asked in provider.requests
    )


async def test_a_new_bug_in_the_fix_is_caught(repo, serve, stopped):
    line = "return max(values) / len(values)"
    repo.stage({"stats.py": BUGGY.replace(BUG_LINE, line)})
    serve(
        lambda asked: (
            reject(claim(quote=line, claim="It takes the maximum.")) if line in asked.text else approve()
        )
    )
    result = await review()
    assert (result.route, result.exit_code, result.findings[0].quote) == ("recheck", 1, line)


async def test_an_edit_elsewhere_does_not_clear_an_earlier_finding(repo, serve, stopped):
    repo.stage({"steps.py": functions(401)})
    serve(by_round({}))
    result = await review()
    assert (result.route, result.exit_code, result.findings[0].quote) == ("recheck", 1, BUG_LINE)


async def test_a_large_edit_starts_over(repo, stopped):
    repo.stage({"steps.py": functions(450)})
    assert (await review()).route == "full"
