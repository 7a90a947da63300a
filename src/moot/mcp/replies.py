"""What the tools return: one small object, which always says whether it approves and what to do next."""

from collections.abc import Sequence
from typing import Any

from moot.core.finding import Finding
from moot.core.result import AskResult, DebateResult, Result, ReviewResult
from moot.core.tally import blockers
from moot.report import wording

Reply = dict[str, Any]

LONGEST_LIST = 20
SCHEMA = {
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "status": {"enum": ["running", "waiting", "complete", "inconclusive", "cancelled"]},
        "approved": {"type": "boolean"},
        "verdict": {"type": ["string", "null"]},
        "next": {"type": "string"},
        "findings": {"type": "array"},
        "turn": {"type": "object"},
    },
    "required": ["id", "status", "approved", "verdict", "next"],
}
_ASK = ("choice", "votes", "conditions", "issues", "fixes", "strengths", "dissent", "judge", "sources")
_DEBATE = (
    *("proposition", "strongest_pro_argument", "strongest_con_argument", "strongest_alt_argument"),
    *("unresolved_points", "load_bearing_assumptions", "saved_to"),
)


def running(id: str, progress: str) -> Reply:
    return _unsettled(id, "running", "Call `result` with this id to wait for it.") | {"progress": progress}


def cancelled(id: str) -> Reply:
    return _unsettled(id, "cancelled", "There is no verdict. To go on, make the first call again.")


def your_turn(id: str, turn: Reply) -> Reply:
    """The prompt alone, so that the agent learns no more of the others than any seat does."""
    step = "Follow turn.prompt, then call `answer` with this id, turn.id and your reply."
    if turn.get("page", 0) < turn.get("pages", 0):
        step = f"Read on with `result`, page={turn['page'] + 1}, before you answer."
    return _unsettled(id, "waiting", step) | {"turn": turn}


def _unsettled(id: str, status: str, step: str) -> Reply:
    return {"id": id, "status": status, "approved": False, "verdict": None, "next": step}


def outcome(result: Result, guest: str, everything: bool) -> Reply:
    approved = result.status == "complete" and result.verdict in ("APPROVE", "PASS") and not result.smoke_test
    notes = [*wording.caveats(result).values(), *result.notes]
    if guest:
        notes.append(f"The calling agent held the seat {guest}, and declared its own lab.")
    lists: dict[str, Sequence[object]] = {
        "findings": [_finding(finding) for finding in result.findings],
        "skipped": [f"{entry.path}: {entry.reason}" for entry in result.coverage.skipped],
    }
    details: Reply = {}
    if isinstance(result, ReviewResult):
        details = {"route": result.route, "dissent": result.dissent, "decision": result.decision}
        lists["consumers"] = [
            wording.joined(wording.consumer(user), user.name, user.status, user.reason, by=": ")
            for user in result.consumers
            if user.status != "fine"
        ]
    elif result.status == "complete" and isinstance(result, AskResult):
        details = {name: getattr(result, name) for name in (*_ASK, "confidence")}
    elif isinstance(result, DebateResult):
        details = {name: getattr(result, name) for name in (*_DEBATE, *["transcript_md"] * everything)}
    most = None if everything else LONGEST_LIST
    details |= {name: items[:most] for name, items in lists.items()}
    if most and (omitted := {name: len(items) - most for name, items in lists.items() if items[most:]}):
        details["omitted"] = omitted
        notes.append("For what was omitted, call `result` with all=true.")
    details |= {
        "notes": notes,
        "seats": [
            wording.joined(wording.seat(seat), seat.status, seat.problem, by=": ") for seat in result.seats
        ],
        "receipt": wording.receipt(result),
    }
    return {
        "id": result.id,
        "status": result.status,
        "approved": approved,
        "verdict": result.verdict,
        "headline": result.headline,
        "next": _next(result, approved),
        "subject": result.title,
        "single_lab": result.single_lab,
        "smoke_test": result.smoke_test,
        "findings": [],
    } | _filled(details)


def _next(result: Result, approved: bool) -> str:
    if result.waiting:
        seats = ", ".join(dict.fromkeys(turn.seat for turn in result.waiting))
        return f"Tell the user that it waits for {seats}, which is not yours to answer."
    if result.status == "waiting":
        return "Show the user the findings. The decision is theirs: do not make it for them."
    if result.status == "inconclusive":
        return "This approves nothing. Tell the user why. After an outage, call `result` with resume=true."
    if not result.id:
        return "Nothing was reviewed, so nothing is approved. Stage the change, or give git, paths or text."
    if approved:
        return "Go ahead, and pass on any standing findings and notes."
    if result.verdict in (None, "ANSWERED"):
        return "Put this to the user, who decides."
    return "Check each standing finding against the code, mend the real ones, and call again."


def _finding(finding: Finding) -> Reply:
    """A finding that no longer stands is listed too, since refutations can be wrong."""
    brief = {"id": finding.id, "status": finding.status, "at": wording.place(finding), "claim": finding.claim}
    if finding.status != "standing":
        return _filled(brief)
    weight = {"severity": finding.severity, "probability": finding.probability}
    grounds = {"quote": finding.quote, "trigger": finding.trigger, "support": wording.support(finding)}
    return _filled({**brief, **weight, "serious": bool(blockers([finding])), **grounds})


def _filled(fields: Reply) -> Reply:
    return {name: value for name, value in fields.items() if value not in (None, "", (), [], {})}
