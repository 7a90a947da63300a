import asyncio

import pytest
from slack_sdk.web.async_client import AsyncWebClient

from moot.core.result import Event
from moot.slack.reply import Reply
from tests.support import results
from tests.support.slack import BOT, CHANNEL


@pytest.mark.parametrize("steps", range(4))
async def test_the_result_is_the_last_update_wherever_progress_had_got_to(slack, steps):
    client = AsyncWebClient(slack.bot_token, base_url=slack.env()["SLACK_API_URL"])
    reply = Reply(client, CHANNEL, slack.write("Working", user=BOT)["ts"])
    async with reply.progress("safe?", asyncio.Lock()) as on_event:
        on_event(Event(kind="round", run="1", text="round 1: blind"))
        for _ in range(steps):
            await asyncio.sleep(0)
    await reply.conclude(results.ask(), "")
    await asyncio.sleep(0.1)
    assert slack.posts[0]["text"].startswith("moot: ")
