from pathlib import Path

from benchmarks.faults.campaign import campaign


def test_a_short_fault_campaign_has_no_breach(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))  # For the fork server.
    tally, breaches = campaign(range(24))
    assert breaches == []
    assert tally["provider faults"] and tally["resumed after kill"] and tally["resumed after disk"]
