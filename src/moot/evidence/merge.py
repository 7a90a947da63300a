"""Which findings say the same thing. A wrong merge hides a defect, so doubt keeps two findings apart."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from statistics import fmean

from msgspec import Struct

from moot.core.finding import Finding

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]")
ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|ly|(?<!s)s)$")
FILLER = frozenset(
    WORD.findall(
        "a also an and any are as at be because been but by can could do does for from has have here if in "
        "instead into is it its may might no not now of on only or s should since so still t than that the "
        "their them then there these they this to was were when where which while will with would"
    )
)
NEIGHBOURS = 12
LONGEST_CLAIM = 2_000


class Weights(Struct, frozen=True, kw_only=True):
    """Two findings are duplicates if the cosine of their wording, with these adjustments, reaches `bar`."""

    bar: float = 0.35
    near: float = 0.2
    """Added in full on the same lines, and fading with distance."""
    other_file: float = 0.1
    same_source: float = 0.6
    few: float = 0.25
    """Divided by the number of findings, it raises the bar: among few, the topic's own words look rare."""


WEIGHTS = Weights()


def group(findings: Sequence[Finding], weights: Weights = WEIGHTS) -> list[list[int]]:
    """A partition of the indexes into duplicates, in order of first member."""
    cosines = wording_cosines(findings)
    bar = weights.bar + weights.few / max(len(findings), 1)

    def likeness(a: int, b: int) -> float:
        return cosines[max(a, b)].get(min(a, b), 0.0) + nearness(findings[a], findings[b], weights)

    pairs = [
        pair
        for a, row in enumerate(cosines)
        for pair in nlargest(
            NEIGHBOURS,
            ((likeness(a, b), a, b) for b, cosine in row.items() if cosine + weights.near >= bar),
        )
    ]
    groups = [[index] for index in range(len(findings))]
    refused = set()
    for score, a, b in sorted(pairs, key=lambda pair: -pair[0]):
        ours, theirs = groups[a], groups[b]
        attempt = (ours[0], len(ours), theirs[0], len(theirs))
        if score < bar or ours is theirs or attempt in refused:
            continue
        # The average over all members stops a finding that names two defects from chaining them together.
        cost = repetition([findings[x] for x in ours], [findings[y] for y in theirs], weights)
        if fmean(likeness(x, y) for x in ours for y in theirs) - cost >= bar:
            joined = sorted(ours + theirs)
            for index in joined:
                groups[index] = joined
        else:
            refused.add(attempt)
    return [members for index, members in enumerate(groups) if members[0] == index]


def nearness(a: Finding, b: Finding, weights: Weights) -> float:
    if a.path and b.path and a.path != b.path:
        return -weights.other_file
    if not (a.line and b.line):
        return weights.near / 2  # An omission has no line, so it is neither near nor far.
    gap = max(a.line - last_line(b), b.line - last_line(a), 0)
    return weights.near * (5 / (5 + gap))


def repetition(ours: Sequence[Finding], theirs: Sequence[Finding], weights: Weights) -> float:
    """What it costs to overrule a source that kept these findings apart."""
    shared = {s for finding in ours for s in finding.sources} & {s for f in theirs for s in f.sources}
    if any(view.family == "tool" and view.seat in shared for finding in ours for view in finding.views):
        return math.inf  # A tool words different faults alike, and never repeats itself.
    return weights.same_source if shared else 0.0


def last_line(finding: Finding) -> int:
    return finding.spot.end_line if finding.spot else finding.line or 0


def terms(claim: str) -> Counter[str]:
    """Word stems, with identifiers split into their words."""
    words = (word.lower() for word in WORD.findall(claim[:LONGEST_CLAIM]))
    return Counter(ENDING.sub("", word) for word in words if word not in FILLER)


def wording_cosines(findings: Sequence[Finding]) -> list[dict[int, float]]:
    """For each finding, its TF-IDF cosine with each earlier one that shares a term."""
    counts = [terms(finding.claim) for finding in findings]
    spread = Counter(term for count in counts for term in count)
    postings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    cosines: list[dict[int, float]] = []
    for index, count in enumerate(counts):
        vector = {
            term: (1 + math.log(times)) * rarity(spread[term], len(counts)) for term, times in count.items()
        }
        length = math.hypot(*vector.values())
        row: defaultdict[int, float] = defaultdict(float)
        for term, weight in vector.items():
            share = weight / length
            for earlier, theirs in postings[term]:
                row[earlier] += share * theirs
            postings[term].append((index, share))
        cosines.append(row)
    return cosines


def rarity(holders: int, total: int) -> float:
    """Inverse document frequency, damped: among 2 findings a shared word must still count, and among 2,000
    one rare word must not decide."""
    return min(math.log((total + 20) / (holders + 2)), 3.0)
