"""Which embedded models sit: the ones that the user named, or the best that this machine can get and hold."""

from collections.abc import Sequence
from importlib.util import find_spec

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.seat import Seat
from moot.seats import roster
from moot.seats.local.model import GB, Model, fetch, memory_free, memory_needed

PANEL = 3
REPLY = 2048
TOY_REPLY = 768
DEFAULTS = {
    "unsloth/Qwen3.5-4B-GGUF": 2.8,
    "unsloth/gemma-4-E4B-it-GGUF": 5.0,
    "mistralai/Ministral-3-3B-Instruct-2512-GGUF": 2.2,
    "ibm-granite/granite-4.1-3b-GGUF": 2.1,
}
"""Gigabytes of weights, best model first, one for each lab. The fourth stands in for any other."""
LAST_RESORT = "HuggingFaceTB/SmolLM2-135M-Instruct"
EXTRA = ("gguf", "huggingface_hub", "psutil", "safetensors", "xllamacpp")


def prepare(seats: Sequence[Seat]) -> tuple[tuple[Seat, ...], tuple[str, ...]]:
    """Fetch the models, and return the seats as they really are, with notes for the user.

    With no seats, choose them.
    """
    if not all(map(find_spec, EXTRA)):
        raise MootError("Embedded seats need the `local` extra. In moot's checkout: pip install '.[local]'")
    return (tuple(map(_fitted, seats)), ()) if seats else _default()


def preferred() -> tuple[Seat, ...]:
    """The default seats, if nothing stands in their way. Nothing is downloaded."""
    return roster.parse([f"local:{name}" for name in list(DEFAULTS)[:PANEL]])


def model_of(seat: Seat) -> Model:
    return fetch(seat.model.removeprefix("local:"))


def _default() -> tuple[tuple[Seat, ...], tuple[str, ...]]:
    free = memory_free()
    seats: list[Seat] = []
    problems: list[str] = []
    for name, gigabytes in DEFAULTS.items():
        if len(seats) == PANEL:
            break
        if (needed := memory_needed(int(gigabytes * GB))) > free:
            problems.append(f"{name} needs {needed / GB:.1f} GB of memory, and {free / GB:.1f} GB is free.")
            continue
        try:
            seats += _seats(name)
        except MootError as error:
            problems.append(str(error).splitlines()[0])
    if not problems:
        return tuple(seats), ()
    sitting = ", ".join(seat.name for seat in seats) or f"{LAST_RESORT}, which is too small to review"
    seats = seats or _seats(*[LAST_RESORT] * PANEL)
    return tuple(seats), (problems[0], f"Stepped down to {sitting}.")


def _seats(*names: str) -> list[Seat]:
    return [_fitted(seat) for seat in roster.parse([f"local:{name}" for name in names])]


def _fitted(seat: Seat) -> Seat:
    model = model_of(seat)
    return replace(
        seat,
        window=model.window,
        max_tokens=min(TOY_REPLY if model.toy else REPLY, model.window // 4),
        toy=model.toy,
    )
