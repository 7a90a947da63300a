"""Running a tool in a scratch home, with nothing in its environment but the stand-in provider."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

from benchmarks.peer import changes
from benchmarks.peer.market import Bill, Market
from benchmarks.peer.speakers import Speakers
from tests.support.provider import Provider

MOOT = str(Path(sys.executable).with_name("moot"))
METER = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - started, used.ru_utime + used.ru_stime, megabytes, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""
"""A small process in between, since a child's peak memory starts from its parent's."""


class Measure(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    code: int = 0
    output: str = ""
    bills: tuple[Bill, ...] = ()

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu:.2f} s CPU, {self.megabytes:.0f} MB)"


class Lab:
    def __init__(self, folder: Path, provider: Provider) -> None:
        self.folder, self.provider, self.home = folder, provider, folder / "home"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "KF_RULE_CACHE_DIR": str(Path.home() / ".cache/kingfisher/rule-cache"),
            **{name: value for name, value in provider.env().items() if name.startswith("OPENAI")},
        }
        # A fresh answer in verd's cache keeps it from asking its registry for updates.
        self.write(".cache/verd/version.json", json.dumps({"version": "0.4.0", "ts": time.time()}))
        self.write(".cache/verd/.setup_shown", "0.4.0")
        (folder / ".env").touch()  # Where verd's search for one ends.

    def write(self, name: str, text: str) -> None:
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def copy(self, clone: Path) -> Path:
        return changes.copy(clone, Path(mkdtemp(dir=self.folder)))

    def metered(self, *command: str) -> tuple[list[str], Callable[[], Measure]]:
        """The command under a meter, and a way to read the meter once it has ended."""
        report = Path(mkdtemp(dir=self.folder), "meter")
        wrapped = [sys.executable, "-S", "-c", METER, str(report), *command]
        return wrapped, lambda: Measure(*map(float, report.read_text().split()))

    def open_market(self, speakers: Speakers) -> Market:
        self.provider.requests.clear()
        self.provider.answer = Market(speakers)
        return self.provider.answer

    def run(self, cwd: Path, *command: str, speakers: Speakers | None = None, **options: Any) -> Measure:
        """Measure a command against a market of its own."""
        market = self.open_market(speakers or Speakers(cwd))
        return self.measure(cwd, *command, **options)._replace(bills=tuple(market.bills))

    def measure(
        self, cwd: Path, *command: str, env: dict[str, str] | None = None, ok: tuple[int, ...] = (0,)
    ) -> Measure:
        wrapped, read = self.metered(*command)
        done = subprocess.run(
            wrapped,
            cwd=cwd,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if done.returncode not in ok:
            raise SystemExit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout[-2000:]}")
        return read()._replace(code=done.returncode, output=done.stdout)


@contextmanager
def laboratory() -> Iterator[Lab]:
    with TemporaryDirectory() as folder, Provider(None) as provider:
        yield Lab(Path(folder), provider)
