import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.engine.budget import Charge
from moot.slack import ledger
from moot.slack.policy import Policy, Refusal


def test_racing_reservations_never_pass_the_cap():
    def attempt(number):
        with contextlib.suppress(Refusal):
            return ledger.reserve(f"U{number}", Charge(3, 0), Policy(daily_budget=10)).cap.usd

    with ThreadPoolExecutor(8) as pool:
        assert sorted(filter(None, pool.map(attempt, range(16)))) == [1, 3, 3, 3]


@pytest.mark.parametrize("wanted", [Charge(usd=20), Charge(tokens=20_000_000)])
def test_a_reservation_that_was_never_settled_counts_for_a_day(monkeypatch, wanted):
    now = time.time()
    ledger.reserve("U1", wanted, Policy())
    monkeypatch.setattr(time, "time", lambda: now + ledger.DAY - 60)
    with pytest.raises(Refusal, match="daily budget"):
        ledger.reserve("U2", wanted, Policy())
    monkeypatch.setattr(time, "time", lambda: now + ledger.DAY + 60)
    assert ledger.reserve("U2", wanted, Policy()).cap == wanted


def test_the_rate_limit_lifts_after_an_hour(monkeypatch):
    now, policy = time.time(), Policy(per_hour=1)
    ledger.reserve("U1", Charge(1), policy)
    monkeypatch.setattr(time, "time", lambda: now + 3030)
    with pytest.raises(Refusal, match="in 10 min"):
        ledger.reserve("U1", Charge(1), policy)
    monkeypatch.setattr(time, "time", lambda: now + 3660)
    assert ledger.reserve("U1", Charge(1), policy).cap == Charge(1)
