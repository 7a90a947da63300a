"""`moot stats` as text."""

from moot.core.result import Stats
from moot.report.escape import plain

COLUMNS = ("runs", "raised", "unique_catches", "upheld", "refuted", "dismissed")


def render(stats: Stats) -> str:
    if not stats.runs:
        return "No runs yet."
    routes = ", ".join(f"{count:,} {route}" for route, count in stats.routes.items())
    unpriced = f", leaving out unpriced models in {stats.unpriced_runs:,} runs" if stats.unpriced_runs else ""
    rows = [["model", *(column.replace("_", " ") for column in COLUMNS), "cost"]]
    rows += [
        [plain(m.model), *(f"{getattr(m, c):,}" for c in COLUMNS), f"${m.cost_usd:,.2f}"]
        for m in stats.models
    ]
    name, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        [
            f"Runs: {stats.runs:,} ({stats.inconclusive:,} inconclusive). Reviews: {routes}.",
            f"Cost: ${stats.cost_usd:,.2f} for {stats.tokens:,} tokens{unpriced}.",
            f"Outcomes changed: {stats.turned_by_dissent:,} by a dissent, "
            f"{stats.turned_by_forced_round:,} by the forced round.",
            "",
            *("  ".join([row[0].ljust(name), *map(str.rjust, row[1:], widths)]) for row in rows),
        ]
    )
