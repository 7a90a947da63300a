"""A simulated provider's prefix cache, prices and speeds, which are the same for every model and tool.

Prices are a mid-range model's. The speeds are assumptions: no live service was timed.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from os.path import commonprefix
from typing import NamedTuple

from tests.support.provider import Answer, Asked

CHARS_PER_TOKEN = 4
INPUT_USD, OUTPUT_USD = 3 / 1e6, 15 / 1e6
CACHE_READ, CACHE_WRITE = 0.1, 1.25
SHORTEST_CACHED = 1024
LATENCY, READ_PER_SECOND, WRITTEN_PER_SECOND = 0.5, 10_000, 60

TERMS = (
    f"Simulated: ${INPUT_USD * 1e6:g} in and ${OUTPUT_USD * 1e6:g} out per million tokens; a cache read at "
    f"{CACHE_READ} and a write (Anthropic, OpenAI) at {CACHE_WRITE} of the input price; {LATENCY} s a call, "
    f"{READ_PER_SECOND:,} tokens read and {WRITTEN_PER_SECOND} written a second; no reasoning tokens."
)


class Speech(NamedTuple):
    text: str
    round: int


class Bill(NamedTuple):
    """One call."""

    model: str
    round: int
    conversation: int
    input: int
    cached: int
    written: int
    output: int

    @property
    def usd(self) -> float:
        plain = self.input - self.cached - self.written
        read = plain + self.cached * CACHE_READ + self.written * CACHE_WRITE
        return read * INPUT_USD + self.output * OUTPUT_USD

    @property
    def seconds(self) -> float:
        read = self.input - self.cached * (1 - CACHE_READ)
        return LATENCY + read / READ_PER_SECOND + self.output / WRITTEN_PER_SECOND


class Market:
    """Answers at once, and keeps the bills. One serves one run, so a cache never outlives it."""

    def __init__(self, speak: Callable[[Asked], Speech]) -> None:
        self.bills: list[Bill] = []
        self._speak = speak
        self._cache: dict[tuple[str, str], list[tuple[tuple[int, int], str]]] = defaultdict(list)

    def __call__(self, asked: Asked) -> Answer:
        speech = self._speak(asked)
        prompt = json.dumps(asked.schema) * bool(asked.schema) + asked.text
        tokens, output = len(prompt) // CHARS_PER_TOKEN, len(speech.text) // CHARS_PER_TOKEN
        cached, written = self._use_cache(asked, prompt, (speech.round, len(asked.messages)))
        conversation = hash((asked.model, asked.messages[0]))
        self.bills.append(Bill(asked.model, speech.round, conversation, tokens, cached, written, output))
        return Answer(speech.text, input=tokens, cached=cached, output=output)

    def _use_cache(self, asked: Asked, prompt: str, moment: tuple[int, int]) -> tuple[int, int]:
        """Tokens read from the cache, and tokens whose writing is charged. Claude caches only on request,
        and only whole prompts. Calls made at the same moment cannot read each other's."""
        lab, tokens = asked.model.partition("/")[0], len(prompt) // CHARS_PER_TOKEN
        if tokens < SHORTEST_CACHED or (lab == "anthropic" and "cache_control" not in asked.body):
            return 0, 0
        held = self._cache[asked.model, str(asked.body.get("reasoning_effort"))]
        earlier = [
            text for at, text in held if at < moment and (lab != "anthropic" or prompt.startswith(text))
        ]
        shared = (len(t if prompt.startswith(t) else commonprefix([prompt, t])) for t in earlier)  # noqa: RUF071
        cached = max(shared, default=0) // CHARS_PER_TOKEN
        cached *= cached >= SHORTEST_CACHED
        held.append((moment, prompt))
        return cached, (tokens - cached) * (lab in ("anthropic", "openai"))


def usd(bills: Sequence[Bill]) -> float:
    return sum(bill.usd for bill in bills)


def tokens(bills: Sequence[Bill]) -> int:
    return sum(bill.input + bill.output for bill in bills)


def model_seconds(bills: Sequence[Bill], *, escalated: bool = False) -> float:
    """Along the critical path: rounds follow each other, and each lasts as long as its slowest seat.
    In a light review that was escalated, the first seat had answered before the others were asked."""
    stages: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for bill in bills:
        alone = escalated and bill.round == 1 and bill.model == bills[0].model
        stages[0 if alone else bill.round][bill.conversation] += bill.seconds
    return sum(max(seats.values()) for seats in stages.values())
