from benchmarks.faults import campaign


def test_a_short_fault_campaign_has_no_breach():
    tally, breaches = campaign(range(24))
    assert breaches == []
    assert tally["provider faults"] and tally["resumed after kill"] and tally["resumed after disk"]
