"""Slack's text on its way in, and the models' on its way out."""

from xml.sax.saxutils import escape

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.report.slack import LIMIT, render
from moot.slack.request import from_event
from moot.slack.thread import People, decode, read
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


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


async def context(**fields):
    """What the models get of a direct message, besides its question."""
    event = {"type": "message", "channel_type": "im", "user": "U1", "channel": "D1", "ts": "1"}
    reading = await read(None, from_event(event | {"text": "safe?"} | fields, "U0"), "U0")
    return [text.content for text in reading.source.texts]


@pytest.mark.parametrize("attached", [True, False])
async def test_a_pasted_table_keeps_every_cell_in_its_place(attached):
    no, link = {"type": "raw_text", "text": "no"}, {"type": "link", "url": "https://a.invalid/?x&y"}
    rows = [
        [{"type": "raw_text", "text": "Vec<u8>"}, no, no],
        [{"type": "raw_number", "value": 42}, None, {"type": "raw_number", "value": 0.5, "text": "50%"}],
        [rich(link), rich({"type": "user", "user_id": "U2"}), rich({"type": "emoji", "name": "x"})],
    ]
    typed, table = rich({"type": "text", "text": "safe?"}), {"type": "table", "rows": rows}
    fields = {"attachments": [{"blocks": [table]}]} if attached else {"blocks": [typed, table]}
    assert await context(**fields) == [
        "Person 1:\nsafe?\nVec<u8> | no | no\n42 |  | 50%\nhttps://a.invalid/?x&y | @Person 2 | :x:"
    ]
    assert await context(blocks=[typed]) == []


async def test_a_mention_of_a_channel_or_a_group_does_not_leave_its_cell_empty():
    mentions = [
        {"type": "channel", "channel_id": "C9"},
        {"type": "usergroup", "usergroup_id": "S9"},
        {"type": "broadcast", "range": "here"},
    ]
    [text] = await context(blocks=[{"type": "table", "rows": [[rich(mention) for mention in mentions]]}])
    assert text.splitlines()[-1] == "#channel | @subteam^S9 | @here"


async def test_equal_values_in_an_alert_are_all_kept():
    fields = [{"title": "Errors", "value": "0"}, {"title": "Timeouts", "value": "0"}]
    assert await context(attachments=[{"fields": fields}]) == ["Person 1:\nsafe?\nErrors\n0\nTimeouts\n0"]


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


def test_the_channel_is_told_why_by_the_code_and_not_the_wording():
    stopped = results.ask(status="inconclusive", verdict=None, headline="No quorum: key sk-1 was refused.")
    assert "ran out of time" in str(render(msgspec.structs.replace(stopped, stopped_by="deadline")))
    assert "stopped short" in str(render(stopped)) and "sk-1" not in str(render(stopped))
