"""Scripted replies as long as real ones. Only their size and their form mean anything."""

import json
import random
import re
import string
from itertools import accumulate
from pathlib import Path

from benchmarks.peer import changes, replies
from benchmarks.peer.changes import Line
from benchmarks.peer.market import Speech
from tests.support import debates
from tests.support.provider import Asked
from tests.support.seats import round_of

PANEL = [
    "anthropic/claude-sonnet-5.6",
    "openai/gpt-6.1-sol",
    "google/gemini-helium",
    "deepseek/deepseek-v4-pro",
]
JUDGE = "x-ai/grok-4.7"
"""With the panel, moot's defaults behind a gateway. verd is given the same."""
JUDGES_ROUND = 99
FINDING, LOOKUPS = 600, 4
"""As in the real replies: characters of a blind answer for each finding, and look-ups in a request."""


class Speakers:
    """Seats for what is staged in `root`. Each approves unless it is shown `defect`, and accepts `fix`.
    `light` says that the change is routed to the light review."""

    def __init__(
        self, root: Path, *, light: bool = False, defect: Line | None = None, fix: Line | None = None
    ) -> None:
        self._light, self._defect, self._fix = light, defect, fix
        self._size, self._sources = changes.staged_size(root), changes.long_sources(root, LOOKUPS)

    def __call__(self, asked: Asked) -> Speech:
        fields = (asked.schema or {}).get("properties", {})
        if not fields:
            return self._verd(asked)
        if "evidence_rating" in fields:
            ruling = {"verdict": "PASS", "headline": "Sound.", "issues": ["{}"]}
            return Speech(_filled(asked, ruling, replies.debate("panel", self._size)["judge"]), JUDGES_ROUND)
        if "findings" in fields:
            return self._seat(asked, gate="consumers" in fields)
        return Speech(json.dumps(debates.usual(asked)), debates.cue(asked).round)

    def _verd(self, asked: Asked) -> Speech:
        lengths = replies.debate("verd", self._size)
        if asked.model == JUDGE:
            ruling = {"verdict": "PASS", "confidence": 0.8, "headline": "Sound.", "issues": ["{}"]}
            return Speech(_filled(asked, ruling, lengths["judge"]), JUDGES_ROUND)
        informed = "\nYour previous response:\n" in asked.text
        length = lengths["informed" if informed else "blind"][PANEL.index(asked.model)]
        return Speech(_filled(asked, "{}", length), 1 + informed)

    def _seat(self, asked: Asked, gate: bool) -> Speech:
        """The panel has no real replies with look-ups, so it asks for them as often as the gate does."""
        number, yes = round_of(asked), "APPROVE" if gate else "PASS"
        stage = "blind" if number == 1 else "informed"
        said = [text for role, text in asked.messages if role == "user"]
        faulty = self._defect and self._defect.quote in said[0]
        chance = random.Random(f"{self._size} {asked.model} {number}")
        *hops, length = replies.turn(self._kind(stage, bool(faulty)), self._size, chance)
        hop = 2 * next(n for n, text in enumerate(reversed(said)) if not text.startswith("<lookups-"))
        if hop < len(hops) and "There are no look-ups" not in asked.system:
            reply = {"position": "{}", "lookups": self._lookups(hops[hop + 1]), "verdict": yes}
            return Speech(_filled(asked, reply, hops[hop]), number)
        if not gate:
            length = replies.debate("panel", self._size)[stage][PANEL.index(asked.model)]
        note = {"claim": "{}", "severity": "low", "probability": 0.3}
        reply = {"position": "{}", "findings": [note] * (length // FINDING) * (number == 1), "verdict": yes}
        if faulty:
            reply["verdict"] = "CHANGES REQUESTED"
            if number == 1:
                serious = {"claim": "This line breaks its callers.", "severity": "high", "probability": 0.9}
                reply["findings"][:1] = [self._defect._asdict() | serious | {"trigger": "{}"}]
        if self._fix and (earlier := re.findall(r"^(F\d+) \[high", said[0], re.MULTILINE)):
            fixed = {"ruling": "refuted", "reason": "{}", "evidence": self._fix._asdict(), "probability": 0}
            reply |= {"findings": [], "rulings": [{"id": id, **fixed} for id in earlier]}
        return Speech(_filled(asked, reply, length), number)

    def _kind(self, stage: str, faulty: bool) -> str:
        """A re-review has no real replies of its own. It rules on findings, as an informed round does."""
        if self._fix:
            return "faulty_informed"
        return f"faulty_{stage}" if faulty else "light" if self._light else stage

    def _lookups(self, size: int) -> list[dict[str, object]]:
        """Reads that moot answers, from the real repository, with this many characters."""
        reads = []
        for path, text in self._sources.items():
            sizes = accumulate(len(f"{n}| {line}\n") for n, line in enumerate(text.split("\n"), 1))
            end = sum(total <= size / len(self._sources) for total in sizes)
            reads.append({"kind": "read", "path": path, "start": 1, "end": max(end, 1)})
        return reads


def _filled(asked: Asked, reply: object, length: int) -> str:
    """The reply as JSON, with its blanks filled by random words until it has this length."""
    chance = random.Random(f"{asked.model} {len(asked.messages)}")
    first, *rest = json.dumps(reply, separators=(",", ":")).split('"{}"')
    room = max(1, (length - len(first) - sum(map(len, rest))) // len(rest) - 2)
    letters = string.ascii_lowercase + " " * 5
    return first + "".join(f'"{"".join(chance.choices(letters, k=room))}"{piece}' for piece in rest)
