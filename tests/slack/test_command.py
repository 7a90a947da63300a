import asyncio
import json
import sys

import pytest

from moot.cli.slack import slack as slack_command
from moot.core.base import MootError
from tests.support.seats import SEAT_OPTIONS, command, moot
from tests.support.slack import COLLEAGUE, MEMBER, until


def test_the_manifest_needs_no_token_and_asks_for_what_the_bot_handles():
    manifest = json.loads(moot("slack", "--manifest").stdout)
    assert manifest["settings"]["socket_mode_enabled"]
    assert manifest["settings"]["event_subscriptions"]["bot_events"] == ["app_mention", "message.im"]
    assert manifest["features"]["slash_commands"][0]["command"] == "/moot"


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ([], "Set SLACK_BOT_TOKEN"),
        (["--allow-channel", "#general"], "not a Slack id"),
        (["--allow-user", ""], "not a Slack id"),
        (["--daily-budget", "nan"], "above zero"),
    ],
)
def test_bad_input_names_the_fix(options, fix):
    done = moot("slack", *options)
    assert (done.returncode, fix in done.stderr) == (2, True)


def test_a_missing_extra_names_the_fix(monkeypatch):
    monkeypatch.setitem(sys.modules, "slack_bolt", None)
    with pytest.raises(MootError, match=r"pip install '\.\[slack\]'"):
        slack_command([], standalone_mode=False)


async def test_it_takes_settings_from_the_environment_and_stops_cleanly(slack, serve, monkeypatch):
    serve(lambda _: {"verdict": "PASS"})
    monkeypatch.setenv("MOOT_SLACK_USERS", f"U0OTHER, {MEMBER}")
    process = await asyncio.create_subprocess_exec(
        *command("slack", *SEAT_OPTIONS), stderr=asyncio.subprocess.PIPE
    )
    try:
        await until(lambda: slack.sockets)
        await slack.mention("safe?", user=COLLEAGUE)
        await slack.mention("quick safe?")
        assert "list of users" in (await slack.whispered())[0]
        assert "PASS" in (await slack.answers())[0]
    finally:
        process.terminate()
        _, log = await process.communicate()
    assert process.returncode == 0
    assert [line.split()[2] for line in log.decode().splitlines()[1:]] == ["Connected", "Refused", "Answered"]
