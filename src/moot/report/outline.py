"""What a report leads with: the facts, the findings that matter, and what to do next."""

from msgspec import Struct

from moot.core.finding import Finding, Severity
from moot.core.result import AskResult, DebateResult, Result, ReviewResult
from moot.core.tally import LIKELY, blockers
from moot.report import wording
from moot.report.wording import count, joined


class Triage(Struct, frozen=True):
    main: list[Finding]
    notes: list[Finding]
    """Standing, but under the `fail_on` bar."""
    folded: list[Finding]
    """Refuted, minor, fixed or dismissed."""

    @property
    def folded_title(self) -> str:
        return "Set aside: " + wording.tally(finding.status for finding in self.folded)


def fail_on(result: Result) -> Severity | None:
    return result.fail_on if isinstance(result, ReviewResult) else None


def triage(result: Result) -> Triage:
    bar = fail_on(result)
    sorted_out = Triage([], [], [])
    for finding in result.findings:
        if finding.status != "standing":
            sorted_out.folded.append(finding)
        elif bar and not blockers([finding], bar):
            sorted_out.notes.append(finding)
        else:
            sorted_out.main.append(finding)
    return sorted_out


def notes_title(result: Result) -> str:
    return f"Under the bar ({fail_on(result)}, {wording.odds(LIKELY)})"


def awaits_decision(result: Result) -> bool:
    return isinstance(result, ReviewResult) and result.status == "waiting" and not result.waiting


def next_step(result: Result) -> tuple[str, str] | None:
    """What the user must do for the run to go on, and the command."""
    if result.waiting:
        return "When the replies are written, run", f"moot resume {result.id}"
    if awaits_decision(result):
        return (
            "The decision is yours. Record it with",
            f"moot decide {result.id} approve|reject|block --reason TEXT",
        )
    return None


def facts(result: Result) -> dict[str, str]:
    """The few lines under the headline."""
    match result:
        case ReviewResult():
            found = _review_facts(result)
        case AskResult():
            rated = result.verdict or result.choice
            found = {
                "Question": result.question if result.question != result.title else "",
                "Choice": result.choice or "",
                "Votes": ", ".join(f"{option} {votes}" for option, votes in result.votes.items()),
                "Confidence": f"{result.confidence:.0%}, a score of votes and evidence" if rated else "",
                "Judge": result.judge or "",
            }
        case DebateResult():
            found = {
                "Proposition": result.proposition if result.proposition != result.title else "",
                "Rounds": str(result.rounds_completed or ""),
                "Saved to": result.saved_to or "",
            }
    if preview := result.preview:
        cost, cap = wording.dollars(preview.estimate_usd), wording.dollars(preview.budget_usd)
        found["Seats"] = ", ".join(map(wording.seat, result.seats))
        found["Estimate"] = f"about {cost} for the models that have a known price, capped at {cap}"
    return {name: text for name, text in found.items() if text}


def _review_facts(result: ReviewResult) -> dict[str, str]:
    route = {"full": "full debate", "light": "light review", "recheck": "recheck", "none": ""}[result.route]
    length = count(result.rounds, "round") if result.rounds > 1 else ""
    found = {
        "Route": joined(joined(route, length, by=", "), result.route_reason, by=": "),
        "Turned by": f"the {result.turned_by}, against the blind majority" if result.turned_by else "",
        "Blast radius": f"checked by {result.blast_radius_seat}" if result.blast_radius_seat else "",
    }
    if result.fail_on and result.verdict and not result.decision:
        found["Gate"] = f"{'stops' if result.exit_code else 'passes'} with --fail-on {result.fail_on}"
    if decision := result.decision:
        instead = f", in place of {decision.overrides}" if decision.overrides else ""
        found["Decision"] = f"{decision.verdict} by the user{instead}: {decision.reason}"
    return found
