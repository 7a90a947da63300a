import pytest

import moot
from tests.support.provider import Answer
from tests.support.seats import SEATS, A, B, C, approve, by_round, claim, reject, ruling


@pytest.mark.parametrize("last_word", [approve(dissent="It is meant."), Answer(status=401)])
async def test_dissent_follows_the_verdict_that_a_dismissal_leaves(staged, serve, last_word):
    firm = reject(rulings=[ruling()], dissent="It crashes.")
    first = approve() if isinstance(last_word, dict) else reject(claim())
    serve(by_round({A: [reject(claim()), firm], B: [reject(claim()), firm], C: [first, last_word]}))
    stopped = await moot.review(seats=SEATS, route="full")
    names = {seat.model: seat.name for seat in stopped.seats}
    assert stopped.verdict == "CHANGES REQUESTED" and names[A] not in stopped.dissent
    decided = moot.decide(stopped.id, "A sample variance.", dismiss=["F1"])
    assert (decided.verdict, set(decided.dissent)) == ("APPROVE", {names[A], names[B]})
