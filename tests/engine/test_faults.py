"""What seats get wrong, and what the engine does about it."""

import asyncio
import json
import signal
import subprocess
import threading
from collections import Counter

import pytest

import moot
from tests.support import seats
from tests.support.provider import Answer
from tests.support.seats import SEAT_OPTIONS, SEATS, A, B, C, approve, by_round, claim, reject, round_of
from tests.support.secrets import github_token


async def gate(**options):
    return await moot.review(**{"seats": SEATS, "route": "full", **options})


def first_then(first, rest):
    replies = iter([first])
    return lambda _: next(replies, rest)


def to(provider, model):
    return [asked for asked in provider.requests if asked.model == model]


async def test_a_silent_seat_is_dropped_and_not_waited_for_again(staged, serve):
    provider = serve(by_round({C: [Answer(hang=True)]}))
    result = await gate(patience=0.5)
    assert (result.verdict, len(to(provider, C))) == ("APPROVE", 1)
    assert "sent nothing" in result.seats[2].problem


async def test_a_seat_that_streams_keeps_its_time(staged, serve):
    serve(by_round({C: [approve(), Answer(approve(), seconds=3)]}))
    assert (await gate(patience=1.5)).seats[2].status == "answered"


@pytest.mark.parametrize("bad", [Answer(approve(), cut=True), Answer("", cut=True), Answer("")])
async def test_a_cut_or_empty_reply_gets_one_retry_with_more_room(staged, serve, bad):
    provider = serve(by_round({C: [bad]}))
    result = await gate()
    first, second = to(provider, C)
    assert second.max_tokens > first.max_tokens
    assert result.seats[2].status == "lost"


@pytest.mark.parametrize(
    "bad",
    [
        "Looks fine.",
        "{}",
        '{"verdict": "MAYBE"}',
        '{"verdict": "APPROVE"',
        "[" * 5000,
        approve(findings=[claim(probability=7)]),
    ],
    ids=range(6),
)
async def test_a_malformed_reply_is_repaired_once_then_abstains(staged, serve, bad):
    provider = serve(by_round({B: [first_then(bad, approve())], C: [bad]}))
    result = await gate()
    assert [seat.status for seat in result.seats] == ["answered", "answered", "lost"]
    assert len(to(provider, C)) == 2


@pytest.mark.parametrize("route", ["full", "light"])
@pytest.mark.parametrize(
    "objection",
    [reject(claim(probability=90)), reject(claim(), lookups=[{"kind": "read", "path": "stats.py"}])],
)
async def test_a_seat_lost_while_objecting_is_not_an_approval(staged, serve, route, objection):
    serve(by_round({A: [first_then(objection, "")]}))
    result = await gate(route=route)
    assert (result.status, result.exit_code) == ("inconclusive", 3)
    assert "objected" in result.headline
    serve(by_round({A: [reject(claim())]}))
    assert [finding.status for finding in (await moot.resume(result.id)).findings] == ["standing"]


async def test_a_very_short_reply_in_a_fence_counts(staged, serve):
    short = {
        "verdict": "BLOCK",
        "rulings": None,
        "findings": [{"claim": "x", "severity": "high", "probability": 1}],
    }
    serve(lambda _: f"```json\n{json.dumps(short)}\n```")
    assert (await gate()).verdict == "BLOCK"


@pytest.mark.parametrize(
    "blip",
    [Answer(status=429, headers={"retry-after": "0.1"}), Answer(status=503), Answer(approve(), drop=True)],
)
async def test_a_passing_fault_is_retried(staged, serve, blip):
    serve(by_round({C: [first_then(blip, approve())]}))
    assert (await gate()).seats[2].status == "answered"


async def test_the_case_of_a_fixed_word_costs_no_call_and_a_secret_in_a_reply_goes_no_further(staged, serve):
    token = github_token()
    provider = serve(
        lambda _: reject(claim("High"), position=f"Try {token} here.", verdict="changes_requested")
    )
    result = await gate()
    assert (result.exit_code, len(provider.requests)) == (1, 6)
    assert token not in repr([result, [asked.text for asked in provider.requests]])


