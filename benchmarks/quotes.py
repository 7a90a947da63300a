"""Is every recorded quote located in its own diff, and none in another's?

python -m benchmarks.quotes DATA
"""

import argparse
from pathlib import Path

from benchmarks.martian import locators, records


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of martian_*.jsonl")
    data = parser.parse_args().data
    diffs, findings = locators(data), records(data, "model_findings")
    located = moved = pathless = stray = 0
    for finding in findings:
        path, quote, line = finding["path"], finding["quote"], finding["line"]
        spot = diffs[finding["pr"]].locate(path, quote, line)
        if spot is None or spot.path != path:
            print(f"not located: {finding['pr']} {path} {quote!r}")
            continue
        located += 1
        moved += not spot.line <= line <= spot.end_line
        pathless += diffs[finding["pr"]].locate("", quote) == spot
        stray += sum(
            bool(other.locate(path, quote, line)) for pr, other in diffs.items() if pr != finding["pr"]
        )
    print(f"located: {located} of {len(findings)}, in {len(diffs)} diffs")
    print(f"given a line outside the quoted lines: {moved}")
    print(f"also located with no path or line: {pathless}")
    print(f"located in another pull request's diff: {stray} of {located * (len(diffs) - 1)} tries")
    return int(located < len(findings))


if __name__ == "__main__":
    raise SystemExit(main())
