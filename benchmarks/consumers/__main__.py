"""The consumer finder on real history, against `git grep`."""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

import msgspec

from benchmarks.consumers import replay, speed
from benchmarks.consumers.mine import QUOTA, REPOSITORIES, Case, mine
from moot.evidence.consumers import find_consumers

CASES = Path(__file__).with_name("cases.jsonl")


class Outcome(msgspec.Struct):
    case: Case
    touched: set[str]
    """The files that the real commit changed. Any other counts as irrelevant."""
    listed: list[str]
    grepped: list[str]
    severities: set[str]
    routed: bool


def run(case: Case, root: Path) -> Outcome:
    commit = replay.hide(root, case)
    impact = find_consumers(replay.subject_of(root, commit))
    return Outcome(
        case,
        touched=replay.touched(root, case.commit),
        listed=list(dict.fromkeys(consumer.path for consumer in impact.consumers)),
        grepped=replay.grep(root, commit) if case.hidden else [],
        severities={finding.severity for finding in impact.findings},
        routed=any(consumer.change != "altered" for consumer in impact.consumers),
    )


def score(outcomes: Sequence[Outcome], lists: Sequence[list[str]]) -> str:
    pairs = list(zip(outcomes, map(set, lists), strict=True))
    found = [len(files.intersection(o.case.hidden)) for o, files in pairs]
    hidden = [len(o.case.hidden) for o in outcomes]
    noise = [len(files - o.touched) for o, files in pairs]
    by_commit = mean(f / h for f, h in zip(found, hidden, strict=True))
    return f"{sum(found) / sum(hidden):.1%} / {by_commit:.1%}, {mean(noise):.1f} ({median(noise):g})"


def report(outcomes: Sequence[Outcome]) -> None:
    hidden = [o for o in outcomes if o.case.hidden]
    groups = {"all": hidden}
    groups |= {
        name: [o for o in hidden if name in (o.case.kind, o.case.language)]
        for name in (*QUOTA, *REPOSITORIES)
    }
    print("Cells: recall by file / by commit, mean (median) irrelevant files.\n")
    print("| Cases | Commits | Hidden files | moot | git grep, top 20 | git grep, all | Stopped |")
    print("|---" * 7 + "|")
    for name, group in groups.items():
        if group:
            lists = ([o.listed for o in group], [o.grepped[:20] for o in group], [o.grepped for o in group])
            sizes = (len(group), sum(len(o.case.hidden) for o in group))
            stopped = sum("high" in o.severities for o in group)
            print("", name, *sizes, *(score(group, files) for files in lists), stopped, "", sep=" | ")
    ordinary = [o for o in outcomes if not o.case.hidden]
    print(f"\nOf {len(ordinary)} ordinary commits:")
    for severity in ("high", "medium", "low"):
        print(f"- {sum(severity in o.severities for o in ordinary)} have a {severity} finding")
    print(f"- {sum(o.routed for o in ordinary)} have a consumer of something removed or renamed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.consumers", description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of clones, each named OWNER__NAME")
    parser.add_argument(
        "task", choices=["dev", "held-out", "speed", "mine"], help="`mine` picks the cases anew"
    )
    arguments = parser.parse_args()
    if arguments.task == "mine":
        CASES.write_bytes(msgspec.json.Encoder().encode_lines(mine(arguments.clones)))
        return
    cases = msgspec.json.Decoder(Case).decode_lines(CASES.read_bytes())
    chosen = [case for case in cases if case.held_out == (arguments.task == "held-out")]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if arguments.task == "speed":
            speed.report([case for case in chosen if case.hidden], arguments.clones, scratch)
        else:
            report([run(case, replay.borrow(arguments.clones / case.repository, scratch)) for case in chosen])


if __name__ == "__main__":
    main()
