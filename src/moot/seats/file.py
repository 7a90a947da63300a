"""File seats: moot writes a prompt, and a person or an orchestrating agent writes the reply."""

import json
from collections.abc import Callable
from pathlib import Path

from moot.core.base import MootError
from moot.core.seat import Completion, Request, Seat, Waiting
from moot.seats.base import AwaitingReply
from moot.subject.text import decode


class FileTransport:
    def __init__(self, seat: Seat, folder: Path) -> None:
        self._seat = seat
        self._folder = folder / seat.slug

    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        prompt, turn = (self._folder / f"{request.key}.{kind}.md" for kind in ("prompt", "turn"))
        reply = self._folder / f"{request.key}.reply.{'json' if request.schema else 'md'}"
        try:
            text = decode(reply.read_bytes()) if reply.exists() else ""
            if text is None:
                raise MootError(f"{reply} is not text. Save it as UTF-8, then resume.")
            if text.strip():
                return Completion(text=text, model=self._seat.model)
            self._folder.mkdir(parents=True, exist_ok=True)
            where = f"# Your reply\n\nWrite {'one JSON object' if request.schema else 'it'} to {reply}\n"
            whole = f"{_conversation(request)}\n\n{where}"
            latest = f"{request.messages[-1].text}\n\n{where}" if len(request.messages) > 1 else whole
            prompt.write_text(whole, encoding="utf-8")
            turn.write_text(latest, encoding="utf-8")
        except OSError as error:
            raise MootError(f"Cannot use the file seat's folder: {error}. Mend that, then resume.") from error
        raise AwaitingReply(
            Waiting(seat=self._seat.name, prompt=str(prompt), turn=str(turn), reply=str(reply))
        )

    async def close(self) -> None:
        pass


def _conversation(request: Request) -> str:
    sections = [f"# Instructions\n\n{request.system}"]
    if request.schema:
        sections.append(
            f"# Reply schema\n\n```json\n{json.dumps(request.schema, separators=(',', ':'))}\n```"
        )
    speakers = {"user": "moot", "assistant": "you"}
    return "\n\n".join([*sections, *(f"# From {speakers[m.role]}\n\n{m.text}" for m in request.messages)])
