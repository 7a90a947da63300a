"""The real Bolt app, between stand-ins for Slack and for the providers."""

import asyncio
import json
import threading
from pathlib import Path

import pytest

from moot import api
from moot.core.base import MootError
from moot.engine.budget import Charge
from moot.slack import ledger
from moot.slack.policy import Policy
from tests.support import debates
from tests.support.provider import Answer
from tests.support.seats import SEATS, A, B, C
from tests.support.secrets import github_token
from tests.support.slack import BOT, CHANNEL, COLLEAGUE, DM, MEMBER, OTHER_TEAM, OUTSIDER, shown, until

WAYS = ["mention", "direct", "command"]


def panel(asked, **ruling):
    judging = "headline" in (asked.schema or {}).get("properties", {})
    return {"verdict": "PASS", **({"headline": "Sound.", **ruling} if judging else {})}


def waits_for(event):
    return lambda asked: event.wait(60) and panel(asked)


def left():
    """Of the default daily budget."""
    grant = ledger.reserve("U0PROBE", Charge(20, 0), Policy())
    ledger.settle(grant, None)
    return grant.cap.usd


@pytest.mark.parametrize("way", WAYS)
async def test_one_message_shows_progress_and_then_the_result(slack, start, serve, way):
    serve(waits_for(go := threading.Event()))
    await start()
    await getattr(slack, way)("is a &lt; b safe?")
    await until(lambda: slack.posts and "0 of 3 answered" in shown(slack.posts[0]))
    go.set()
    [answer] = await slack.answers()
    assert answer.startswith("moot: PASS\nSound.")
    assert "Question: is a < b safe?" in answer
    assert ("Asked by U0Member" in answer) == (way == "command")
    [post] = slack.posts
    assert bool(post.get("thread_ts")) == (way != "command")
    assert post["unfurl_links"] is post["unfurl_media"] is False


@pytest.mark.parametrize("way", WAYS)
async def test_it_acknowledges_first_and_drops_redeliveries_even_after_a_restart(slack, start, serve, way):
    serve(panel)
    stop = await start()
    slack.held["users.info"] = slack.held["auth.test"] = stalled = asyncio.Event()
    again = await getattr(slack, way)("safe?")
    await slack.deliver(again)
    stalled.set()
    await slack.answers()
    await stop()
    await start()
    await slack.deliver(again)
    await slack.mention("help")
    await slack.whispered()
    assert (len(slack.posts), len(slack.called("users.info"))) == (1, 2)


async def test_bots_edits_and_other_talk_are_acknowledged_and_ignored(slack, start, serve):
    provider = serve(panel)
    await start()
    slack.users["U0APP"] = {"is_bot": True}
    await slack.mention("safe?", bot_id="B0OTHER")
    await slack.mention("safe?", user="U0APP")
    await slack.mention("safe?", edited={"user": MEMBER, "ts": "1.2"})
    await slack.direct("safe?", user=BOT)
    await slack.direct("", subtype="message_changed", message={"user": MEMBER, "text": "safe?"})
    await slack.direct("", subtype="message_deleted")
    await slack.event({**slack.write("safe?"), "channel": CHANNEL, "channel_type": "channel"})
    await slack.mention("")
    [usage] = await slack.whispered()
    assert usage.startswith("Ask me a question")
    assert slack.called("chat.postMessage") == provider.requests == []


@pytest.mark.parametrize("way", WAYS)
async def test_other_workspaces_are_refused_unless_allowed(slack, start, serve, way):
    provider = serve(panel)
    stop = await start(users=frozenset([OUTSIDER]))
    await getattr(slack, way)("safe?", user=OUTSIDER)
    assert await slack.whispered() == ["This bot answers only people from its own workspace."]
    await getattr(slack, way)("safe?", user="U0UNKNOWN")
    await slack.whispered(2)
    assert slack.posts == provider.requests == []
    await stop()
    await start(workspaces=frozenset([OTHER_TEAM]))
    await getattr(slack, way)("safe?", user=OUTSIDER)
    assert "PASS" in (await slack.answers())[0]


async def test_a_long_thread_is_read_whole_and_in_order_without_names_secrets_or_verdicts(
    slack, start, serve
):
    provider, token = serve(panel), github_token()
    await start()
    slack.page_size, slack.faults["conversations.replies"] = 15, [None, 429]
    ts = slack.write(f"See <http://setup.py|setup.py>, <@{COLLEAGUE}>: token = {token}")["ts"]
    for number in range(40):
        slack.write(f"reply {number}.", user=COLLEAGUE, thread_ts=ts)
    slack.write("an earlier verdict", user=BOT, thread_ts=ts, blocks=[])
    slack.write("", user="U0APP", bot_id="B0APP", thread_ts=ts, attachments=[{"title": "Disk full"}])
    await slack.mention("quick safe?", thread_ts=ts)
    await slack.answers(2)
    sent = provider.requests[0].text
    places = [sent.index(text) for text in ("See setup.py, @Person 2", *(f"reply {n}." for n in range(40)))]
    assert places == sorted(places)
    assert (sent.count("See setup.py"), sent.count("Disk full")) == (1, 1)
    assert not any(text in sent for text in (token, COLLEAGUE, "an earlier verdict"))
    assert slack.posts[-1]["thread_ts"] == ts


