"""The finder's time on real changes, in trees padded with other projects' files to 10,000."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import quantiles

from msgspec.structs import replace

from benchmarks.consumers import replay
from benchmarks.consumers.mine import REPOSITORIES, Case
from moot.evidence.consumers import find_consumers
from moot.subject.git import git

FILES, EVERY = 10_000, 5


def report(cases: Sequence[Case], clones: Path, scratch: Path) -> None:
    root = scratch / "large"
    git(str(scratch), "init", "-q", root.name)
    sources = [
        (clones / name).resolve() for names in zip(*REPOSITORIES.values(), strict=True) for name in names
    ]
    stores = (
        source / git(str(source), "rev-parse", "--git-path", "objects").decode().strip() for source in sources
    )
    (root / ".git/objects/info/alternates").write_text("".join(f"{store}\n" for store in stores))
    walls, cpus = [], []
    for case in cases[::EVERY]:
        others = [source for source in sources if source.name != case.repository]
        padding = [row.replace(b"\t", f"\t{s.name}/".encode(), 1) for s in others for row in _rows(s, "HEAD")]
        subject = replay.subject_of(root, replay.hide(root, case))
        trees = subject.trees
        padding = padding[: FILES - len(_rows(root, trees.head))]
        base, head = (_padded(root, tree, padding) for tree in (trees.base, trees.head))
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        find_consumers(replace(subject, trees=replace(trees, base=base, head=head)))
        walls.append(time.perf_counter() - wall)
        cpus.append(sum(os.times()[:4]) - cpu)
    print(f"{len(walls)} changes, {FILES} files, load average {os.getloadavg()[0]:.1f}")
    for name, times in (("wall", walls), ("CPU, git's included", cpus)):
        deciles = quantiles(times, n=10, method="inclusive")
        print(
            f"{name}: median {deciles[4]:.2f} s, 90th percentile {deciles[8]:.2f} s, most {max(times):.2f} s"
        )


def _rows(root: Path, tree: str) -> list[bytes]:
    return git(str(root), "ls-tree", "-r", "-z", tree).split(b"\0")[:-1]


def _padded(root: Path, tree: str, padding: list[bytes]) -> str:
    git(str(root), "read-tree", tree)
    git(str(root), "update-index", "-z", "--index-info", stdin=b"".join(row + b"\0" for row in padding))
    return git(str(root), "write-tree", "--missing-ok").decode().strip()
