"""Reading the Martian Code Review Bench files."""

import json
from pathlib import Path

from moot.core.subject import Source, Text
from moot.evidence.quotes import Locator
from moot.subject.freeze import freeze
from moot.subject.pin import pin


def records(data: Path, name: str) -> list[dict]:
    with (data / f"martian_{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def locators(data: Path) -> dict[str, Locator]:
    """One for each pull request's diff, frozen as a piped patch would be."""
    return {
        pr["id"]: Locator(freeze(pin(Source(cwd=None, texts=(Text("stdin", pr["diff"]),)))))
        for pr in records(data, "prs")
    }
