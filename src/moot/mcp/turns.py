"""The agent's seat: a file seat whose prompts and replies travel in tool calls."""

from pathlib import Path
from typing import Any

import msgspec

from moot.core.base import MootError
from moot.core.result import Result
from moot.core.seat import Waiting
from moot.subject.secrets import mask

PAGE = 40_000
"""Characters. Clients cut or refuse results that are much longer."""


def waiting(result: Result, seat: str) -> dict[str, Waiting]:
    """This seat's unanswered turns, by id."""
    turns = (turn for turn in result.waiting if turn.seat == seat and not answered(turn))
    return {Path(turn.reply).name.partition(".")[0]: turn for turn in turns}


def answered(turn: Waiting) -> bool:
    reply = Path(turn.reply)
    return reply.exists() and reply.stat().st_size > 0


def shown(id: str, turn: Waiting, page: int | None) -> dict[str, Any]:
    """The newest message; or, if asked or if that is too long, a page of the whole conversation."""
    if page is None and len(latest := _prompt(turn.turn)) <= PAGE:
        return {"id": id, "prompt": latest}
    whole, page = _prompt(turn.prompt), page or 1
    pages = [whole[start : start + PAGE] for start in range(0, len(whole), PAGE)]
    if page > len(pages):
        raise MootError(f"The prompt ends at page {len(pages)}.")
    return {"id": id, "prompt": pages[page - 1], "page": page, "pages": len(pages)}


def _prompt(path: str) -> str:
    """Without the last section, which says what file to write."""
    return Path(path).read_text(encoding="utf-8").rpartition("\n\n# Your reply\n")[0]


def masked(reply: dict[str, Any]) -> str:
    return mask(msgspec.json.encode(reply).decode())
