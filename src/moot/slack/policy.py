"""Who may ask, where, and how much."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

DIRECT = "dm"
"""Stands for every direct message in the list of channels."""


class Refusal(Exception):
    """A request is turned away. The message is for the asker, and holds only moot's own words."""


class Policy(Struct, frozen=True, kw_only=True):
    users: frozenset[str] = frozenset()
    """Empty allows everyone."""
    channels: frozenset[str] = frozenset()
    """Empty allows them all."""
    workspaces: frozenset[str] = frozenset()
    """Other workspaces or organisations, whose people are treated as the bot's own."""
    per_hour: int = 10
    daily_budget: float = 20.0
    daily_tokens: int = 20_000_000
    """For models without a known price."""

    def check(self, user: Mapping[str, Any], channel: str, workspace: str) -> None:
        """`user` is from `users.info`. A payload's own team fields may name the app's side of a channel."""
        grid = user.get("enterprise_user") or {}
        homes = {user.get("team_id"), grid.get("enterprise_id"), *grid.get("teams", ())}
        if not homes & self.workspaces and (workspace not in homes or user.get("is_stranger")):
            raise Refusal("This bot answers only people from its own workspace.")
        if self.users and not self.users & {user["id"], grid.get("id")}:
            raise Refusal("You are not on this bot's list of users. Whoever runs it can add you.")
        if self.channels and not self.channels & {channel, DIRECT if channel.startswith("D") else None}:
            raise Refusal("This conversation is not on this bot's list. Whoever runs it can add it.")
