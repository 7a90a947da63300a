"""From scored cases to the table."""

from statistics import NormalDist, fmean

from moot.core.tally import LIKELY, at_least

NAMES = {
    "single": "One model, plain prompt",
    "blind": "Blind round, pooled",
    "gate": "Full gate",
    "routed": "Default route (light, or the gate)",
}
DEFAULT_BAR = ("high", LIKELY)
BARS = [(severity, percent / 100) for severity in ("high", "medium", "low") for percent in range(95, 0, -5)]


def share(count, total):
    """With its 95% Wilson interval."""
    if not total:
        return "-"
    z, p = NormalDist().inv_cdf(0.975), count / total
    middle, half = p + z * z / (2 * total), z * (p * (1 - p) / total + z * z / (4 * total * total)) ** 0.5
    low, high = (abs(middle + sign * half) / (1 + z * z / total) for sign in (-1, 1))
    return f"{count} of {total}, {p:.0%} ({low:.0%}-{high:.0%})"


def over(arm, bar):
    return [f for f in arm["findings"] if at_least(f["severity"], bar[0]) and f["probability"] >= bar[1]]


def stopped(cases, name, bar):
    """The regressions that their known defect stops, and the controls that anything stops."""
    arms = [(case["kind"], case["arms"][name]) for case in cases]
    defects = sum(any(f["known"] for f in over(arm, bar)) for kind, arm in arms if kind == "regression")
    controls = sum(bool(over(arm, bar)) or arm["blocked"] for kind, arm in arms if kind == "control")
    return defects, controls


def best_bar(cases, name, false_stops):
    """The bar that stops most defects within so many false stops. It is chosen in hindsight."""
    allowed = [bar for bar in BARS if stopped(cases, name, bar)[1] <= false_stops] or [("critical", 1.0)]
    return max(allowed, key=lambda bar: stopped(cases, name, bar)[0])


def table(cases):
    regressions = sum(case["kind"] == "regression" for case in cases)
    controls = len(cases) - regressions
    equal = stopped(cases, "gate", DEFAULT_BAR)[1]
    rows = [(name, DEFAULT_BAR, "") for name in NAMES if name in cases[0]["arms"]]
    for limit in sorted({equal, controls // 10}):
        best = f", best with {limit} false stops or fewer"
        rows += [
            (name, best_bar(cases, name, limit), best)
            for name in ("single", "blind", "gate")
            if name in cases[0]["arms"]
        ]
    lines = [
        "| Arm | Bar | Defects stopped | Controls stopped | Defect named | Findings | Tokens | Sequential calls |",
        "|---|---|---|---|---|---|---|---|",
    ]
    for name, bar, note in rows:
        arms, (defects, false_stops) = [case["arms"][name] for case in cases], stopped(cases, name, bar)
        cells = [
            NAMES[name],
            f"{bar[0]}, {bar[1]}{note}",
            share(defects, regressions),
            share(false_stops, controls),
            stopped(cases, name, ("low", 0))[0],
            f"{fmean(len(arm['findings']) for arm in arms):.1f}",
            f"{fmean(arm['tokens'] for arm in arms):,.0f}",
            f"{fmean(arm['sequential'] for arm in arms):.1f}",
        ]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)
