"""Re-review after a fix: two labs judge the earlier findings and what changed since, and nothing else."""

from collections.abc import Sequence

from msgspec.structs import replace

from moot.core.finding import Finding, View
from moot.core.reply import Verdict
from moot.core.seat import Seat
from moot.core.spec import Earlier
from moot.core.tally import blockers, bounded, has_quorum
from moot.engine.docket import moot_refutes
from moot.engine.run import Run
from moot.evidence.dismissals import code_at
from moot.protocols.gate import deliberate
from moot.protocols.table import Table

EARLIER = "earlier debate"


def carried_over(run: Run, earlier: Earlier) -> list[Finding]:
    """The seats' findings that stood, at their new lines. The tools report theirs afresh."""
    carried = []
    for old in earlier.findings:
        if old.status not in ("standing", "dismissed") or old.views[0].family == "tool":
            continue
        view = View(
            seat=EARLIER,
            family=EARLIER,
            round=0,
            stance="raised",
            text=old.claim,
            severity=old.severity,
            probability=old.probability,
        )
        finding = replace(old, views=(view,), dismissal="")
        if old.spot:
            spot = run.locator.locate(old.path, old.quote, old.line)
            if spot and spot.side == old.spot.side and code_at(spot) == code_at(old.spot):
                finding = replace(finding, spot=spot, line=spot.line)
            else:
                finding = moot_refutes(
                    finding, 0, "The quoted code has changed. Uphold this if the fault remains."
                )
        carried.append(finding)
    return carried


async def recheck(table: Table, seats: Sequence[Seat]) -> Verdict | None:
    """One blind round settles it, unless the seats differ or something serious is in doubt."""
    first, *others = seats
    others.sort(key=lambda seat: seat.family == first.family)
    await table.blind(
        [first, *others[:1]], "re-review", lambda sat: has_quorum(sat, seats), reserves=others[1:]
    )
    cast = set(table.votes().values())
    if len(cast) == 1 and not ("APPROVE" in cast and blockers(table.findings)):
        return bounded(cast.pop(), table.findings)
    return await deliberate(table)


def mark_fixed(finding: Finding) -> Finding:
    fixed = finding.status == "refuted" and finding.views[0].seat == EARLIER
    return replace(finding, status="fixed") if fixed else finding
