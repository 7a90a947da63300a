"""The one message that shows a request's progress, and then its result."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable

from aiohttp import ClientError
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from moot.core.result import Event, Result
from moot.report.slack import LIMIT, Message, notice, render
from moot.report.wording import joined

PAUSE = 2.0
"""Seconds between the whole bot's progress updates. `chat.update` allows 50 a minute, results included."""
FAILURES = (SlackApiError, ClientError, TimeoutError)
STATES = ("asked", "answered", "lost")

log = logging.getLogger(__name__)


def cause(error: BaseException) -> str:
    """Slack's code for an error, or else the error in a line."""
    data = getattr(error.response, "data", None) if isinstance(error, SlackApiError) else None
    code = data.get("error") if isinstance(data, dict) else None
    return code or " ".join(str(error).split())[:500] or type(error).__name__


class Reply:
    def __init__(self, client: AsyncWebClient, channel: str, ts: str) -> None:
        self._client, self._channel, self._ts = client, channel, ts

    async def show(self, message: Message) -> None:
        await self._client.chat_update(channel=self._channel, ts=self._ts, **message)

    async def tell(self, words: str, *details: str) -> None:
        """A notice, whose failure must not end the run."""
        try:
            await self.show(notice(words, *details))
        except FAILURES as error:
            log.warning("Could not update the message: %s", cause(error))

    async def conclude(self, result: Result, asker: str) -> None:
        try:
            await self.show(render(result, asker=asker))
        except SlackApiError as error:
            if cause(error) not in ("msg_blocks_too_long", "msg_too_long"):
                raise
            await self.show(render(result, asker=asker, limit=LIMIT // 3))

    @contextlib.asynccontextmanager
    async def progress(self, question: str, turn: asyncio.Lock) -> AsyncIterator[Callable[[Event], None]]:
        """Show the newest state whenever it is this message's turn. A seat's events may quote a provider's
        error, so they are only counted."""
        stage, changed = "starting", asyncio.Event()
        seats: dict[str, str] = {}
        update: asyncio.Task[None] | None = None

        def on_event(event: Event) -> None:
            nonlocal stage
            if event.kind == "round":
                stage = event.text
                seats.clear()
            elif event.kind in STATES:
                seats[event.seat] = event.kind
            else:
                return
            changed.set()

        async def keep_up() -> None:
            nonlocal update
            while await changed.wait():
                async with turn:
                    changed.clear()
                    tally = Counter(seats.values())
                    answered = f"{tally['answered']} of {len(seats)} answered" if seats else ""
                    state = joined(stage, answered, f"{tally['lost']} lost" if tally["lost"] else "")
                    update = asyncio.create_task(self.tell("Working on it…", question, state))
                    await asyncio.shield(update)
                    await asyncio.sleep(PAUSE)

        task = asyncio.create_task(keep_up())
        try:
            yield on_event
        finally:
            task.cancel()
            if update:
                await update  # If it is still on its way, it must not land after the result.
