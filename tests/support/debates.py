"""Scripted debaters, framers and scribes behind the stand-in provider."""

import re
from typing import NamedTuple

from moot import api
from moot.core.debate import Paper, Turn
from moot.core.seat import Seat
from tests.support.seats import SEATS

CLAIM = "We should move to a monorepo."
FRAMED = "The pipeline should use Kafka rather than RabbitMQ."
THESES = {
    "pro": "One repository makes every shared change atomic.",
    "con": "One repository couples releases that must stay apart.",
    "alt": "Merge only the three services that change together.",
    "sceptic": "Nobody has measured how often changes cross services.",
}
ASSUMPTION = "Most changes cross several services."
QUESTION = "Would one repository couple the releases?"


class Cue(NamedTuple):
    """What a request asks for. `again` names the reason if it is a second attempt."""

    role: str
    round: int = 0
    again: str = ""


def cue(request):
    reasons = {"Forced opposition": "forced", "That ": "length", "moot rejected": "rejected"}
    again = next((why for start, why in reasons.items() if request.messages[-1][1].startswith(start)), "")
    if rounds := re.findall(r"^Round (\d+)\. Your side is (\w+)", request.text, re.MULTILINE):
        return Cue(rounds[-1][1], int(rounds[-1][0]), again)
    return Cue("scribe" if "You are the scribe" in request.text else "framer", 0, again)


def opener(side, number):
    return THESES[side] if number == 1 else f"This is what {side} says in round {number}."


def paper(side, number, words=None, start=None, **fields):
    opening = (start or opener(side, number)).split()
    filler = [f"{side}{number}w{n}" for n in range((words or (250 if number == 1 else 150)) - len(opening))]
    reply = {"position": " ".join(opening + filler)}
    if number == 1:
        reply["thesis"] = THESES[side]
    elif number % 2 == 0:
        reply |= {"target": "con" if side == "pro" else "pro", "assumption": ASSUMPTION}
    return reply | fields


def quote(side, text=None):
    return {"side": side, "quote": text or THESES[side]}


def synthesis(sides=("pro", "con", "alt"), **fields):
    quotes = [quote(side) for side in sides]
    return {"strongest": quotes, "unresolved": [{"question": QUESTION, "quotes": quotes[:2]}], **fields}


def usual(request):
    role, number, _ = cue(request)
    if role == "scribe":
        sides = [side for side, thesis in THESES.items() if thesis in request.text]
        return synthesis(sides, assumptions=[quote(sides[1], ASSUMPTION)] * (ASSUMPTION in request.text))
    return {"proposition": FRAMED} if role == "framer" else paper(role, number)


def script(unusual=None):
    """Answer as usual, except for {model, role, (role, round) or (role, round, again): reply}."""

    def answer(request):
        asked = cue(request)
        keys = [key for key in (tuple(asked), asked[:2], asked.role, request.model) if key in (unusual or {})]
        return unusual[keys[0]] if keys else usual(request)

    return answer


def sent(provider, role, number=None):
    return [r for r in provider.requests if cue(r).role == role and number in (None, cue(r).round)]


async def debated(proposition=CLAIM, *source, **options):
    return await api.debate(proposition, *source, **{"seats": SEATS, **options})


def turn(side, text, number=1, target="", **fields):
    seat = Seat(name=side, model=side, family=side, transport="api", role=side)
    return Turn(seat=seat, round=number, paper=Paper(position=text, **fields), target=target)
