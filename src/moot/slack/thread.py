"""The question and its thread, as plain text for the models."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, unescape

from slack_sdk.web.async_client import AsyncWebClient

from moot.core.subject import Source, Text
from moot.slack.request import Request

PAGE = 200
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


class Reading(NamedTuple):
    question: str
    source: Source
    files: list[str]
    """The names of the uploads, which the bot cannot open."""


class People(dict[str, str]):
    """A label for each user. The providers get no names, and nobody's rank sways a model."""

    def __missing__(self, user: str) -> str:
        return self.setdefault(user, f"Person {len(self) + 1}")


async def read(client: AsyncWebClient, request: Request, bot: str) -> Reading:
    """The bot's own messages are left out, so that an earlier verdict cannot lead a blind round."""
    earlier: dict[Decimal, Mapping[str, Any]] = {}
    if request.thread:
        pages = await client.conversations_replies(channel=request.channel, ts=request.thread, limit=PAGE)
        async for page in pages:
            earlier |= {Decimal(m["ts"]): m for m in page["messages"] if m.get("user") != bot}
    messages = [earlier[ts] for ts in sorted(earlier) if ts < Decimal(request.message["ts"])]
    if request.message.get("files") or _extras(request.message):
        messages.append(request.message)
    people = People()
    said = "\n\n".join(_said(message, people) for message in messages)
    return Reading(
        decode(request.text, people),
        Source(cwd=None, texts=(Text("thread", said),) if said else ()),
        [name for message in messages for name in _files(message)],
    )


def decode(text: str, people: People) -> str:
    """Undo Slack's markup for mentions and links, and the three entities that it uses."""

    def shown(match: re.Match[str]) -> str:
        target, label = match.groups()
        if target.startswith("@"):
            return f"@{people[target[1:]]}"
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        if label and target in (f"http://{label}", f"mailto:{label}"):  # Slack links `setup.py`, too.
            return label
        return f"{label} ({target})" if label and label != target else target

    return unescape(_MARKUP.sub(shown, text))


def _said(message: Mapping[str, Any], people: People) -> str:
    speaker = "An app" if message.get("bot_id") else people[message.get("user", "")]
    own = message.get("text", "")
    parts = [own, *(part for part in _texts(_extras(message)) if part != own)]
    text = decode("\n".join(filter(None, parts)), people)
    return f"{speaker}:\n{text}" + "".join(
        f"\n[uploaded, and not readable here: {n}]" for n in _files(message)
    )


def _extras(message: Mapping[str, Any]) -> list[object]:
    """A person's rich text repeats their text, but a table does not. An app's text may be only a summary."""
    blocks = (b for b in message.get("blocks", ()) if message.get("bot_id") or b["type"] != "rich_text")
    return [*message.get("attachments", ()), *blocks]


def _files(message: Mapping[str, Any]) -> list[str]:
    return [
        file.get("name") or "a file" for file in message.get("files", ()) if file.get("mode") != "tombstone"
    ]


def _texts(value: object, key: str = "") -> Iterator[str]:
    """In the markup of a message's text. Rich text and cells come without any, and are not escaped."""
    match value:
        case {"rows": list(rows)}:
            yield from (" | ".join(" ".join(_texts(cell)) for cell in row) for row in rows)
        case {"type": "text" | "raw_text" | "raw_number", "text": str(text)}:
            yield escape(text)
        case {"type": "raw_number", "value": number}:
            yield str(number)
        case {"type": "link", "url": str(url), **rest}:
            yield f"<{escape(url)}|{escape(str(rest.get('text', '')))}>"
        case {"type": "user", "user_id": user}:
            yield f"<@{user}>"
        case {"type": "channel", "channel_id": channel}:
            yield f"<#{channel}>"
        case {"type": "usergroup", "usergroup_id": group}:
            yield f"<!subteam^{group}>"
        case {"type": "broadcast", "range": whom}:
            yield f"<!{whom}>"
        case {"type": "emoji", "name": name}:
            yield f":{name}:"
        case dict():
            for name, item in value.items():
                yield from _texts(item, name)
        case list():
            for item in value:
                yield from _texts(item)
        case str() if key in ("pretext", "title", "text", "value"):
            yield value
