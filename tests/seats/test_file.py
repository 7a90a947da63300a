import json
from pathlib import Path

import moot
from moot import api
from tests.support.seats import BUG_LINE, CLEAN, A, approve, by_round, claim, reject

FILES = ["file:one", "file:two", "file:three"]


def answer(result, reply, encoding="utf-8"):
    for turn in result.waiting:
        Path(turn.reply).write_text(json.dumps(reply, indent=1), encoding=encoding, newline="\r\n")


async def test_many_runs_wait_at_once_and_each_takes_its_own_replies(staged):
    first = await moot.review(seats=FILES, route="full")
    staged.stage({"stats.py": CLEAN + "ZERO = 0\n"})
    second = await moot.review(seats=FILES, route="full")
    prompt = Path(first.waiting[0].prompt).read_text()
    assert (first.exit_code, len(first.waiting)) == (4, 3)
    assert BUG_LINE in prompt and '"verdict"' in prompt and first.waiting[0].reply in prompt
    for encoding in ("utf-8-sig", "utf-16"):
        answer(first, reject(claim()), encoding)
        answer(second, approve(), encoding)
        first, second = await moot.resume(first.id), await moot.resume(second.id)
    assert (first.verdict, second.verdict) == ("CHANGES REQUESTED", "APPROVE")


async def test_nothing_is_revealed_until_the_round_closes(staged, serve):
    provider = serve(by_round({A: [reject(claim())]}))
    for _ in range(2):
        result = await moot.review(seats=[A, "file:me"], route="full")
    assert len(provider.requests) == 1
    assert "ZeroDivisionError" not in repr(
        [result, api.transcript(result.id), Path(result.waiting[0].prompt).read_text()]
    )
    answer(result, approve())
    result = await moot.resume(result.id)
    assert "ZeroDivisionError" in Path(result.waiting[0].turn).read_text()


async def test_a_malformed_reply_gets_a_prompt_that_names_the_fault(staged):
    result = await moot.review(seats=["file:me"])
    answer(result, {"verdict": "fine"})
    result = await moot.resume(result.id)
    assert "'FINE'" in Path(result.waiting[0].turn).read_text()
