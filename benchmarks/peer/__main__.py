"""moot beside verd 0.4.0, against one simulated provider on loopback.

python -m benchmarks.peer VERD_VENV CLONES [--only ROW...]

VERD_VENV is an environment that holds verd==0.4.0. CLONES is a folder of git repositories named OWNER__NAME,
prometheus__prometheus and those in lengths.toml among them. Each tool's own time is measured, with bytecode and
the secret scanner's rules cached. The models' time is worked out along the critical path and added, except for the
silent seat, where every second is real.
"""

import argparse
import shlex
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.peer import changes, market, replies
from benchmarks.peer.lab import MOOT, Lab, Measure, laboratory
from benchmarks.peer.speakers import JUDGE, PANEL, Speakers
from tests.support.provider import Provider

QUESTION = "Is this change safe to commit?"
ASK = (MOOT, "ask", QUESTION, "--staged", "--fresh")
REVIEW = (MOOT, "review", "--staged", "--full")
SMALL, SMALL_COMMIT, LARGE = "simonw__llm", "3e3a1bc", "prometheus__prometheus"

OWN_APIS = {
    "Anthropic": "anthropic:claude-sonnet-5-6",
    "OpenAI": "openai:gpt-6.2-sol",
    "Google": "google:gemini-helium",
}