async def test_a_thread_that_cannot_be_read_gets_no_verdict(slack, start, serve):
    provider = serve(panel)
    await start()
    slack.page_size, slack.faults["conversations.replies"] = 1, [None, "internal_error"]
    ts = slack.write("plan")["ts"]
    slack.write("more", thread_ts=ts)
    await slack.mention("safe?", thread_ts=ts)
    assert "no result" in (await slack.answers())[0]
    assert (provider.requests, left()) == ([], 20)


async def test_an_upload_is_listed_and_rules_out_a_pass(slack, start, serve):
    provider = serve(panel)
    await start()
    await slack.direct("safe?", subtype="file_share", files=[{"name": "auth.py"}])
    [answer] = await slack.answers()
    assert answer.startswith("moot: INCONCLUSIVE")
    assert "Not read\n• auth.py" in answer
    assert "not readable here: auth.py" in provider.requests[0].text


@pytest.mark.parametrize(("words", "depth"), [("quick ", "quick"), ("Deep: ", "deep"), ("", "standard")])
async def test_text_chooses_the_depth_and_nothing_else(slack, start, serve, monkeypatch, repo, words, depth):
    provider, specs, prepare = serve(panel), [], api.prepare
    repo.commit({"notes.txt": "on the host", "moot.toml": 'seats = ["x-ai/grok-4.7"]'})
    await start()
    monkeypatch.setattr(api, "prepare", lambda *given: specs.append(prepare(*given)) or specs[-1])
    question = "--seat file:me --budget 99 -f notes.txt safe?"
    await slack.command(words + question)
    await slack.answers()
    [spec] = specs
    assert (spec.question, spec.settings.depth, spec.settings.budget) == (question, depth, 5)
    assert spec.cwd is spec.subject.trees is None
    assert {asked.model for asked in provider.requests} == set(SEATS)
    assert not any("on the host" in asked.text for asked in provider.requests)


async def test_a_debate_saves_no_file(slack, start, serve):
    serve(debates.script())
    await start()
    await slack.mention(f"debate {debates.CLAIM}")
    [answer] = await slack.answers()
    assert answer.startswith("moot: DEBATED")
    assert debates.THESES["con"] in answer
    assert list(Path.cwd().iterdir()) == []


@pytest.mark.parametrize(("down", "banner"), [([C], "PASS"), ([B, C], "INCONCLUSIVE")])
async def test_a_providers_error_is_logged_and_never_posted(slack, start, serve, caplog, down, banner):
    caplog.set_level("INFO", "moot.slack")
    serve(
        lambda asked: (
            Answer(status=401, error="Account 4471 is shut") if asked.model in down else panel(asked)
        )
    )
    await start()
    await slack.mention("safe?")
    [answer] = await slack.answers()
    assert answer.startswith(f"moot: {banner}")
    assert "Lost seats" in answer
    assert "Account 4471" not in json.dumps(slack.calls)
    assert "Account 4471" in caplog.text


async def test_a_fault_on_the_host_is_logged_and_never_posted(slack, start, serve, caplog):
    serve(panel)
    await start()
    config = Path.home() / ".config/moot/moot.toml"
    config.parent.mkdir(parents=True)
    config.write_text("seats = [")
    await slack.mention("safe?")
    assert "no result" in (await slack.answers())[0]
    assert str(config) in caplog.text
    assert "moot.toml" not in json.dumps(slack.calls)


async def test_concurrent_questions_cannot_pass_the_daily_budget(slack, start, serve):
    serve(waits_for(go := threading.Event()))
    await start(daily_budget=10.5)
    await asyncio.gather(*(slack.mention(f"is {n} safe?") for n in range(5)))
    assert all("daily budget" in words for words in await slack.whispered(3))
    go.set()
    assert len(await slack.answers(2)) == 2
    assert left() == pytest.approx(
        20 - sum(result.usage.cost_usd for result in api.log(everywhere=True)), abs=1e-5
    )
    await slack.mention("and now?")
    assert "PASS" in (await slack.answers(3))[2]


