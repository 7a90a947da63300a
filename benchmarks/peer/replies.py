"""How long real replies were, and how much they looked up: the record in lengths.toml."""

import random
import tomllib
from pathlib import Path

LENGTHS = tomllib.loads(Path(__file__).with_name("lengths.toml").read_text())
PANELS = [debate for debate in LENGTHS["debates"] if "panel" in debate]
"""The diffs of about 20 KB, on which both tools were answered."""


def debate(tool: str, size: int) -> dict:
    """What was said to this tool about the diff that is nearest in size."""
    held = (debate for debate in LENGTHS["debates"] if tool in debate)
    return min(held, key=lambda debate: abs(debate["bytes"] - size))[tool]


def turn(kind: str, size: int, chance: random.Random) -> list[int]:
    """A turn in the gate, from the half of this kind whose diffs are nearest in size."""
    turns = sorted(LENGTHS["gate"][kind], key=lambda turn: abs(turn[0] * 1000 - size))
    return chance.choice(turns[: len(turns) // 2])[1:]
