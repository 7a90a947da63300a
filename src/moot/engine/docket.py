"""The findings under debate: located, merged and ruled on, round by round."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from moot.core.finding import Finding, Spot, Stance, View
from moot.core.reply import Claim, Reply, Ruling
from moot.core.seat import Seat
from moot.core.tally import sum_up
from moot.engine.run import Run
from moot.evidence.dismissals import dismissed_for
from moot.evidence.merge import group
from moot.evidence.undefined import definition_of


def moot_refutes(finding: Finding, number: int, why: str, evidence: Spot | None = None) -> Finding:
    """A refutation by moot's own check, which a seat can answer like any other."""
    view = View(
        seat="moot", family="tool", round=number, stance="refuted", text=why, probability=0, evidence=evidence
    )
    return replace(finding, views=(*finding.views, view))


class Docket:
    def __init__(self, run: Run, opening: Iterable[Finding] = (), part: int = 1, parts: int = 1) -> None:
        """The parts of a split subject take turns at the ids, so that each id is unique in the run."""
        self._run, self._part, self._parts = run, part, parts
        self.findings = [
            self._summed(self._numbered(finding, place)) for place, finding in enumerate(opening)
        ]

    async def take(self, number: int, replies: Mapping[Seat, Reply]) -> None:
        """Enter a round's replies."""
        key = f"docket/p{self._part}-r{number}/{','.join(seat.slug for seat in replies)}"
        entered = await self._run.step(key, list[Finding], lambda: self._after(number, replies))
        self.findings = [self._summed(finding) for finding in entered]

    def _after(self, number: int, replies: Mapping[Seat, Reply]) -> list[Finding]:
        known = {finding.id: finding for finding in self.findings}
        for seat, reply in replies.items():
            for ruling in reply.rulings:
                if finding := known.get(ruling.id.strip().upper()):
                    view = self._ruled(finding, ruling, seat, number)
                    known[finding.id] = replace(finding, views=(*finding.views, view))
        claimed = [
            self._claimed(claim, seat, number) for seat, reply in replies.items() for claim in reply.findings
        ]
        findings = [*known.values(), *claimed]
        merged = {index: findings[index] for index in range(len(known))}
        for first, *others in group(findings) if claimed else ():
            fresh = [findings[index] for index in others if index >= len(known)]
            if first < len(known):
                merged[first] = _joined(findings[first], fresh, "upheld")
            else:
                lead, *rest = sorted([findings[first], *fresh], key=lambda f: (not f.located, -f.probability))
                merged[first] = self._numbered(
                    self._checked(_joined(lead, rest, "raised"), number), len(merged)
                )
        return [sum_up(finding) for finding in merged.values()]

    def _numbered(self, finding: Finding, place: int) -> Finding:
        return replace(finding, id=f"F{self._part + place * self._parts}")

    def _summed(self, finding: Finding) -> Finding:
        """Dismissals are applied outside the journal, so that a resumed run heeds the newest."""
        run = self._run
        reason = dismissed_for(finding, run.spec.dismissals, run.subject, run.locator)
        return sum_up(replace(finding, dismissal=reason))

    def _checked(self, finding: Finding, number: int) -> Finding:
        """A name that is only defined outside the hunk is looked up before it can stop a commit."""
        spot = definition_of(finding, self._run.library)
        return moot_refutes(finding, number, "The name is defined here.", spot) if spot else finding

    def _claimed(self, claim: Claim, seat: Seat, number: int) -> Finding:
        spot = self._run.locator.locate(claim.path or "", claim.quote, claim.line) if claim.quote else None
        view = View(
            seat=seat.name,
            family=seat.family,
            round=number,
            stance="raised",
            text=claim.claim,
            severity=claim.severity,
            probability=claim.probability,
        )
        return Finding(
            path=spot.path if spot else claim.path or "",
            line=spot.line if spot else claim.line,
            quote=claim.quote or "",
            claim=claim.claim,
            trigger=claim.trigger,
            severity=claim.severity,
            probability=claim.probability,
            located=spot is not None,
            spot=spot,
            sources=(seat.name,),
            views=(view,),
        )

    def _ruled(self, finding: Finding, ruling: Ruling, seat: Seat, number: int) -> View:
        cited = ruling.evidence
        spot = (
            self._run.locator.locate(cited.path or finding.path, cited.quote)
            if cited and cited.quote
            else None
        )
        # Seats never see a secret, so they cannot show that it is harmless. Only the user can.
        unfounded = spot is None or "secrets" in finding.sources
        return View(
            seat=seat.name,
            family=seat.family,
            round=number,
            stance="unproven" if ruling.ruling == "refuted" and unfounded else ruling.ruling,
            text=ruling.reason,
            severity="low" if ruling.ruling == "minor" else ruling.severity or finding.severity,
            probability=ruling.probability,
            evidence=spot,
        )


def _joined(lead: Finding, duplicates: list[Finding], stance: Stance) -> Finding:
    """Each seat keeps its own framing, and the credit for what it found before seeing it listed."""
    views = [replace(view, stance=stance) for finding in duplicates for view in finding.views]
    unprompted = stance == "raised" or all(view.round == 0 for view in lead.views)
    sources = [*lead.sources, *(view.seat for view in views if unprompted)]
    return replace(lead, sources=tuple(dict.fromkeys(sources)), views=(*lead.views, *views))
