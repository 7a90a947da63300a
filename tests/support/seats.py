"""Scripted seats behind the stand-in provider, and the real command to run against them."""

import json
import os
import re
import subprocess
import sys

A, B, C = SEATS = ["anthropic/claude-sonnet-5.6", "openai/gpt-6.1-sol", "google/gemini-helium"]
SEAT_OPTIONS = [word for seat in SEATS for word in ("--seat", seat)]

CLEAN = "def mean(values):\n    if not values:\n        return 0\n    return sum(values) / len(values)\n"
BUG_LINE = "return sum(values) / (len(values) - 1)"
BUGGY = CLEAN.replace("return sum(values) / len(values)", BUG_LINE)


def claim(severity="high", probability=0.9, **fields):
    text = "mean divides by one less than the count, so a single value raises ZeroDivisionError."
    found = {"path": "stats.py", "line": 4, "quote": BUG_LINE, "claim": text}
    return {**found, "severity": severity, "probability": probability, **fields}


def ruling(id="F1", ruling="upheld", probability=0.9, quote=None, **fields):
    evidence = quote and {"path": "stats.py", "quote": quote}
    return dict(
        id=id, ruling=ruling, reason="Traced it.", probability=probability, evidence=evidence, **fields
    )


def approve(**fields):
    return {"position": "Sound.", "findings": [], "rulings": [], "verdict": "APPROVE", **fields}


def reject(*findings, **fields):
    return approve(position="Not yet.", findings=list(findings), verdict="CHANGES REQUESTED") | fields


def round_of(asked):
    """Which round of the gate a request belongs to."""
    rounds = re.findall(r"^Round (\d+)\.", asked.text, re.MULTILINE)
    return int(rounds[-1]) if rounds else 1


def by_round(script):
    """Answer from {model: [reply for round 1, round 2, ...]}. The last reply repeats; others approve."""

    def answer(asked):
        replies = script.get(asked.model, [approve()])
        reply = replies[min(round_of(asked), len(replies)) - 1]
        return reply(asked) if callable(reply) else reply

    return answer


def command(*args):
    return [sys.executable, "-m", "moot", *map(str, args)]


def moot(*args, stdin="", env=None, cwd=None):
    """Run the real command. With --json, `.json` holds its output."""
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(
        command(*args), input=stdin, env=environment, cwd=cwd, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    assert "Unexpected" not in done.stderr, done.stderr
    done.json = json.loads(done.stdout) if "--json" in args else None
    return done
