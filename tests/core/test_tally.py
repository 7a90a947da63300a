from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from moot.core.finding import SEVERITIES, Finding, View
from moot.core.seat import Seat
from moot.core.tally import VERDICTS, blockers, bounded, has_quorum, majority, sum_up

severities, chances = st.sampled_from(SEVERITIES), st.floats(0, 1)


def seat(name, family):
    return Seat(name=name, model=name, family=family, transport="api")


def view(name, round, stance, severity, probability):
    return View(
        seat=name,
        family=name,
        round=round,
        stance=stance,
        text="",
        severity=severity,
        probability=probability,
    )


def raised(severity, probability, *views):
    own = view("author", 1, "raised", severity, probability)
    return Finding(
        claim="", severity=severity, probability=probability, sources=("author",), views=(own, *views)
    )


def rulings(*stances):
    one = st.builds(
        view, st.sampled_from("bcde"), st.integers(2, 4), st.sampled_from(stances), severities, chances
    )
    return st.lists(one, max_size=8).map(lambda views: sorted(views, key=lambda v: v.round))


@given(
    st.sampled_from(["high", "critical"]),
    st.floats(0.5, 1),
    rulings("upheld", "unproven", "minor"),
    st.sampled_from(VERDICTS),
)
def test_no_number_of_rulings_short_of_a_refutation_approves_a_serious_finding(
    severity, chance, views, verdict
):
    finding = sum_up(raised(severity, chance, *views))
    assert blockers([finding])
    assert bounded(verdict, [finding]) != "APPROVE"


@given(severities, chances, rulings("upheld", "unproven", "minor", "refuted"))
def test_summing_up_keeps_every_view_and_is_stable(severity, chance, views):
    finding = sum_up(raised(severity, chance, *views))
    assert finding.views[1:] == tuple(views)
    assert 0 <= finding.probability <= 1
    assert sum_up(finding) == finding
    assert sum_up(replace(finding, dismissal="Known.")).status == "dismissed"


def test_a_dismissal_lifts_a_verdict_only_if_nothing_graver_stands():
    grave, nit = raised("critical", 0.45), raised("low", 0.9)
    assert bounded("BLOCK", [grave, replace(nit, status="dismissed")]) == "BLOCK"
    assert bounded("BLOCK", [replace(grave, status="dismissed"), nit]) == "APPROVE"


def test_a_probability_just_under_the_bar_is_not_rounded_over_it():
    assert not blockers([sum_up(raised("high", 0.4999))])


@given(st.lists(st.sampled_from(VERDICTS), min_size=1, max_size=5), st.integers(1, 4))
def test_more_seats_of_one_lab_never_change_the_majority(cast, copies):
    votes = {seat(str(n), f"lab{n}"): verdict for n, verdict in enumerate(cast)}
    crowded = votes | {seat(f"copy{n}", "lab0"): cast[0] for n in range(copies)}
    assert (
        majority(crowded) == majority(votes) == next((v for v in cast if cast.count(v) * 2 > len(cast)), None)
    )


def test_quorum_counts_labs():
    a1, a2, b = seat("a1", "a"), seat("a2", "a"), seat("b", "b")
    assert has_quorum([a1, b], [a1, a2, b]) and not has_quorum([a1, a2], [a1, a2, b])
    assert has_quorum([a1], [a1]) and not has_quorum([a1], [a1, a2])
