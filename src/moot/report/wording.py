"""The phrases that every format uses. They hold untrusted text as it came: each format escapes its own."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from moot.core.debate import kind_of
from moot.core.finding import Consumer, Finding, Spot, View
from moot.core.result import DebateResult, Outcome, SeatReport, Usage, Vote
from moot.core.tally import latest_views

Tone = Literal["good", "bad", "warn", "quiet", "plain"]

_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("APPROVE", "PASS", "ANSWERED", "fine", "fixed"),
    "bad": ("CHANGES REQUESTED", "BLOCK", "FAIL", "critical", "high", "broken", "lost"),
    "warn": ("UNCERTAIN", "INCONCLUSIVE", "WAITING", "medium", "unchecked", "waiting"),
    "quiet": ("NOTHING TO REVIEW", "low", "idle"),
}


def tone(word: str) -> Tone:
    """How a verdict, severity or status should look."""
    return next((name for name, words in _TONES.items() if word in words), "plain")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(*parts: str | None, by: str = " · ") -> str:
    return by.join(part for part in parts if part)


def tally(statuses: Iterable[str]) -> str:
    """Such as `2 broken, 1 fine`."""
    return ", ".join(f"{n} {status}" for status, n in Counter(statuses).items())


def verdict(result: Outcome) -> str:
    """The banner. A run that did not finish never shows a verdict that could be taken for an approval."""
    if result.preview:
        return "DRY RUN"
    if result.status != "complete":
        return "UNCERTAIN" if result.verdict == "UNCERTAIN" else result.status.upper()
    return result.verdict or ("DEBATED" if isinstance(result, DebateResult) else "NOTHING TO REVIEW")


def caveats(result: Outcome) -> dict[str, str]:
    """What every output must state, by its short name."""
    stated = {}
    if result.smoke_test:
        stated["smoke test"] = "This is a smoke test: a model is too small to review, so trust none of it."
    if result.single_lab:
        stated["single-lab"] = "This is a single-lab result: no model from another lab checked it."
    return stated


def summary(result: Outcome) -> str:
    """The outcome in one line, for formats that have room for no more."""
    return joined(joined(verdict(result), result.headline, by=": "), *caveats(result).values(), by=" ")


def protocol(result: Outcome) -> str:
    return str(result.__struct_config__.tag or "")


def when(result: Outcome) -> str:
    return result.created and result.created[:16].replace("T", " ") + " UTC"


def at(path: str, line: int | None) -> str:
    return f"{path}:{line}" if path and line else path


def spot(found: Spot) -> str:
    return at(found.path, found.line) + (" (before the change)" if found.side == "base" else "")


def place(finding: Finding) -> str:
    """Where a finding is. A line number that moot could not check is never shown as if it had."""
    if finding.spot:
        return spot(finding.spot)
    if finding.located:
        return at(finding.path, finding.line)
    return joined(finding.path, "(not located)" if finding.quote else "(omission)", by=" ")


def excerpt(found: Spot) -> list[tuple[int, str, bool]]:
    """Each line's number, its text, and whether it is one of the quoted lines."""
    lines = enumerate(found.excerpt.removesuffix("\n").split("\n"), found.excerpt_line)
    return [
        (n, text.removesuffix("\r").expandtabs(4), found.line <= n <= found.end_line) for n, text in lines
    ]


def numbered(lines: list[tuple[int, str, bool]]) -> list[tuple[str, str, bool]]:
    """An excerpt's lines, each number made into a gutter for fixed-width type."""
    digits = max((len(str(number)) for number, _, _ in lines), default=0)
    return [(f"{'>' if quoted else ' '} {n:>{digits}} │ ", text, quoted) for n, text, quoted in lines]


def odds(probability: float) -> str:
    # Rounded down, so that 0.499 does not look as if it had reached a bar of 0.5.
    return f"p {int(round(probability * 100, 6)) / 100:.2f}"


def support(finding: Finding) -> str:
    """Who raised a finding, and where each seat ended up on it."""
    seats = {"raised by": list(finding.sources)}
    for stance, phrase in _RULINGS.items():
        seats[phrase] = [view.seat for view in latest_views(finding) if view.stance == stance]
    seats["upheld by"] = [seat for seat in seats["upheld by"] if seat not in finding.sources]
    return joined(*(f"{phrase} {', '.join(names)}" for phrase, names in seats.items() if names), by="; ")


_RULINGS = {"upheld": "upheld by", "refuted": "refuted by", "unproven": "unproven to", "minor": "minor to"}


def stance(view: View) -> str:
    return joined(
        view.stance, f"round {view.round}" if view.round else "", view.severity, odds(view.probability)
    )


def consumer(user: Consumer) -> str:
    return joined(at(user.path, user.line), f"in {user.checkout}" if user.checkout else "", by=" ")


def stand(vote: Vote) -> str:
    """A vote in a word or two. A debate's papers have no verdict, so they go by their kind."""
    return vote.choice or vote.verdict or kind_of(vote.round)


def reasons(vote: Vote) -> tuple[str, ...]:
    given = {"Changed because": vote.changed_because, "To the other side": vote.dissent}
    return tuple(f"{lead}: {text}" for lead, text in given.items() if text)


def seat(report: SeatReport) -> str:
    return f"{report.name} ({report.role})" if report.role else report.name


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def price(usage: Usage) -> str:
    if usage.unpriced and not usage.cost_usd:
        return "cost unknown (unpriced)"
    about = "about " if usage.estimated and usage.cost_usd else ""
    return about + dollars(usage.cost_usd) + (" plus unpriced models" if usage.unpriced else "")


def spent(usage: Usage) -> str:
    if not usage.calls:
        return joined(duration(usage.seconds) if usage.seconds else "", "no model calls")
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    tokens = f"{usage.input_tokens:,} tokens in{cached}, {usage.output_tokens:,} out"
    estimated = ", estimated" if usage.estimated else ""
    return joined(duration(usage.seconds), count(usage.calls, "call"), tokens + estimated, price(usage))


def receipt(result: Outcome) -> str:
    cost = "Reused a stored verdict, at no cost" if result.reused else spent(result.usage)
    return joined(cost, f"run {result.id}" if result.id and not result.preview else "")
