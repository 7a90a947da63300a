"""The project's own semgrep rules, as the base revision has them, if semgrep is installed."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from moot.core.finding import Severity
from moot.evidence.linters.targets import Alert, Alerts, Target, brought_in, lay_out, run, targets_of
from moot.evidence.pages import Pages
from moot.subject.tree import Tree

PROBABILITY = 0.7
LEVELS: dict[str, Severity] = {
    "CRITICAL": "critical",
    "ERROR": "high",
    "HIGH": "high",
    "WARNING": "medium",
    "MEDIUM": "medium",
}
RULE_FILES = re.compile(r"\.semgrep(/.+)?\.ya?ml")


def check(pages: Pages, policy: Tree | None, notes: list[str]) -> Iterator[tuple[Target, list[Alert]]]:
    if not policy or not (program := shutil.which("semgrep")):
        return
    names = [path for path in policy.blobs if RULE_FILES.fullmatch(path) and ".test." not in path]
    if not names or not (targets := targets_of("semgrep", pages, pages.files, notes)):
        return
    options = "--json --metrics=off --disable-version-check --no-git-ignore --no-rewrite-rule-ids --oss-only"
    alerts: Alerts = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        rules = []
        for index, text in enumerate(policy.read_many(names).values()):
            (folder / f"rules-{index}.yml").write_text(text, encoding="utf-8")
            rules.append(f"--config=./rules-{index}.yml")
        written = lay_out(folder, targets, copy_name)
        state = {"SEMGREP_SETTINGS_FILE": str(folder / "settings"), "SEMGREP_LOG_FILE": str(folder / "log")}
        report = run([program, "scan", *options.split(), "--quiet", *rules, *written], folder, state)
        for item in report["results"]:
            severity = LEVELS.get(item["extra"]["severity"], "low")
            lines = item["start"]["line"], item["end"]["line"]
            alert = Alert(item["check_id"], item["extra"]["message"], *lines, severity, PROBABILITY)
            alerts.setdefault(written[str(folder / item["path"])], []).append(alert)
    for target in targets:
        yield target, brought_in(target, alerts)


def copy_name(path: str) -> str:
    """Rules may be limited to some paths, so the path is kept, less whatever would leave the folder."""
    return "/".join(part for part in re.split(r"[/\\:]", path) if part.strip(".")) or "file"
