"""What every linter needs: the files to check, a place to run, and which of its alerts are new."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from moot.core.base import MootError
from moot.core.finding import Severity
from moot.evidence.pages import Page, Pages, Side, page_of
from moot.subject.git import without_git_variables

SYNTAX = "invalid-syntax"
TIMEOUT = 60


class Target(NamedTuple):
    """A changed file. Its text is unmasked where a tree holds it, since a mask can break its syntax."""

    path: str
    head: str
    base: str | None
    changed: set[int]


class Alert(NamedTuple):
    code: str
    message: str
    line: int
    end_line: int
    severity: Severity
    probability: float


Alerts = dict[tuple[str, Side], list[Alert]]


def targets_of(tool: str, pages: Pages, paths: Iterable[str], notes: list[str]) -> list[Target]:
    files = [
        pages.files[path] for path in paths if any(pages.rows(path)) and pages.files[path].status != "deleted"
    ]
    frozen = [file for file in files if pages.is_frozen(file)]
    heads = pages.trees["head"].read_many(file.path for file in frozen) if frozen else {}
    bases = pages.trees["base"].read_many(file.old_path or file.path for file in frozen) if frozen else {}
    targets, partial = [], 0
    for file in files:
        changed = {row.head for row in pages.rows(file.path) if row.head and not row.base}
        if file.path in heads:
            targets.append(
                Target(file.path, heads[file.path], bases.get(file.old_path or file.path), changed)
            )
        elif file.status in ("whole", "added") and len(changed) == max(changed, default=0):
            targets.append(
                Target(file.path, "\n".join((pages.page(file.path) or {}).values()), None, changed)
            )
        else:
            partial += 1
    if partial:
        notes.append(f"{tool} needs whole files, so it skipped {partial} of which only a part is known.")
    return targets


def lay_out(
    folder: Path, targets: Sequence[Target], name: Callable[[str], str]
) -> dict[str, tuple[str, Side]]:
    """Write both versions of each file. Returns what each written path stands for."""
    written = {}
    for index, target in enumerate(targets):
        versions: dict[Side, str | None] = {"head": target.head, "base": target.base}
        for side, text in versions.items():
            if text is not None:
                path = folder / side / str(index) / name(target.path)
                path.parent.mkdir(parents=True)
                path.write_bytes(text.encode(errors="replace"))
                written[str(path)] = (target.path, side)
    return written


def run(command: Sequence[str], folder: Path, extra: Mapping[str, str]) -> Any:
    """A tool's JSON report."""
    inherited = without_git_variables(os.environ)
    env = {name: value for name, value in inherited.items() if not name.startswith(("RUFF_", "SEMGREP_"))}
    done = subprocess.run(
        command, cwd=folder, env={**env, **extra}, input=b"", capture_output=True, timeout=TIMEOUT
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise MootError(f"it ended with status {done.returncode}. {said}".strip())
    return msgspec.json.decode(done.stdout)


def brought_in(target: Target, alerts: Alerts) -> list[Alert]:
    """The alerts on changed lines, and those elsewhere that the base did not have."""
    head, base = page_of(target.head), page_of(target.base or "")

    def identity(alert: Alert, page: Page) -> tuple[str, str, str]:
        return alert.code, re.sub(r"line \d+", "", alert.message), page.get(alert.line, "")

    old = Counter(identity(alert, base) for alert in alerts.get((target.path, "base"), ()))
    is_comparable = not any(code == SYNTAX for code, _, _ in old)
    new = []
    for alert in alerts.get((target.path, "head"), ()):
        is_touched = not target.changed.isdisjoint(range(alert.line, alert.end_line + 1))
        if not is_touched and old[identity(alert, head)]:
            old[identity(alert, head)] -= 1
        elif is_touched or is_comparable:
            new.append(alert)
    return new
