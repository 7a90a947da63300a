"""Slack's text on its way in, and the models' on its way out."""

from xml.sax.saxutils import escape

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.report.slack import LIMIT, render
from moot.slack.request import from_event
from moot.slack.thread import People, decode
from tests.support import results
from tests.support.slack import shown

PINGS = " <!channel> <@U1> @here <https://example.invalid|x> *b* `c` &amp; :tada:"


@pytest.mark.parametrize(
    ("text", "mode", "question"),
    [
        ("<@U0> deep\nsafe?", "deep", "safe?"),
        ("<@U0|moot>: --quick safe?", "quick", "safe?"),
        ("debate tabs win <@U0>", "debate", "tabs win"),
        ("<@U0> deep", "deep", ""),
        ("<@U0> deeply nested? deep", "", "deeply nested? deep"),
        ("<@U0> deep-copy it, <@U01>?", "", "deep-copy it, <@U01>?"),
    ],
)
def test_only_the_first_word_is_a_mode(text, mode, question):
    request = from_event(
        {"type": "app_mention", "user": "U1", "channel": "C1", "ts": "1", "text": text}, "U0"
    )
    assert (request.mode, request.text) == (mode, question)


@given(st.text(st.sampled_from("<>&|@#!ampltg; \n")))
def test_what_a_person_typed_comes_back(text):
    assert decode(escape(text), People()) == text


def test_markup_becomes_words():
    text = "<@U7> <#C1|ops> <!here> <https://a.invalid/?x&amp;y|docs> <https://b.invalid> <mailto:a@b|a@b>"
    assert (
        decode(text, People()) == "@Person 1 #ops @here docs (https://a.invalid/?x&y) https://b.invalid a@b"
    )


@pytest.mark.parametrize("name", results.samples())
def test_model_text_reaches_only_elements_that_slack_does_not_parse(name):
    sample = results.samples()[name]
    message = render(results.hostile(sample, PINGS + results.HOSTILE, spare=("verdict",)), asker=PINGS)
    assert message["text"] == render(sample)["text"]
    assert PINGS in shown(message)
    assert not any(text in shown(message) for text in ("\x1b", "\u202e", "/runs/a", "timed out"))


@given(st.text(min_size=1, max_size=20), st.integers(1, 3000), st.sampled_from([LIMIT, LIMIT // 3]))
def test_any_result_fits_and_keeps_its_verdict_and_caveats(text, times, limit):
    result = results.ask(headline=text * times, issues=(text * times,) * 20, single_lab=True)
    message = render(result, limit=limit)
    assert len(msgspec.json.encode(message["blocks"])) <= limit
    assert shown(message).startswith(f"moot: {result.verdict}\nThis is a single-lab result")


def test_the_hosts_paths_are_left_out():
    seat = results.seat("/srv/models/small.gguf", status="lost", problem="No /srv/key")
    seat = msgspec.structs.replace(seat, model=seat.name)
    text = shown(
        render(results.debate(seats=(seat,), saved_to="/srv/out", notes=("See /srv/cache.", "Kept.")))
    )
    assert "/srv" not in text
    assert "small.gguf" in text
    assert "Kept." in text
