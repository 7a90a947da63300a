"""The light review: the tools and one model, or two. Anything serious goes on to the full debate."""

from collections.abc import Sequence

from moot.core.reply import Verdict
from moot.core.seat import Seat
from moot.core.tally import at_least, bounded, strictest
from moot.protocols.table import Table


async def light(table: Table, seats: Sequence[Seat]) -> Verdict:
    """If the reviewer is lost, the next seat stands in."""
    other_labs = [seat for seat in seats if seat.family != seats[0].family]
    reviewers = [seats[0], *other_labs[: table.run.settings.second_opinion]]
    await table.blind(reviewers, "light", bool, reserves=[seat for seat in seats if seat not in reviewers])
    return bounded(strictest(table.votes().values()), table.findings)


def escalation(table: Table) -> str | None:
    """Why a light review is not enough, if it is not."""
    for finding in table.findings:
        if finding.status != "dismissed" and at_least(finding.severity, "high"):
            return f"{finding.sources[0]} found something of {finding.severity} severity"
    return "a seat voted to block" if "BLOCK" in table.votes().values() else None