async def test_a_reply_without_usage_is_kept_and_its_cost_estimated(staged, serve):
    serve(lambda _: Answer(approve(), usage=False))
    result = await gate()
    assert (result.verdict, result.usage.estimated, result.usage.cost_usd > 0) == ("APPROVE", True, True)


@pytest.mark.parametrize("budget", [0, 0.14, 0.3, 0.45])
async def test_the_budget_holds_when_every_reply_is_as_long_as_it_can_be(staged, serve, budget):
    serve(lambda asked: Answer(approve(), output=asked.max_tokens))
    result = await gate(budget=budget)
    assert (result.exit_code, result.usage.cost_usd <= budget) == (3, True)
    resumed = await moot.resume(result.id, budget=5)
    assert (resumed.verdict, resumed.usage.calls) == ("APPROVE", 6)


async def test_models_without_a_price_have_a_token_cap(staged, serve):
    provider = serve(lambda asked: Answer(approve(), output=asked.max_tokens))
    result = await gate(seats=["one/unheard-of", "two/unheard-of"], token_budget=25_000)
    assert (result.exit_code, result.usage.unpriced) == (3, True)
    assert provider.requests and result.usage.input_tokens + result.usage.output_tokens <= 25_000


async def test_the_deadline_makes_a_run_inconclusive(staged, serve):
    serve(lambda _: Answer(hang=True))
    result = await gate(deadline=0.5)
    assert (result.exit_code, "deadline" in result.headline) == (3, True)


async def test_resuming_after_a_lost_quorum_asks_only_the_seats_that_failed(staged, serve):
    serve(by_round({B: [Answer(status=401)], C: [Answer(status=401)]}))
    failed = await gate()
    provider = serve(by_round({}))
    assert (await moot.resume(failed.id)).verdict == "APPROVE"
    assert [round_of(asked) for asked in to(provider, A)] == [2]


@pytest.mark.parametrize("bad", ["Looks fine.", Answer("", cut=True)])
async def test_resuming_gives_seats_that_replied_badly_another_chance(staged, serve, bad):
    serve(by_round({B: [bad], C: [bad]}))
    failed = await gate()
    serve(by_round({}))
    assert (failed.exit_code, (await moot.resume(failed.id)).exit_code) == (3, 0)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_resumes_without_repeating_a_finished_call(staged, serve, stop):
    reached = threading.Event()
    serve(by_round({seat: [reject(claim()), lambda _: reached.set() or Answer(hang=True)] for seat in SEATS}))
    with subprocess.Popen(
        seats.command("review", "--staged", "--full", *SEAT_OPTIONS), stderr=subprocess.PIPE
    ) as child:
        assert reached.wait(120)
        child.send_signal(stop)
        assert b"Traceback" not in child.stderr.read()
    assert child.returncode not in (0, 1)
    staged.stage({"stats.py": None})
    provider = serve(lambda _: reject())
    assert seats.moot("resume", "last").returncode == 1
    assert [round_of(asked) for asked in provider.requests] == [2, 2, 2]


async def test_cancelling_keeps_the_answers_and_the_next_review_picks_them_up(staged, serve):
    serve(by_round({seat: [approve(), Answer(hang=True)] for seat in SEATS}))
    task = asyncio.create_task(gate(on_event=lambda event: event.round == 2 and task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task
    provider = serve(by_round({}))
    assert (await gate()).verdict == "APPROVE"
    assert Counter(map(round_of, provider.requests)) == {2: 3}


async def test_look_ups_are_bounded_and_seats_do_not_wait_for_each_other(staged, serve):
    staged.stage({"limits.py": "SMALLEST = 2\n"})
    staged.write({"limits.py": "SMALLEST = 'not staged'\n"})
    hopped = threading.Event()

    def curious(asked):
        if "No look-ups remain" in asked.text:
            hopped.set()
        return approve(lookups=[{"kind": "read", "path": "limits.py"}])

    provider = serve(by_round({A: [curious, approve()], B: [lambda _: hopped.wait(60) and approve()]}))
    result = await gate()
    blind = [asked for asked in to(provider, A) if round_of(asked) == 1]
    assert (len(blind), result.seats[1].status) == (4, "answered")
    assert "counts as it stands" in blind[3].messages[-1][1]
    assert "SMALLEST = 2" in blind[1].messages[-1][1]
    assert not any("not staged" in asked.text for asked in provider.requests)
