"""The gate's rules: a blind round, then informed rounds until the seats have settled or the cap is reached."""

from collections.abc import Sequence

from moot.core.reply import Verdict
from moot.core.seat import Seat
from moot.core.tally import LIKELY, at_least, blockers, bounded, has_quorum, holders, majority, strictest
from moot.protocols.table import Table

ROUNDS = 4


async def gate(table: Table, seats: Sequence[Seat]) -> Verdict | None:
    """The verdict, or None if the seats still differ at the cap and the user must decide."""
    await table.blind(seats, "blind", lambda present: has_quorum(present, seats))
    return await deliberate(table)


async def deliberate(table: Table) -> Verdict | None:
    """What follows the blind round. Whatever that showed, even unanimity, it is not yet a result."""
    settings = table.run.settings
    cap, blind = settings.rounds or ROUNDS, table.votes()
    accepted = majority(blind) if settings.accept_majority and len(set(blind.values())) > 1 else None
    if leading := majority(blind):
        for seat in (seat for seat, vote in blind.items() if vote != leading):
            table.run.emit("note", f"{seat.name} dissents from {leading}", round=1)

    while len(table.rounds) < cap:
        # One seat holds the blast-radius duty. It rotates between debates, and passes on if its seat is lost.
        duty = table.present[table.run.rotation % len(table.present)]
        await table.informed(duty, duty_only=accepted is not None)
        if table.duty_holder is None:
            continue
        if accepted:
            table.run.note(f"The majority was accepted without a debate: {settings.accept_majority}")
            return bounded(
                strictest([accepted, majority(table.votes()) or "CHANGES REQUESTED"]), table.findings
            )
        if (verdict := agreed(table)) and not awaits_answer(table):
            return bounded(verdict, table.findings)

    if table.duty_holder is None:
        table.run.note("No seat carried out the blast-radius duty, so the consumers are unchecked.")
    verdict = None if awaits_answer(table) else agreed(table)
    return bounded(verdict, table.findings) if verdict else None


def agreed(table: Table) -> Verdict | None:
    """Unanimity, or a majority that has acknowledged the dissent."""
    votes = table.votes()
    cast = set(votes.values())
    if len(cast) == 1:
        return cast.pop()
    verdict = majority(votes)
    # A tie that cannot change what happens to the commit is not worth the user's time.
    if verdict is None and ("APPROVE" not in cast or (table.run.settings.fail_on and "BLOCK" not in cast)):
        verdict = "CHANGES REQUESTED"
    dissenters = [seat for seat, vote in votes.items() if vote != verdict]
    backers = [seat for seat in votes if seat not in dissenters]
    if verdict and all(acknowledged(table, seat, dissenter) for seat in backers for dissenter in dissenters):
        return verdict
    return None


def acknowledged(table: Table, seat: Seat, dissenter: Seat) -> bool:
    """The seat had seen this dissent, and has answered it in words or by ruling on what it rests on."""
    if table.votes(back=1).get(dissenter) != table.votes()[dissenter]:
        return False
    grounds = [f for f in table.findings if f.status == "standing" and dissenter.name in f.sources]
    reply = table.rounds[-1].get(seat)
    return bool(reply and reply.dissent) or all(seat.name in [v.seat for v in f.views] for f in grounds)


def awaits_answer(table: Table) -> bool:
    """A serious finding has just been refuted, and a seat that still votes against has not seen that."""
    now = len(table.rounds)
    against = {seat.name for seat, vote in table.votes().items() if vote != "APPROVE"}
    return any(
        min((view.round for view in finding.views if view.stance == "refuted"), default=0) == now
        and any(view.seat in against for view in holders(finding))
        and not (len(against) == len(table.present) and blockers(table.findings))
        for finding in table.findings
        if at_least(finding.severity, "high") and finding.probability >= LIKELY and not finding.dismissal
    )
