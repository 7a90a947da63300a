"""How well are duplicates merged, and does a merged panel of review tools beat its best member?

python -m benchmarks.merging DATA

Every figure called cross-validated leaves one pull request out, chooses the settings on the others, and
scores the one left out. The duplicate labels are model-labelled; so are Martian's matches to its comments.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import combinations, product
from operator import gt, sub
from pathlib import Path
from statistics import fmean, mode
from typing import NamedTuple

from benchmarks.martian import locators, records
from moot.core.finding import Finding
from moot.evidence.merge import WEIGHTS, Weights, group

GRID = [
    Weights(bar=bar, near=near, other_file=other_file, same_source=same_source)
    for bar, near, other_file, same_source in product(
        (0.2, 0.25, 0.3, 0.35, 0.4), (0.1, 0.15, 0.2, 0.25), (0, 0.1), (0.15, 0.3, 0.6)
    )
]
GOLDEN_COMMENTS = 71
"""The file holds only those that some tool matched."""
CUTS = list(product((1, 2, 3), (1, 2, 3, 4, 5, 6, 100)))
"""The least support, and the most findings for one pull request."""


class Counts(NamedTuple):
    right: int
    wrong: int
    wanted: float

    def scores(self) -> tuple[float, float, float]:
        claimed = self.right + self.wrong
        return self.right / (claimed or 1), self.right / self.wanted, 2 * self.right / (claimed + self.wanted)

    def __str__(self) -> str:
        return "precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*self.scores())


Table = dict[object, list[Counts]]
"""Each setting's counts, by pull request."""


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def f1(counts: Iterable[Counts]) -> float:
    return total(counts).scores()[2]


def choices(table: Table) -> list[object]:
    """For each pull request, the setting that does best on the others."""
    totals = {setting: total(row) for setting, row in table.items()}

    def without(at: int, setting: object) -> float:
        return Counts(*map(sub, totals[setting], table[setting][at])).scores()[2]

    return [max(table, key=partial(without, at)) for at in range(len(next(iter(table.values()))))]


def cross_validated(table: Table, chosen: list[object] | None = None) -> list[Counts]:
    return [table[setting][at] for at, setting in enumerate(chosen or choices(table))]


def by_pull_request(rows: list[dict]) -> list[list[dict]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["pr"]].append(row)
    return list(grouped.values())


def pair_counts(groups: list[list[int]], issues: list[int]) -> Counts:
    merged = [issues[a] == issues[b] for members in groups for a, b in combinations(members, 2)]
    return Counts(sum(merged), merged.count(False), sum(a == b for a, b in combinations(issues, 2)))


def duplicates(data: Path) -> None:
    diffs, cases = locators(data), []
    for rows in by_pull_request(records(data, "model_findings")):
        findings = []
        for row in rows:
            spot = diffs[row["pr"]].locate(row["path"], row["quote"], row["line"])
            fields = {key: row[key] for key in ("path", "quote", "claim", "severity", "probability")}
            findings.append(Finding(**fields, line=spot and spot.line, spot=spot, sources=(row["seat"],)))
        cases.append((findings, [row["issue"] for row in rows]))
    table = {
        w: [pair_counts(group(findings, w), issues) for findings, issues in cases] for w in {*GRID, WEIGHTS}
    }
    held_out = cross_validated({weights: table[weights] for weights in GRID})
    chance = random.Random(0)
    samples = [total(chance.choices(held_out, k=len(held_out))).scores() for _ in range(1000)]
    precisions, recalls, _ = map(sorted, zip(*samples, strict=True))
    print(f"Duplicate pairs ({total(held_out).wanted} in {len(cases)} pull requests)")
    print(f"  cross-validated: {total(held_out)}")
    print(
        f"    95% bootstrap: {precisions[25]:.3f}-{precisions[974]:.3f}, {recalls[25]:.3f}-{recalls[974]:.3f}"
    )
    print(f"  as shipped (fitted): {total(table[WEIGHTS])}")
    print(f"  best fit: {max(GRID, key=lambda weights: f1(table[weights]))}")
    alone = total(
        pair_counts(group([findings[a], findings[b]]), [issues[a], issues[b]])
        for findings, issues in cases
        for a, b in combinations(range(len(issues)), 2)
    )
    print(f"  as shipped, each pair with no other finding: {alone}")


