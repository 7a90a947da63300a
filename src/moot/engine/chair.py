"""One seat's conversation. It starts fresh, with the subject first, and only ever grows."""

from collections.abc import Callable
from typing import Any, TypeVar

from moot import prompts
from moot.core.base import digest
from moot.core.reply import Speech
from moot.core.result import Call
from moot.core.seat import Message, Request, Seat
from moot.engine.caller import Sitting
from moot.engine.halt import Lost
from moot.engine.run import Run
from moot.engine.schema import parse, strict_schema

R = TypeVar("R")

MORE_ROOM = 3
NO_HOPS = "no look-ups remain, so your next reply counts as it stands"


class Chair:
    def __init__(
        self, run: Run, seat: Seat, *, system: str, opening: str, label: str, cache: bool = True
    ) -> None:
        """`opening` goes before the first prompt. `label` is all that peers know of who sits here."""
        self.run, self.seat, self.label = run, seat, label
        self.sitting = Sitting(0)
        self._system, self._opening, self._cache = system, opening, cache
        self._messages: list[Message] = []

    def replies(self) -> list[str]:
        """All that the seat has said, whether or not it counted."""
        return [message.text for message in self._messages if message.role == "assistant"]

    async def ask(self, prompt: str, kind: type[R], fault: Callable[[R], str | None] = lambda _: None) -> R:
        """A valid reply, after any look-ups that it wants. One that is malformed, or in which `fault`
        finds something wrong, gets one chance to be mended."""
        hops, retries, warned = self.run.hops, self.sitting.retries, not self.run.hops
        while True:
            call = await self.say(prompt, strict_schema(kind))  # type: ignore[arg-type]
            try:
                reply = parse(call.reply, kind)
            except ValueError as error:
                problem: str | None = str(error)
            else:
                if isinstance(reply, Speech) and reply.lookups and hops:
                    hops -= 1
                    prompt = prompts.render("lookups", answers=await self._look_up(call, reply), hops=hops)
                    continue
                # It has been told that a reply with look-ups is not counted, so this may be a mere placeholder.
                if isinstance(reply, Speech) and reply.lookups and not warned:
                    prompt, warned = prompts.render("repair", problem=NO_HOPS), True
                    continue
                if not (problem := fault(reply)):
                    return reply
            if not retries:
                raise Lost(f"gave no valid reply: {problem}")
            self.run.emit("retry", "reply not valid; asking again", seat=self.seat)
            prompt, retries = prompts.render("repair", problem=problem), retries - 1

    async def say(self, prompt: str, schema: dict[str, Any] | None = None, *, search: bool = False) -> Call:
        """One whole, non-empty answer. A cut or empty one is asked for once more, with more room."""
        first = not self._messages
        self._messages.append(Message("user", f"{self._opening}\n\n{prompt}".lstrip() if first else prompt))
        if first and self.run.first_to_show(self._system, self._opening):
            prompt = f"{self._system}\n\n{self._messages[0].text}"
        key = f"{self.sitting.key}-{self.seat.slug}-{len(self._messages) // 2 + 1}"
        seat, sent = self.seat, digest(self._system, self._messages, schema)
        for attempt in range(1 + self.sitting.retries):
            request = Request(
                key=f"{key}-again{attempt}" if attempt else key,
                system=self._system,
                messages=tuple(self._messages),
                schema=schema,
                max_tokens=seat.max_tokens * (MORE_ROOM if attempt else 1),
                effort=self.run.settings.effort,
                cache=self._cache or not first,
                search=search,
            )
            number = self.sitting.number
            blank = Call(
                key=request.key,
                seat=seat.name,
                model=seat.model,
                round=number,
                prompt_digest=sent,
                prompt=prompt,
            )
            call = await self.run.caller.call(seat, request, blank, self.sitting)
            if call.reply.strip() and not call.cut:
                self._messages.append(Message("assistant", call.reply))
                return call
            self.run.emit("retry", "reply cut short; asking again with more room", seat=seat)
        raise Lost("its reply was cut short or empty, even with more room")

    async def _look_up(self, call: Call, reply: Speech) -> str:
        self.run.emit("lookup", f"{len(reply.lookups)} look-ups", seat=self.seat)
        limit = min(24_000, self.seat.window // 4)
        library = self.run.library
        return await self.run.step(f"lookups/{call.key}", str, lambda: library.answer(reply.lookups, limit))
