from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from moot.core.confidence import Ballot, confidence
from moot.core.result import Vote
from moot.core.seat import Seat


def ballot(lab, weight, verdict, conformity=False):
    seat = Seat(name=lab, model=lab, family=lab, transport="api", role="analyst")
    return Ballot(seat, weight, verdict and Vote(round=1, verdict=verdict, conformity=conformity))


def score(ballots, rating):
    return confidence(ballots, "PASS", rating).score


ratings = st.floats(0, 1)
ballots = st.builds(
    ballot,
    st.sampled_from("abc"),
    st.sampled_from([0.8, 1.0, 1.2, 1.3]),
    st.sampled_from(["PASS", "FAIL", "UNCERTAIN", None]),
    st.booleans(),
)
panels = st.lists(ballots, min_size=1, max_size=6)


def test_the_arithmetic():
    cast = [
        ballot("a", 1.0, "PASS"),
        ballot("b", 0.8, "FAIL"),
        ballot("c", 1.2, "PASS"),
        ballot("a", 1.0, "PASS"),
    ]
    assert confidence(cast, "PASS", 0.9) == (
        0.742,
        (
            "c (analyst) voted PASS: 1.2 of 1.2",
            "a (analyst) voted PASS: 1 of 1",
            "a (analyst) voted PASS, like another seat of its lab: 0.5 of 1",
            "b (analyst) voted FAIL: 0 of 0.8",
            "Vote share: 2.7 / 4 = 0.675",
            "0.7 x 0.675 (votes) + 0.3 x 0.9 (the judge's rating of the evidence) = 0.742",
        ),
    )


def test_the_cap():
    figure, arithmetic = confidence([ballot("a", 1, "PASS"), ballot("b", 1, "PASS")], "PASS", 1)
    assert figure == 0.95
    assert arithmetic[-1].endswith("= 1.000, capped at 0.95")


@given(panels, ratings)
def test_it_is_bounded_and_the_order_of_seats_is_nothing_to_it(cast, rating):
    assert 0 <= score(cast, rating) <= 0.95
    assert score(cast, rating) == score(cast[::-1], rating)


@given(st.lists(st.tuples(st.floats(0.1, 10), st.booleans()), min_size=1), ratings)
def test_independent_seats_give_the_plain_formula(seats, rating):
    cast = [ballot(str(n), weight, "PASS" if backs else "FAIL") for n, (weight, backs) in enumerate(seats)]
    share = sum(weight for weight, backs in seats if backs) / sum(weight for weight, _ in seats)
    assert abs(score(cast, rating) - min(0.95, 0.7 * share + 0.3 * rating)) < 0.001


@given(panels, ratings)
def test_losing_a_seat_never_raises_it(cast, rating):
    assert score([cast[0]._replace(vote=None), *cast[1:]], rating) <= score(cast, rating)


@given(panels, ratings)
def test_conformity_never_raises_it(cast, rating):
    conformed, held = ballot("a", 1, "PASS", conformity=True), ballot("a", 1, "FAIL")
    assert score([*cast, conformed], rating) == score([*cast, held], rating)


@given(panels, ratings)
def test_one_lab_never_counts_for_more_than_several(cast, rating):
    one_lab = [each._replace(seat=replace(each.seat, family="a")) for each in cast]
    assert score(one_lab, rating) <= score(cast, rating)