def listed(items: Iterable[list[dict]], wanted: float) -> Counts:
    """A golden comment counts once. An item that matches none is wrong, unless the judge left it unlabelled."""
    items = list(items)
    found = {golden for item in items for row in item for golden in row["matched_goldens"]}
    return Counts(len(found), sum(all(row["label"] is False for row in item) for item in items), wanted)


def ranked(rows: list[dict]) -> list[tuple[int, list[dict]]]:
    """Merged findings with their support, the best supported first. These have no file, line or probability."""
    findings = [
        Finding(claim=r["claim"], severity="medium", probability=0.5, sources=(r["tool"],)) for r in rows
    ]
    merged = [[rows[index] for index in members] for members in group(findings)]
    return sorted(((len({row["tool"] for row in item}), item) for item in merged), key=lambda pair: -pair[0])


def panel_tables(prs: list[list[dict]], panel: tuple[str, ...]) -> dict[str, Table]:
    """Each member alone, and the merged list under each cut.

    Martian's judge matched single wordings, so a merged finding is judged in two ways: by one of its wordings,
    drawn at random, or by all. The second is an upper bound, since a wrong merge costs nothing there.
    """
    wanted = GOLDEN_COMMENTS / len(prs)
    lists = [ranked([row for row in rows if row["tool"] in panel]) for rows in prs]

    def cuts(wordings: int | None) -> Table:
        return {
            (least, most): [
                listed((item[:wordings] for support, item in items[:most] if support >= least), wanted)
                for items in lists
            ]
            for least, most in CUTS
        }

    members = {t: [listed(([r] for r in rows if r["tool"] == t), wanted) for rows in prs] for t in panel}
    return {"members": members, "one wording": cuts(1), "every wording": cuts(None)}


def compare(results: list[dict[str, Table]]) -> None:
    members = [[f1(row) for row in result["members"].values()] for result in results]
    best, average = list(map(max, members)), list(map(fmean, members))
    picked = fmean(f1(cross_validated(result["members"])) for result in results)
    print(f"  best member: {fmean(best):.3f} in hindsight, {picked:.3f} cross-validated")
    print(f"  average member: {fmean(average):.3f}")
    for judged in ("one wording", "every wording"):
        tables = [result[judged] for result in results]
        pooled = {cut: list(map(total, zip(*(table[cut] for table in tables), strict=True))) for cut in CUTS}
        common = choices(pooled)
        for how, chosen in (
            ("a cut for each panel", None),
            (f"one cut for all, mostly {mode(common)}", common),
        ):
            scores = [f1(cross_validated(table, chosen)) for table in tables]
            print(
                f"  merged, by {judged}, {how}: {fmean(scores):.3f}; beats the best in hindsight in "
                f"{fmean(map(gt, scores, best)):.0%}, the average in {fmean(map(gt, scores, average)):.0%}"
            )


def panels(data: Path, most: int) -> None:
    rows, chance = records(data, "tool_findings"), random.Random(0)
    chance.shuffle(rows)  # So that no tool always leads a merged finding, or wins a tie.
    prs, tools = by_pull_request(rows), sorted({row["tool"] for row in rows})
    for size in (3, 5):
        every = list(combinations(tools, size))
        drawn = chance.sample(every, min(most, len(every)))
        print(f"Mean F1 of {len(drawn)} of the {len(every)} panels of {size}, with cross-validated cuts")
        compare([panel_tables(prs, panel) for panel in drawn])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of martian_*.jsonl")
    parser.add_argument("--panels", type=int, default=100, help="how many panels of each size to draw")
    options = parser.parse_args()
    duplicates(options.data)
    if options.panels:
        panels(options.data, options.panels)


if __name__ == "__main__":
    main()
