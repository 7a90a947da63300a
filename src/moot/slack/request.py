"""A mention, a direct message or a slash command, as one kind of request."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

_MODE = re.compile(r"(?:--|\u2014)?(quick|deep|debate)(?:[:,]?\s+|:?$)", re.IGNORECASE)
_WRITTEN = (None, "file_share", "thread_broadcast")
"""The subtypes of a message that a person has just written."""


class Request(Struct, frozen=True, kw_only=True):
    key: str
    """The same in a redelivery, and in a second event about the same message."""
    user: str
    channel: str
    mode: str
    """quick, deep, debate, or empty. It is all that Slack text can choose."""
    text: str
    """The question, still in Slack's markup."""
    message: Mapping[str, Any] = field(default_factory=dict)
    """Empty for a slash command."""
    response_url: str = ""

    @property
    def thread(self) -> str | None:
        """The thread that it was asked in."""
        return self.message.get("thread_ts")


def from_event(event: Mapping[str, Any], bot: str) -> Request | None:
    """None for bots, edits, notices, and talk in a channel that does not mention the bot."""
    if event.get("bot_id") or event.get("edited") or event.get("subtype") not in _WRITTEN:
        return None
    if not event.get("user") or not (event["type"] == "app_mention" or event.get("channel_type") == "im"):
        return None
    mode, text = _split(re.sub(rf"<@{bot}(?:\|[^>]*)?>[:,]? ?", "", event.get("text") or ""))
    key, channel = f"{event['channel']}/{event['ts']}", event["channel"]
    return Request(key=key, user=event["user"], channel=channel, mode=mode, text=text, message=event)


def from_command(command: Mapping[str, Any]) -> Request:
    mode, text = _split(command.get("text") or "")
    return Request(
        key=command["trigger_id"],
        user=command["user_id"],
        channel=command["channel_id"],
        mode=mode,
        text=text,
        response_url=command["response_url"],
    )


def _split(text: str) -> tuple[str, str]:
    text = text.strip()
    mode = _MODE.match(text)
    return (mode[1].lower(), text[mode.end() :]) if mode else ("", text)
