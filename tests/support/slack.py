"""A loopback stand-in for Slack's Web API and Socket Mode, written from docs.slack.dev.

It holds the real Bolt app to Slack's rules: tokens, scopes, single-use socket URLs, cursors and sizes.
"""

import asyncio
import itertools
import json
import secrets
from collections import defaultdict

from aiohttp import web

from moot.slack.manifest import SCOPES

TEAM, OTHER_TEAM, BOT = "T0HOME", "T0AWAY", "U0BOT"
MEMBER, COLLEAGUE, OUTSIDER = "U0MEMBER", "U0COLLEAGUE", "U0OUTSIDER"
CHANNEL, DM = "C0GENERAL", "D0DIRECT"
NEEDS = {
    "users.info": "users:read",
    "conversations.replies": "channels:history",
    **dict.fromkeys(["chat.postMessage", "chat.postEphemeral", "chat.update"], "chat:write"),
}


class Refused(Exception):
    """Slack answers HTTP 200 with `ok: false` and this code."""


def shown(message):
    """What a reader sees. Any element but plain text, which could ping or link, fails the test."""
    paragraphs = []
    for block in message["blocks"]:
        [section] = block["elements"]
        assert (block["type"], section["type"]) == ("rich_text", "rich_text_section")
        assert all(span["type"] == "text" and span["text"] for span in section["elements"])
        paragraphs.append("".join(span["text"] for span in section["elements"]))
    return "\n\n".join(paragraphs)


async def until(condition):
    async with asyncio.timeout(60):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


