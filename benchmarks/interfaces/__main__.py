"""Every feature's own time and memory, through every way in, against an instant simulated provider.

python -m benchmarks.interfaces CLONE [--sizes BYTES...] [--ways WAY...] [--seed N]

CLONE is a git repository with a long history, from which real changes of each size are drawn. Seats ask for
look-ups, and reply at length, as often as real ones do. Each figure is one run, in seconds.
"""

import argparse
import asyncio
import os
import time
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.interfaces.ways import COMMANDS, WAYS, Way
from benchmarks.peer import changes, market
from benchmarks.peer.lab import MOOT, Lab, laboratory
from benchmarks.peer.speakers import Speakers
from moot.core.subject import Subject
from moot.engine.store import Keys, Store

CONFIG = 'route = "light"\nbudget = 1000\ntoken_budget = 1_000_000_000\n'
STEPS = ("start", "light", "full", "stored", "show", "html", "re-review", "ask", "debate")
PAID = ("light", "full", "re-review", "ask", "debate")
HISTORY = ("start", "log", "stats", "show", "stored")
STORED_RUNS = 10_000


def staged(lab: Lab, options: argparse.Namespace, size: int) -> tuple[Path, changes.Line]:
    """A new repository and store, a change, and the line in it that the full review will fault."""
    root = lab.copy(options.clone)
    lab.env["MOOT_HOME"] = mkdtemp(dir=lab.folder)
    changes.stage_of_size(root, size, options.seed)
    return root, changes.added_line(root)


async def walk(lab: Lab, name: str, root: Path, line: changes.Line, steps: tuple[str, ...]) -> None:
    way, cells = Way(lab, root), []
    async with WAYS[name](way) as do:
        for step in steps:
            fix = changes.fix(root, line) if step == "re-review" else None
            speakers = Speakers(root, light=step == "light", defect=line if step == "full" else None, fix=fix)
            bills = lab.open_market(speakers).bills
            started = time.perf_counter()
            done = await do(step)
            seconds = f"{time.perf_counter() - started:.2f}"
            refused = step in PAID and not bills  # As a debate is, on more than its seats can hold.
            cells.append("-" if not done else "refused" if refused else seconds)
            if step == "stored" and bills:
                raise SystemExit(f"A stored verdict made calls through {name}.")
    row(name, *cells, f"{max(way.peaks):.0f} MB")


def row(name: str, *cells: str) -> None:
    print(f"  {name:<13}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def re_review(lab: Lab, options: argparse.Namespace) -> None:
    print("\nA one-line fix to a 25 KB change, against its first debate. Target: 0.2 of the billed tokens.")
    for hops in ("2", "0"):
        (root, line), shares = staged(lab, options, 25_000), []
        review = (MOOT, *COMMANDS["full"], "--lookups", hops)
        first = lab.run(root, *review, speakers=Speakers(root, defect=line), ok=(1,))
        second = lab.run(root, *review, speakers=Speakers(root, fix=changes.fix(root, line)))
        for unit, count in (("calls", len), ("tokens", market.tokens), ("USD", market.usd)):
            before, after = count(first.bills), count(second.bills)
            shares.append(f"{round(after, 3):,} of {round(before, 3):,} {unit} ({after / before:.2f})")
        print(f"  --lookups {hops}: {', '.join(shares)}")


def history(lab: Lab, options: argparse.Namespace) -> None:
    """The stored runs are copies of one full review's result, without their journals."""
    root, line = staged(lab, options, 25_000)
    lab.run(root, MOOT, *COMMANDS["full"], speakers=Speakers(root, defect=line), ok=(1,))
    with patch.dict(os.environ, MOOT_HOME=lab.env["MOOT_HOME"]), Store() as store:
        [(run, _)] = store.results(None)
        spec, result = replace(store.spec(run), subject=Subject(title="")), store.result(run)
        for number in range(1, STORED_RUNS):
            store.begin(replace(spec, id=f"{number:08x}"), Keys(store.repo(run), str(number)))
            store.finish(replace(result, id=f"{number:08x}"))
    print(f"\nOver {STORED_RUNS:,} stored runs")
    row("", *HISTORY, "peak")
    for name in ("command line", "Python"):
        asyncio.run(walk(lab, name, root, line, HISTORY))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[25_000, 250_000, 2_500_000])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with laboratory() as lab:
        lab.write(".config/moot/moot.toml", CONFIG)
        re_review(lab, options)  # First, so that it fills the caches of bytecode and rules.
        history(lab, options)
        for size in options.sizes:
            print(f"\nA change of {size // 1000:,} KB")
            row("", *STEPS, "peak")
            for name in options.ways:
                asyncio.run(walk(lab, name, *staged(lab, options, size), STEPS))


if __name__ == "__main__":
    main()
