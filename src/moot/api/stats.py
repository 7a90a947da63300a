"""Receipts: what the stored runs cost, and what each model and each rule contributed."""

from collections import Counter, defaultdict

import msgspec
from msgspec import Struct

from moot.core.result import ModelStats, Stats, Usage
from moot.engine.store import Store
from moot.subject.pin import repo_id


# Only the fields that are counted, so that ten thousand runs decode in a moment.
class _View(Struct):
    seat: str
    round: int
    stance: str


class _Finding(Struct):
    status: str
    sources: list[str]
    views: list[_View]


class _Seat(Struct):
    name: str
    model: str
    usage: Usage


class _Run(Struct):
    status: str
    usage: Usage
    seats: list[_Seat]
    findings: list[_Finding]
    route: str = ""
    turned_by: str | None = None


def stats(everywhere: bool = False) -> Stats:
    totals: Counter[str | None] = Counter()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    costs: dict[str, float] = defaultdict(float)
    decoder = msgspec.json.Decoder(_Run)
    with Store() as store:
        for run in (
            decoder.decode(row)
            for _, row in store.results(None if everywhere else repo_id(".") or None)
            if row
        ):
            totals.update(["runs", run.status, run.route, run.turned_by])
            totals["tokens"] += run.usage.input_tokens + run.usage.output_tokens
            totals["unpriced"] += run.usage.unpriced
            models = {seat.name: seat.model for seat in run.seats}
            for seat in run.seats:
                counts[seat.model]["runs"] += 1
                costs[seat.model] += seat.usage.cost_usd
            # A finding from round 0 is a tool's, or was counted in the run that first raised it.
            for finding in (finding for finding in run.findings if finding.views[0].round):
                for model in {models[name] for name in finding.sources if name in models}:
                    counts[model].update(_outcomes(finding))
    return Stats(
        runs=totals["runs"],
        inconclusive=totals["inconclusive"],
        routes={route: totals[route] for route in ("light", "full", "recheck")},
        tokens=totals["tokens"],
        cost_usd=round(sum(costs.values()), 4),
        unpriced_runs=totals["unpriced"],
        turned_by_dissent=totals["dissent"],
        turned_by_forced_round=totals["forced round"],
        models=tuple(ModelStats(model=m, cost_usd=round(costs[m], 4), **counts[m]) for m in sorted(counts)),
    )


def _outcomes(finding: _Finding) -> list[str]:
    if finding.status != "standing":
        return ["raised", *{finding.status} & {"refuted", "dismissed"}]
    backed = any(view.stance == "upheld" and view.seat not in finding.sources for view in finding.views)
    alone = len(finding.sources) == 1
    return ["raised", *["upheld"] * (backed or not alone), *["unique_catches"] * alone]