class Slack:
    def __init__(self):
        self.bot_token, self.app_token = (f"{kind}-{secrets.token_hex(8)}" for kind in ("xoxb", "xapp"))
        self.scopes = set(SCOPES)
        self.users = {user: {"team_id": TEAM} for user in (MEMBER, COLLEAGUE)}
        self.users[OUTSIDER] = {"team_id": OTHER_TEAM}
        self.channels = {CHANNEL, DM}  # those that the bot is in
        self.history = defaultdict(list)
        self.whispers = []
        self.calls = []  # (method, arguments)
        self.acks = []
        self.faults = defaultdict(list)  # by method: the next HTTP statuses or error codes
        self.held = defaultdict(lambda: None)  # by method: an event to wait for before answering
        self.page_size, self.blocks_limit = 1000, 13_000
        self.sockets, self.tickets = [], set()
        self.numbers = itertools.count(1)

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/api/{method}", self.api)
        app.router.add_get("/link/{ticket}", self.link)
        app.router.add_post("/commands", self.respond)
        self.runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.host = f"127.0.0.1:{self.runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self.runner.cleanup()

    def env(self):
        return {
            "SLACK_API_URL": f"http://{self.host}/api/",
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
        }

    # What people do

    def write(self, text, *, user=MEMBER, channel=CHANNEL, **fields):
        ts = f"1800000000.{next(self.numbers):06}"
        message = {"type": "message", "user": user, "text": text, "ts": ts, **fields}
        self.history[channel].append(message)
        return message

    async def mention(self, text, *, channel=CHANNEL, **fields):
        message = self.write(f"<@{BOT}> {text}", channel=channel, **fields)
        return await self.event({**message, "type": "app_mention", "channel": channel})

    async def direct(self, text, **fields):
        return await self.event(
            {**self.write(text, channel=DM, **fields), "channel": DM, "channel_type": "im"}
        )

    async def command(self, text, *, user=MEMBER, channel=CHANNEL):
        payload = {"command": "/moot", "text": text, "team_id": TEAM, "user_id": user, "channel_id": channel}
        payload |= {"trigger_id": secrets.token_hex(8), "response_url": f"http://{self.host}/commands"}
        return await self.deliver(
            {"type": "slash_commands", "payload": payload, "accepts_response_payload": True}
        )

    async def event(self, event):
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{next(self.numbers)}"}
        payload |= {"event": event, "authorizations": [{"team_id": TEAM, "user_id": BOT, "is_bot": True}]}
        return await self.deliver({"type": "events_api", "payload": payload, "retry_attempt": 0})

    async def deliver(self, envelope):
        """Send it, and wait for its acknowledgement. Pass what this returns to deliver it again."""
        id = secrets.token_hex(8)
        await self.sockets[-1].send_json({**envelope, "envelope_id": id})
        await until(lambda: id in self.acks)
        return {**envelope, "retry_attempt": 1, "retry_reason": "timeout"}

    async def refresh(self):
        before = len(self.sockets)
        await self.sockets[-1].send_json({"type": "disconnect", "reason": "refresh_requested"})
        await until(lambda: len(self.sockets) > before)

    # What they see

    @property
    def posts(self):
        return [message for history in self.history.values() for message in history if message["user"] == BOT]

    async def answers(self, number=1):
        def finished():
            done = [post for post in self.posts if not post["text"].startswith("Working")]
            return len(done) >= number and done

        return [shown(post) for post in await until(finished)]

    async def whispered(self, number=1):
        await until(lambda: len(self.whispers) >= number)
        return [whisper["text"] for whisper in self.whispers]

    def called(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    # The server

    async def link(self, request):
        self.tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        self.sockets.append(socket)
        async for frame in socket:
            self.acks.append(frame.json()["envelope_id"])
        return socket

    async def respond(self, request):
        body = await request.json()
        assert body["response_type"] == "ephemeral"
        self.whispers.append(body)
        return web.Response(text="ok")

    async def api(self, request):
        method = request.match_info["method"]
        body = await (request.json() if request.content_type == "application/json" else request.post())
        arguments = {**request.query, **body}
        self.calls.append((method, arguments))
        if self.held[method]:
            await self.held[method].wait()
        fault = self.faults[method].pop(0) if self.faults[method] else None
        if isinstance(fault, int):
            error = {"ok": False, "error": "ratelimited" if fault == 429 else "service_unavailable"}
            return web.json_response(error, status=fault, headers={"Retry-After": "0"})
        token = self.app_token if method == "apps.connections.open" else self.bot_token
        try:
            if fault or request.headers.get("Authorization") != f"Bearer {token}":
                raise Refused(fault or "invalid_auth")
            if method in NEEDS and NEEDS[method] not in self.scopes:
                raise Refused("missing_scope")
            answer = {"ok": True, **getattr(self, method.replace(".", "_"))(**arguments)}
        except Refused as refused:
            answer = {"ok": False, "error": str(refused)}
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def auth_test(self):
        return {"team": "Home", "team_id": TEAM, "user": "moot", "user_id": BOT, "bot_id": "B0BOT"}

    def apps_connections_open(self, **_):
        self.tickets.add(ticket := secrets.token_hex(8))
        return {"url": f"ws://{self.host}/link/{ticket}"}

    def users_info(self, user):
        if user not in self.users:
            raise Refused("user_not_found")
        return {"user": {"id": user, "real_name": user.title(), "is_bot": False, **self.users[user]}}

    def conversations_replies(self, channel, ts, limit=1000, cursor=0):
        """The parent opens every page."""
        parent, *replies = (m for m in self.history[channel] if ts in (m["ts"], m.get("thread_ts")))
        end = int(cursor) + min(int(limit), self.page_size)
        page = {"messages": [parent, *replies[int(cursor) : end]], "has_more": end < len(replies)}
        return page | {"response_metadata": {"next_cursor": str(end) if page["has_more"] else ""}}

    def chat_postMessage(self, channel, text, blocks, **fields):
        self.check(channel, text, blocks)
        message = self.write(text, user=BOT, bot_id="B0BOT", channel=channel, blocks=blocks, **fields)
        return {"channel": channel, "ts": message["ts"]}

    def chat_update(self, channel, ts, text, blocks):
        self.check(channel, text, blocks)
        next(m for m in self.history[channel] if m["ts"] == ts).update(text=text, blocks=blocks)
        return {"channel": channel, "ts": ts}

    def chat_postEphemeral(self, channel, user, text, **fields):
        self.check(channel, text, [])
        self.whispers.append({"user": user, "text": text, **fields})
        return {}

    def check(self, channel, text, blocks):
        if channel not in self.channels:
            raise Refused("not_in_channel")
        if len(text) > 4000:
            raise Refused("msg_too_long")
        if len(blocks) > 50:
            raise Refused("invalid_blocks")
        if len(json.dumps(blocks, ensure_ascii=False)) > self.blocks_limit:
            raise Refused("msg_blocks_too_long")
