"""From a request to its answer: admit it, reserve its budget, read the thread, call the API."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from moot import api
from moot.core.base import MootError
from moot.core.result import Result
from moot.core.spec import Protocol, Spec
from moot.core.subject import Skipped
from moot.engine.budget import Charge
from moot.report import wording
from moot.report.escape import plain
from moot.report.slack import notice
from moot.slack import ledger, thread
from moot.slack.policy import Policy, Refusal
from moot.slack.reply import FAILURES, Reply, cause
from moot.slack.request import Request

HELP = (
    "Ask me a question, and models from different labs will debate it. In a thread, I read the thread too.\n"
    "Start with quick for a fast answer, deep for a thorough one, or debate to hear both sides of a claim."
)
FAILED = "Something went wrong, so there is no result. The bot's log says why."
INTERRUPTED = "The bot was stopped before it could finish. Ask again once it is back."

log = logging.getLogger(__name__)


@dataclass
class Bot:
    client: AsyncWebClient
    user: str
    workspace: str
    policy: Policy
    options: Mapping[str, Any]
    """The operator's settings for every run."""
    cap: Charge
    """The most that one question may spend."""
    _tasks: set[asyncio.Task[None]] = field(default_factory=set)
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def take(self, request: Request | None) -> None:
        if request:
            task = asyncio.create_task(self._handle(request))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _handle(self, request: Request) -> None:
        try:
            if not await asyncio.to_thread(ledger.first_sight, request.key):
                return
            user = (await self.client.users_info(user=request.user))["user"]
            if user.get("is_bot") or request.user == "USLACKBOT":
                return
            self.policy.check(user, request.channel, self.workspace)
            if request.text.casefold() in ("", "help"):
                await self._whisper(request, HELP)
                return
            # A slash command leaves no message of its own, so the answer names who asked.
            await self._answer(request, "" if request.message else user.get("real_name") or request.user)
        except Refusal as refusal:
            log.info("Refused %s in %s: %s", request.user, request.channel, refusal)
            await self._whisper(request, str(refusal))
        except Exception as error:
            _log_failure(request, error)
            await self._whisper(request, FAILED)

    async def _answer(self, request: Request, asker: str) -> None:
        grant = await asyncio.to_thread(ledger.reserve, request.user, self.cap, self.policy)
        run, reply = None, None
        try:
            try:
                reply = await self._open(request)
                reading = await thread.read(self.client, request, self.user)
                prepared = await asyncio.to_thread(self._prepare, request.mode, reading, grant.cap)
                if isinstance(prepared, Spec):
                    run = prepared.id
                    async with reply.progress(prepared.question, self._turn) as on_event:
                        result = await api.finish(prepared, on_event)
                else:
                    result = prepared
            finally:
                ledger.settle(grant, run)
            result = _less_unread(result, reading.files)
            lost = (f"{seat.name}: {seat.problem}" for seat in result.seats if seat.problem)
            outcome = wording.joined(wording.summary(result), *lost, wording.receipt(result))
            log.info("Answered %s in %s: %s", request.user, request.channel, plain(outcome))
            await reply.conclude(result, asker)
        except asyncio.CancelledError:
            if reply:
                await reply.tell(INTERRUPTED)
            raise
        except Exception as error:
            if not reply:
                raise
            _log_failure(request, error)
            await reply.tell(FAILED)

    def _prepare(self, mode: str, reading: thread.Reading, cap: Charge) -> Spec | Result:
        protocol: Protocol = "debate" if mode == "debate" else "ask"
        options = {**self.options, "budget": cap.usd, "token_budget": cap.tokens}
        options |= {"save": False, "dry_run": False} | ({"depth": mode} if mode in ("quick", "deep") else {})
        return api.prepare(protocol, reading.source, reading.question, options)

    async def _open(self, request: Request) -> Reply:
        """Post before anything is spent, so that nothing is spent on an answer that cannot be shown."""
        try:
            posted = await self.client.chat_postMessage(
                channel=request.channel,
                thread_ts=request.thread or request.message.get("ts"),
                unfurl_links=False,
                unfurl_media=False,
                **notice("Working on it…"),
            )
        except FAILURES as error:
            if cause(error) in ("not_in_channel", "channel_not_found"):
                raise Refusal(
                    "I am not in this conversation. Invite me, or send me a direct message."
                ) from None
            raise
        return Reply(self.client, posted["channel"], posted["ts"])

    async def _whisper(self, request: Request, words: str) -> None:
        """Only the asker sees it. A command's URL works even where the bot is not a member."""
        try:
            if request.response_url:
                hook = AsyncWebhookClient(request.response_url, retry_handlers=self.client.retry_handlers)
                await hook.send(text=words, response_type="ephemeral")
            else:
                await self.client.chat_postEphemeral(
                    channel=request.channel, user=request.user, thread_ts=request.thread, text=words
                )
        except FAILURES as error:
            _log_failure(request, error)


def _less_unread(result: Result, files: list[str]) -> Result:
    """List the uploads. As anywhere in moot, what went unread rules out an approval."""
    unread = (Skipped(path=name, reason="paste its text to have it read", unread=True) for name in files)
    result = replace(result, coverage=replace(result.coverage, skipped=(*result.coverage.skipped, *unread)))
    if files and result.verdict == "PASS":
        headline = "Could not read the uploads."
        return replace(result, status="inconclusive", verdict=None, headline=headline, stopped_by="unread")
    return result


def _log_failure(request: Request, error: Exception) -> None:
    expected = isinstance(error, (MootError, *FAILURES))
    log.error(
        "Failed %s in %s: %s", request.user, request.channel, plain(cause(error)), exc_info=not expected
    )
