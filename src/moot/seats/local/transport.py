"""The transport for `local:` seats."""

from collections.abc import Callable

import msgspec

from moot.core.base import MootError
from moot.core.seat import Completion, Request, Seat, Tokens
from moot.seats.base import SeatError
from moot.seats.local import chat
from moot.seats.local.choose import model_of


class LocalTransport:
    """For a seat that `prepare` returned. The model is loaded by the first call."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat

    async def complete(self, request: Request, alive: Callable[[], None]) -> Completion:
        import asyncio

        from moot.seats.local import runtime

        pulse = asyncio.create_task(runtime.pulse(alive))
        try:
            model = await asyncio.to_thread(model_of, self.seat)
            reply = msgspec.json.decode(await runtime.shared().chat(self, model, chat.body(request, model)))
        except (MootError, OSError) as error:
            raise SeatError(" ".join(str(error).splitlines())) from error
        finally:
            pulse.cancel()
        match reply:
            case {"error": {"n_prompt_tokens": tokens, "n_ctx": window}}:
                raise SeatError(
                    f"the prompt has {tokens} tokens and the model holds {window}: review less at once"
                )
            case {"error": {"message": message}}:
                raise SeatError(f"the embedded runtime failed: {' '.join(message.split())}")
        choice, usage = reply["choices"][0], reply["usage"]
        return Completion(
            text=choice["message"]["content"] or "",
            model=self.seat.model.removeprefix("local:"),
            cut=choice["finish_reason"] == "length",
            tokens=Tokens(
                input=usage["prompt_tokens"],
                cached=usage["prompt_tokens_details"]["cached_tokens"],
                output=usage["completion_tokens"],
            ),
        )

    async def close(self) -> None:
        from moot.seats.local import runtime

        await runtime.shared().leave(self)
