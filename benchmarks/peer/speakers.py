"""Scripted replies of the lengths in lengths.toml. Only their size and their form mean anything."""

import json
import random
import re
import string
import tomllib
from itertools import cycle
from pathlib import Path

from benchmarks.peer.changes import Line
from benchmarks.peer.market import Speech
from tests.support import debates
from tests.support.provider import Asked
from tests.support.seats import round_of

LENGTHS = tomllib.loads(Path(__file__).with_name("lengths.toml").read_text())
PANEL = [
    "anthropic/claude-sonnet-5.6",
    "openai/gpt-6.1-sol",
    "google/gemini-helium",
    "deepseek/deepseek-v4-pro",
]
JUDGE = "x-ai/grok-4.7"
"""With the panel, moot's defaults behind a gateway. verd is given the same."""
JUDGES_ROUND = 99
NOTES, LOOKUPS, LINES = 3, 6, 65
"""As in the real replies: findings in a blind answer, look-ups in a request, and lines to make 16 KB of those."""


class Speakers:
    """Every seat approves, with a few slight findings, unless it is shown `defect`. It accepts `fix`."""

    def __init__(self, seed: object = 0, *, defect: Line | None = None, fix: Line | None = None) -> None:
        self._seed, self._defect, self._fix = seed, defect, fix

    def __call__(self, asked: Asked) -> Speech:
        fields = (asked.schema or {}).get("properties", {})
        if not fields:
            return self._verd(asked)
        if "evidence_rating" in fields:
            ruling = {"verdict": "PASS", "headline": "Sound.", "issues": ["{}"]}
            return Speech(self._filled(asked, ruling, LENGTHS["panel"]["judge"]), JUDGES_ROUND)
        if "findings" in fields:
            return self._seat(asked, gate="consumers" in fields)
        return Speech(json.dumps(debates.usual(asked)), debates.cue(asked).round)

    def _verd(self, asked: Asked) -> Speech:
        if asked.model == JUDGE:
            ruling = {"verdict": "PASS", "confidence": 0.8, "headline": "Sound.", "issues": ["{}"]}
            return Speech(self._filled(asked, ruling, LENGTHS["verd"]["judge"]), JUDGES_ROUND)
        informed = "\nYour previous response:\n" in asked.text
        length = LENGTHS["verd"]["informed" if informed else "blind"][PANEL.index(asked.model)]
        return Speech(self._filled(asked, "{}", length), 1 + informed)

    def _seat(self, asked: Asked, gate: bool) -> Speech:
        """The panel has no real replies with look-ups, so it asks for them as often as the gate does."""
        number = round_of(asked)
        stage = "blind" if number == 1 else "informed"
        *requests, length = random.Random(f"{self._seed} {asked.model} {number}").choice(
            LENGTHS["gate"][stage]
        )
        said = [text for role, text in asked.messages if role == "user"]
        hop = next(n for n, text in enumerate(reversed(said)) if not text.startswith("<lookups-"))
        if hop < len(requests) and "There are no look-ups" not in asked.system:
            reply = {"position": "{}", "lookups": _lookups(said[0], len(said)), "verdict": _yes(gate)}
            return Speech(self._filled(asked, reply, requests[hop]), number)
        if not gate:
            length = LENGTHS["panel"][stage][PANEL.index(asked.model)]
        note = {"claim": "{}", "severity": "low", "probability": 0.3}
        reply = {"position": "{}", "findings": [note] * NOTES * (number == 1), "verdict": _yes(gate)}
        if self._defect and self._defect.quote in said[0]:
            reply["verdict"] = "CHANGES REQUESTED"
            if number == 1:
                serious = {"claim": "This line breaks its callers.", "severity": "high", "probability": 0.9}
                reply["findings"][0] = self._defect._asdict() | serious | {"trigger": "{}"}
        if self._fix and (earlier := re.findall(r"^(F\d+) \[high", said[0], re.MULTILINE)):
            fixed = {"ruling": "refuted", "reason": "{}", "evidence": self._fix._asdict(), "probability": 0}
            reply |= {"findings": [], "rulings": [{"id": id, **fixed} for id in earlier]}
        return Speech(self._filled(asked, reply, length), number)

    def _filled(self, asked: Asked, reply: object, length: int) -> str:
        """The reply as JSON, with its blanks filled by random words until it has this length."""
        chance = random.Random(f"{self._seed} {asked.model} {len(asked.messages)}")
        first, *rest = json.dumps(reply, separators=(",", ":")).split('"{}"')
        room = max(1, (length - len(first) - sum(map(len, rest))) // len(rest) - 2)
        letters = string.ascii_lowercase + " " * 5
        return first + "".join(f'"{"".join(chance.choices(letters, k=room))}"{piece}' for piece in rest)


def _yes(gate: bool) -> str:
    return "APPROVE" if gate else "PASS"


def _lookups(opening: str, turn: int) -> list[dict[str, object]]:
    """Reads of the longest-shown files, which moot answers from the real repository."""
    shown = re.findall(r"^=== (\S+).*\n((?:(?!=== ).*\n)*)", opening, re.MULTILINE)
    paths = [path for path, _ in sorted(shown, key=lambda file: -len(file[1]))][:LOOKUPS] or ["README.md"]
    starts = (turn + LINES * (n // len(paths)) for n in range(LOOKUPS))
    return [
        {"kind": "read", "path": path, "start": start, "end": start + LINES}
        for path, start in zip(cycle(paths), starts)
    ]