class Setup(NamedTuple):
    lab: Lab
    options: argparse.Namespace
    small: Path
    """Where the 20 KB diff is staged."""

    @property
    def verd(self) -> tuple[str, ...]:
        program = str(self.options.verd.resolve() / "bin/verd")
        return (program, QUESTION, "--git-staged", "--quiet", "--judge", JUDGE, "--debaters", *PANEL)

    def medians(self, *commands: Sequence[str]) -> list[Measure]:
        """Each command's median run. They take turns, so that a change in load touches all alike."""
        turns = [
            [self.lab.run(self.small, *command) for command in commands] for _ in range(self.options.repeats)
        ]
        return [
            sorted(runs, key=lambda run: run.seconds)[len(runs) // 2] for runs in zip(*turns, strict=True)
        ]


def wait(run: Measure) -> float:
    escalated = "round 1: light" in run.output and "round 1: blind" in run.output
    return run.seconds + market.model_seconds(run.bills, escalated=escalated)


def against(ours: Measure, theirs: Measure) -> str:
    return (
        f"{ours}: {ours.seconds / theirs.seconds:.2f} of verd's time, {ours.cpu / theirs.cpu:.2f} of its CPU"
    )


def startup(setup: Setup) -> None:
    """Start-up, a hook with nothing to do, and a stored verdict. Target: 0.25 of verd's time, and no calls."""
    idle = setup.lab.copy(setup.options.clones / SMALL)
    changes.stage(idle, "HEAD", "HEAD")
    setup.lab.measure(idle, MOOT, "hook", "install")
    setup.lab.run(setup.small, *REVIEW)
    commands = {
        "start-up": (MOOT, "--version"),
        "idle hook": ("git", "-C", str(idle), "hook", "run", "pre-commit"),
        "stored verdict": REVIEW,
    }
    verd, *ours = setup.medians((setup.verd[0], "--version"), *commands.values())
    print(f"  verd, start-up: {verd}")
    for name, run in zip(commands, ours, strict=True):
        print(f"  moot, {name}: {against(run, verd)}, {len(run.bills)} calls")


def overhead(setup: Setup) -> None:
    """Own overhead in a full debate on 20 KB, with instant models. Target: 1.5 of verd's, behind one gateway."""
    commands = {"panel": (*ASK, "--lookups", "0"), "gate, with look-ups": (*REVIEW, "--fresh")}
    verd, *ours = setup.medians(setup.verd, *commands.values())
    print(f"  verd: {verd}")
    for name, run in zip(commands, ours, strict=True):
        print(f"  moot, {name}: {against(run, verd)}")
    lab = setup.lab
    own = lab.provider.env()
    for name, seat in OWN_APIS.items():
        run = lab.run(setup.small, *REVIEW, "--fresh", *["--seat", seat] * 3, env=own)
        print(f"  moot, gate, {name}'s own API: {against(run, verd)}")
    print(f"  moot, gate, all three: {against(lab.run(setup.small, *REVIEW, '--fresh', env=own), verd)}")
    first = lab.run(setup.small, *REVIEW, "--fresh", env={"KF_RULE_CACHE_DIR": str(lab.folder / "rules")})
    print(f"  moot, gate, a machine's first run: {first}")


def panel(setup: Setup) -> None:
    """The standard panel on diffs of 20 KB. Target, with look-ups off: 0.5 of verd's time, and 1.0 of its cost."""
    commands = {"verd": setup.verd, "moot, look-ups off": (*ASK, "--lookups", "0"), "moot, look-ups on": ASK}
    table = []
    for diff in replies.PANELS:
        root = setup.lab.copy(setup.options.clones / diff["clone"])
        changes.stage(root, f"{diff['commit']}^", diff["commit"])
        table.append([setup.lab.run(root, *command) for command in commands.values()])
        cells = (f"{wait(run):.1f} s, ${market.usd(run.bills):.3f}" for run in table[-1])
        print(f"  {diff['clone']}@{diff['commit']}: {'; '.join(cells)}")
    means = [
        (fmean(map(wait, runs)), fmean(market.usd(run.bills) for run in runs))
        for runs in zip(*table, strict=True)
    ]
    for name, (seconds, cost) in zip(commands, means, strict=True):
        print(
            f"  {name}, mean: {seconds:.1f} s ({seconds / means[0][0]:.2f}), ${cost:.3f} ({cost / means[0][1]:.2f})"
        )


def hook(setup: Setup) -> None:
    """Real commits through the hook, one in five fixed and retried. Target: 0.33 of the cost, 0.5 of the wait."""
    lab, commits = setup.lab, changes.sample(setup.options.clones, setup.options.commits, setup.options.seed)
    runs: dict[str, list[Measure]] = {"verd": [], "moot": []}
    retried = 0
    for number, (clone, commit) in enumerate(commits):
        root = lab.copy(clone)
        lab.measure(root, MOOT, "hook", "install")
        (root / "verd").mkdir()
        (root / "verd/pre-commit").write_text(f"#!/bin/sh\nexec {shlex.join(setup.verd)}\n")
        (root / "verd/pre-commit").chmod(0o755)
        changes.stage(root, f"{commit}^", commit)
        line = changes.added_line(root) if retried * 5 <= number else None
        retried += bool(line)
        light = '"route": "light"' in lab.measure(root, MOOT, "review", "--dry-run", "--json").output
        for name, config in (("verd", ("-c", "core.hooksPath=verd")), ("moot", ())):
            command = ("git", *config, "commit", "--quiet", "--allow-empty", "-m", "Change")
            changes.stage(root, f"{commit}^", commit)
            speakers = Speakers(root, light=light, defect=line)
            runs[name].append(lab.run(root, *command, speakers=speakers, ok=(0, 1)))
            if line:
                changes.stage(root, f"{commit}^", commit)  # verd lets the first attempt land.
                speakers = Speakers(root, fix=changes.fix(root, line))
                runs[name].append(lab.run(root, *command, speakers=speakers, ok=(0, 1)))
    print(f"  {len(commits)} commits, {retried} retried")
    _, base_cost, base_wait = _totals(runs["verd"])
    for name, made in runs.items():
        calls, cost, middle = _totals(made)
        print(
            f"  {name}: {calls} calls, ${cost:.2f} ({cost / base_cost:.2f}), median wait {middle:.1f} s "
            f"({middle / base_wait:.2f}), {sum(run.code for run in made)} stopped"
        )
    routes = [_route(run) for run in runs["moot"]]
    for route, count in Counter(routes).most_common():
        ours, theirs = (
            [r for r, way in zip(runs[t], routes, strict=True) if way == route] for t in ("moot", "verd")
        )
        (calls, cost, middle), (_, their_cost, _) = _totals(ours), _totals(theirs)
        print(
            f"    {route}: {count} runs, {calls} calls, ${cost:.2f} (verd ${their_cost:.2f}), median {middle:.1f} s"
        )


def _totals(runs: Sequence[Measure]) -> tuple[int, float, float]:
    bills = [bill for run in runs for bill in run.bills]
    return len(bills), market.usd(bills), median(map(wait, runs))


def _route(run: Measure) -> str:
    rounds = [title for title in ("light", "blind", "re-review") if f"round 1: {title}" in run.output]
    return {"light blind": "escalated", "blind": "full", "": "no call"}.get(
        " ".join(rounds), " ".join(rounds)
    )


def silent(setup: Setup) -> None:
    """One seat silent, the others answering in 1 s. Target: under 30 s, while a seat that streams keeps its time."""

    def timed(command: Sequence[str], trouble: dict[str, object]) -> str:
        bills = market.Market(Speakers(setup.small))

        def answer(asked):
            troubled = asked.model == PANEL[1] and len(asked.messages) == 1
            return replace(bills(asked), delay=1, **trouble if troubled else {})

        with Provider(answer) as provider:
            run = setup.lab.run(setup.small, *command, env={"OPENAI_BASE_URL": f"{provider.url}/v1"})
        rounds = {bill.round for bill in bills.bills if bill.model == PANEL[1]}
        return f"{run.seconds:.0f} s, and that seat was {'kept' if 2 in rounds else 'dropped'}"

    ask, review = (*ASK, "--lookups", "0"), (*REVIEW, "--fresh", "--lookups", "0")
    with ThreadPoolExecutor() as pool:  # verd does nothing but wait, so the others can run meanwhile.
        verd = pool.submit(timed, setup.verd, {"hang": True})
        print(f"  moot, panel, a seat streaming for 35 s: {timed(ask, {'seconds': 35})}")
        print(f"  moot, panel: {timed(ask, {'hang': True})}")
        print(f"  moot, gate: {timed(review, {'hang': True})}")
        print(f"  verd: {verd.result()}")


def memory(setup: Setup) -> None:
    """Peak memory on a 2.5 MB change, of which verd reads the first 200 KB. Target: under 200 MB."""
    lab = setup.lab
    root = lab.copy(setup.options.clones / LARGE)
    changes.stage_of_size(root, 2_500_000, setup.options.seed)
    review = (*REVIEW, "--fresh", "--budget", "1000", "--token-budget", "1000000000")
    print(f"  verd: {lab.run(root, *setup.verd)}")
    print(f"  moot, one gateway: {lab.run(root, *review, ok=(0, 1))}")
    print(f"  moot, three labs' own APIs: {lab.run(root, *review, env=lab.provider.env(), ok=(0, 1))}")


ROWS = {row.__name__: row for row in (startup, overhead, panel, hook, silent, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("verd", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not any(options.verd.glob("lib/*/site-packages/verd-0.4.0.dist-info")):
        parser.error(
            f"{options.verd} does not hold verd 0.4.0, the version whose update check is kept quiet."
        )
    print(market.TERMS)
    with laboratory() as lab:
        setup = Setup(lab, options, lab.copy(options.clones / SMALL))
        changes.stage(setup.small, f"{SMALL_COMMIT}^", SMALL_COMMIT)
        for command in (setup.verd, (*REVIEW, "--fresh"), ASK):  # To fill the caches of bytecode and rules.
            lab.run(setup.small, *command)
        for name in options.only:
            print(f"\n{ROWS[name].__doc__}", flush=True)
            ROWS[name](setup)


if __name__ == "__main__":
    main()