async def test_a_run_is_held_to_what_the_day_has_left(slack, start, serve):
    provider = serve(panel)
    await start(daily_budget=0.001)
    await slack.mention("safe?")
    assert "would cost more" in (await slack.answers())[0]
    assert provider.requests == []


async def test_equal_questions_are_paid_for_once(slack, start, serve):
    serve(waits_for(go := threading.Event()))
    await start()
    for number in (1, 2):
        await slack.mention("safe?")
        await until(lambda n=number: len(slack.posts) == n and slack.called("chat.update"))
    go.set()
    await slack.answers(2)
    await slack.mention("safe?")
    assert "Reused" in (await slack.answers(3))[2]
    [result] = api.log(everywhere=True)
    assert left() == pytest.approx(20 - result.usage.cost_usd, abs=1e-5)


async def test_stopping_says_so_and_counts_the_calls_that_were_broken_off(slack, start, serve):
    provider = serve(lambda _: Answer(hang=True))
    stop = await start()
    await slack.mention("safe?")
    await until(lambda: len(provider.requests) == 3)
    await stop()
    assert "was stopped" in (await slack.answers())[0]
    assert 15 < left() < 19.9


async def test_the_rate_limit_is_per_person(slack, start, serve):
    serve(panel)
    await start(per_hour=1)
    await slack.mention("safe?")
    await slack.answers()
    await slack.command("sure?")
    assert await slack.whispered() == ["You have reached the limit of 1 an hour. Try again in 60 min."]
    await slack.mention("sure?", user=COLLEAGUE)
    assert len(await slack.answers(2)) == 2


async def test_it_outlasts_rate_limits_server_errors_and_a_new_socket(slack, start, serve):
    serve(panel)
    await start()
    await slack.refresh()
    slack.faults |= {"chat.postMessage": [429], "users.info": [503], "chat.update": ["fatal_error", 429]}
    await slack.mention("safe?")
    assert "PASS" in (await slack.answers())[0]
    assert (len(slack.posts), len(slack.called("chat.postMessage"))) == (1, 2)


async def test_slow_progress_cannot_overwrite_the_result(slack, start, serve):
    serve(panel)
    await start()
    slack.held["chat.update"] = stalled = asyncio.Event()
    await slack.mention("safe?")
    await until(lambda: any(result.verdict for result in api.log(everywhere=True)))
    await asyncio.sleep(0.1)
    assert len(slack.called("chat.update")) == 1
    stalled.set()
    await slack.answers()
    assert slack.called("chat.update")[-1]["text"] == "moot: PASS"


@pytest.mark.parametrize("limit", [13_000, 5000])
async def test_a_long_result_is_shortened_until_slack_takes_it(slack, start, serve, limit):
    serve(lambda asked: panel(asked, strengths=["word " * 200] * 40))
    await start()
    slack.blocks_limit = limit
    await slack.mention("safe?")
    [answer] = await slack.answers()
    assert answer.startswith("moot: PASS")
    assert "Shortened to fit." in answer


async def test_a_command_where_the_bot_is_not_a_member_costs_nothing(slack, start, serve):
    provider = serve(panel)
    await start()
    await slack.command("safe?", channel="C0PRIVATE")
    assert "Invite me" in (await slack.whispered())[0]
    assert (provider.requests, left()) == ([], 20)


async def test_a_list_of_channels_covers_direct_messages(slack, start, serve):
    serve(panel)
    await start(channels=frozenset([CHANNEL]))
    await slack.direct("safe?")
    await slack.command("safe?", channel=DM)
    assert all("not on this bot's list" in words for words in await slack.whispered(2))


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("SLACK_BOT_TOKEN", "", "Set SLACK_BOT_TOKEN to the Bot User OAuth Token"),
        ("SLACK_APP_TOKEN", "xoxb-swapped", "It starts with xapp-"),
        ("SLACK_BOT_TOKEN", "xoxb-wrong", r"refused SLACK_BOT_TOKEN \(invalid_auth\)"),
        ("SLACK_APP_TOKEN", "xapp-wrong", r"refused SLACK_APP_TOKEN \(invalid_auth\)"),
    ],
)
async def test_a_bad_token_names_the_fix(start, serve, monkeypatch, name, value, fix):
    serve(panel)
    monkeypatch.setenv(name, value)
    with pytest.raises(MootError, match=fix):
        await start()


async def test_a_bad_set_up_fails_at_the_start(slack, start, serve):
    with pytest.raises(MootError, match="No model is set up"):
        await start({"seats": []})
    serve(panel)
    with pytest.raises(MootError, match="file: seat"):
        await start({"seats": [A, "file:me"]})
    with pytest.raises(MootError, match="no role"):
        await start({"seats": [A, f"jester={B}"]})
    slack.scopes.remove("users:read")
    with pytest.raises(MootError, match="lacks users:read"):
        await start()
