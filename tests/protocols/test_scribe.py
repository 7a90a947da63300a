import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.debate import Quote
from moot.protocols.scribe import is_neutral, locate, plain
from tests.support.debates import (
    ASSUMPTION,
    QUESTION,
    THESES,
    debated,
    quote,
    script,
    sent,
    synthesis,
    turn,
)
from tests.support.provider import Answer
from tests.support.seats import B, C

VIEW = "On balance the monorepo is the wiser choice."
FAULTY = {
    "invented quote": synthesis(assumptions=[quote("pro", VIEW)]),
    "wrong speaker": synthesis(concessions=[quote("con", THESES["pro"])]),
    "view after a quote": synthesis(concessions=[quote("pro", f"{THESES['pro']} {VIEW}")]),
    "view as a question": synthesis(unresolved=[{"question": VIEW, "quotes": [quote("pro")]}]),
    "point nobody argued": synthesis(unresolved=[{"question": "Is it wiser?"}]),
    "side left out": synthesis(["pro", "con"]),
}


@pytest.mark.parametrize("fault", FAULTY)
async def test_a_faulty_synthesis_is_rejected_and_regenerated(serve, fault):
    provider = serve(script({("scribe", 0, ""): FAULTY[fault]}))
    result = await debated(rounds=1)
    assert len(sent(provider, "scribe")) == 2
    assert result.notes == ("The scribe's first synthesis failed moot's checks, and was written again.",)
    assert QUESTION in result.synthesis_md


@pytest.mark.parametrize("fault", FAULTY)
async def test_what_still_fails_is_dropped_and_noted(serve, fault):
    provider = serve(script({"scribe": FAULTY[fault]}))
    result = await debated(rounds=1)
    assert (result.exit_code, len(sent(provider, "scribe"))) == (0, 2)
    assert "wiser" not in repr(result)
    assert "Admitted and conceded" not in result.synthesis_md
    assert "1 of the scribe's entries still failed" in result.notes[1]
    assert result.strongest_alt_argument == THESES["alt"]


async def test_a_lost_scribe_is_replaced_and_the_one_that_wrote_is_named(serve):
    serve(script({"x-ai/grok-4.7": Answer(status=401, error="No.")}))
    result = await debated(rounds=1, judge="x-ai/grok-4.7")
    assert f"chosen by `{C}#2`" in result.synthesis_md
    assert [seat.status for seat in result.seats if seat.role == "scribe"] == ["lost", "answered"]


@pytest.mark.parametrize("reply", ["Pro wins.", {}])
async def test_without_a_usable_scribe_moot_builds_a_plain_synthesis(serve, reply):
    serve(script({"scribe": reply}))
    result = await debated(judge=B)
    assert (result.exit_code, result.strongest_con_argument) == (0, THESES["con"])
    assert f'pro on con: "Assumption attacked: {ASSUMPTION}"' in result.load_bearing_assumptions
    assert len(result.unresolved_points) == 3
    assert "own theses" in result.notes[-1]


@pytest.mark.parametrize(
    ("quoted", "found"),
    [
        ("the cache is safe", "It is false that the cache is safe."),
        ("IT WON\u2019T last, e.g. under load", "It won't last, e.g. under load!"),
        ("is safe. It won't", "It is false that the cache is safe. It won't last, e.g. under load!"),
        ("It is ... the cache is safe", None),
        ("alse that the cache", None),
        ("cache", None),
        ("", None),
    ],
)
def test_a_quote_is_shown_as_the_whole_sentences_that_were_written(quoted, found):
    turns = [turn("con", "No. It is false that the cache is safe. It won't last,\ne.g. under load! So.")]
    excerpt = locate(Quote(side="con", quote=quoted), turns)
    assert (excerpt and excerpt.text) == found


@given(st.text(min_size=1).filter(str.strip), st.integers(0, 20), st.text())
def test_an_excerpt_is_always_the_seats_own_text(text, start, thesis):
    said = turn("pro", text, thesis=thesis)
    for excerpt in (locate(Quote(side="pro", quote=text[start:]), [said]), plain([said]).strongest["pro"]):
        assert excerpt is None or excerpt.text in " ".join(said.text.split())


@pytest.mark.parametrize(
    ("question", "neutral"),
    [
        ("Do most changes cross several services?", True),
        ("Would I/O changes cross services?", True),
        ("Most changes cross services.", False),
        ("Most changes cross. Do services?", False),
        ("Don't most changes cross services?", False),
        ("Do changes clearly cross services?", False),
        ("Would hiring a platform engineer solve everything?", False),
    ],
)
def test_the_scribes_own_words_must_be_one_neutral_question(question, neutral):
    assert is_neutral(question, ASSUMPTION) == neutral
