"""Time and memory of pin, freeze and split by size, and the secret scan's alarms on real history.

python -m benchmarks.freezing [--clones FOLDER] [--commits N]
"""

import argparse
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.core.base import MootError
from moot.core.subject import Source
from moot.subject import secrets
from moot.subject.freeze import freeze
from moot.subject.git import git
from moot.subject.pin import pin
from moot.subject.split import split


def stage(root: str, size: int) -> None:
    """Stage edits to 5 KB modules, whose diff comes to about `size`."""
    git(root, "init")
    for word in ("before", "after"):
        for number in range(size // 5000):
            path = Path(root, f"package{number // 20}", f"module{number}.py")
            path.parent.mkdir(exist_ok=True)
            body = "    total = add(total, items[index])\n" * 11
            path.write_text("".join(f"def f{number}_{n}():\n{body}    return {word}\n\n" for n in range(10)))
        git(root, "add", "--all")
        if word == "before":
            git(root, "commit", "-m", "Start", config=("user.name=Bench", "user.email=bench@example.com"))


def measure(root: str) -> str:
    def timed(step):
        start = time.perf_counter()
        return step(), time.perf_counter() - start

    _, loading = timed(secrets.warm)
    pinned, pinning = timed(lambda: pin(Source(cwd=root, git="staged")))
    subject, freezing = timed(lambda: freeze(pinned))
    parts, splitting = timed(lambda: split(subject, 100_000))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return (
        f"{subject.size // 1000} KB: rules {loading:.2f} s, pin {pinning:.3f} s, freeze {freezing:.3f} s, "
        f"split {splitting:.3f} s into {len(parts)}, peak {peak} MB"
    )


def history(clones: Path, commits: int) -> None:
    seconds, alarmed, stopped, unread = [], 0, 0, 0
    for clone in sorted(clones.iterdir()):
        for commit in git(str(clone), "rev-list", "--no-merges", f"-{commits}", "HEAD").decode().split():
            start = time.perf_counter()
            try:
                subject = freeze(pin(Source(cwd=str(clone), git="commit", ref=commit)))
            except MootError as error:
                print(clone.name, commit[:7], "refused:", error)
                continue
            seconds.append(time.perf_counter() - start)
            alarmed += bool(subject.secrets)
            stopped += any(finding.probability >= 0.5 for finding in subject.secrets)
            unread += any(entry.unread for entry in subject.skipped)
            for finding in subject.secrets[:2]:
                print(
                    clone.name,
                    commit[:7],
                    f"{finding.path}:{finding.line}",
                    finding.probability,
                    finding.claim,
                )
            for entry in subject.skipped:
                if entry.unread:
                    print(clone.name, commit[:7], entry.path, entry.reason)
    print(f"{len(seconds)} commits, median {statistics.median(seconds):.3f} s, slowest {max(seconds):.2f} s")
    print(
        f"{alarmed} with a secret finding, {stopped} at probability 0.5 or more, {unread} with an unread file"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, help="a folder of git repositories")
    parser.add_argument("--commits", type=int, default=40, help="how many of each one's latest to freeze")
    options = parser.parse_args()
    if options.clones:
        secrets.warm()
        history(options.clones, options.commits)
        return
    for size in (25_000, 250_000, 2_500_000):
        with TemporaryDirectory() as root, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            stage(root, size)
            print(fresh.submit(measure, root).result())


if __name__ == "__main__":
    main()
