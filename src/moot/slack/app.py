"""The Bolt app, in Socket Mode: check the set-up, connect, and acknowledge before any other work."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Mapping
from typing import Any, TypeVar

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry import builtin_async_handlers as retry
from slack_sdk.web.async_client import AsyncWebClient

from moot import api
from moot.core.base import MootError
from moot.core.spec import Spec
from moot.core.subject import Source
from moot.engine.budget import Charge
from moot.seats import roster
from moot.seats.api import warm
from moot.slack import ledger
from moot.slack.bot import Bot
from moot.slack.manifest import SCOPES
from moot.slack.policy import Policy
from moot.slack.reply import FAILURES, cause
from moot.slack.request import from_command, from_event

T = TypeVar("T")
TOKENS = {
    "SLACK_BOT_TOKEN": ("xoxb-", "the Bot User OAuth Token, from the app's OAuth & Permissions page"),
    "SLACK_APP_TOKEN": (
        "xapp-",
        "an app-level token with connections:write, from its Basic Information page",
    ),
}

log = logging.getLogger(__name__)


async def serve(policy: Policy, options: Mapping[str, Any]) -> None:
    """Answer in Slack until cancelled."""
    bot_token, app_token = map(_token, TOKENS)
    log.info("Starting. The first start on a machine is slow, since it compiles the secret scanner.")
    cap = await _rehearse(options)
    client = AsyncWebClient(
        bot_token,
        base_url=os.environ.get("SLACK_API_URL") or AsyncWebClient.BASE_URL,
        retry_handlers=[
            retry.AsyncRateLimitErrorRetryHandler(max_retry_count=5),
            retry.AsyncServerErrorRetryHandler(max_retry_count=3),
            retry.AsyncConnectionErrorRetryHandler(max_retry_count=3),
        ],
    )
    me = await _accepted("SLACK_BOT_TOKEN", client.auth_test())
    granted = me.headers.get("x-oauth-scopes")
    if granted and (missing := SCOPES - set(granted.replace(",", " ").split())):
        raise MootError(
            f"The Slack app lacks {', '.join(sorted(missing))}. Give it `moot slack --manifest`, and reinstall it."
        )
    bot = Bot(client, me["user_id"], me["team_id"], policy, options, cap)
    known = AuthorizeResult.from_auth_test_response(bot_token=bot_token, auth_test_response=me)
    handler = AsyncSocketModeHandler(_app(bot, known), app_token)
    try:
        # Left to itself, the client would try a wrong token for ever.
        handler.client.wss_uri = await _accepted("SLACK_APP_TOKEN", handler.client.issue_new_wss_url())
        await handler.client.connect()  # type: ignore[no-untyped-call]
        log.info("Connected to %s as @%s. Daily budget: $%.2f.", me["team"], me["user"], policy.daily_budget)
        await asyncio.Future()
    finally:
        await handler.client.close()  # type: ignore[no-untyped-call]
        await bot.close()


def _app(bot: Bot, known: AuthorizeResult) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        """Bolt would otherwise call Slack before it acknowledges the first request."""
        return known

    app = AsyncApp(name="moot", client=bot.client, authorize=authorize)

    @app.event("app_mention")
    @app.event("message")
    async def on_event(event: dict[str, Any]) -> None:
        bot.take(from_event(event, bot.user))

    @app.command("/moot")
    async def on_command(ack: AsyncAck, command: dict[str, Any]) -> None:
        await ack()
        bot.take(from_command(command))

    return app


def _token(name: str) -> str:
    token, (prefix, source) = os.environ.get(name, "").strip(), TOKENS[name]
    if not (token.startswith(prefix) and token.isascii() and token.isprintable()):
        raise MootError(
            f"Set {name} to {source}. It starts with {prefix}\n"
            "To create the app, paste `moot slack --manifest` at https://api.slack.com/apps."
        )
    return token


async def _accepted(name: str, call: Awaitable[T]) -> T:
    try:
        return await call
    except FAILURES as error:
        if isinstance(error, SlackApiError) and getattr(error.response, "status_code", None) == 200:
            raise MootError(f"Slack refused {name} ({cause(error)}). Set it to {TOKENS[name][1]}.") from None
        raise MootError(
            f"Cannot reach Slack: {cause(error)}. Check the network, or set HTTPS_PROXY."
        ) from None


async def _rehearse(options: Mapping[str, Any]) -> Charge:
    """Fail now on what would fail every question, and load what would delay an acknowledgement.
    Returns the most that one question may spend."""
    spec = api.prepare("ask", Source(cwd=None), "Ready?", {**options, "dry_run": True, "fresh": True})
    assert isinstance(spec, Spec)
    seats = [*spec.seats, *filter(None, [spec.judge])]
    if any(seat.transport == "file" for seat in seats):
        raise MootError("Nobody in Slack can answer for a file: seat. Name other models with --seat.")
    roster.check(seats)
    warm(seats)
    await api.finish(spec)
    ledger.first_sight("start")
    return Charge(spec.settings.budget, spec.settings.token_budget)
