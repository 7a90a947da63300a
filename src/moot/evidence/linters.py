"""Findings from ruff and semgrep, for the faults that a change brings in.

The tools see copies of the frozen files in a scratch folder, never the working tree or the change's own
configuration. Both versions of each file are checked, so that an old fault is not blamed on the change.
"""

import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec

from moot.core.base import MootError
from moot.core.finding import SEVERITIES, Finding, Severity, tool_finding
from moot.core.subject import Subject
from moot.evidence.pages import Page, Pages, Side, clip, page_of, spot_at
from moot.subject.git import without_git_variables
from moot.subject.secrets import MASK, mask
from moot.subject.tree import Tree

SYNTAX, UNDEFINED = "invalid-syntax", "F821"
CONSEQUENCES: dict[Severity, str] = {
    # It raises when the line runs, or the module cannot be compiled.
    "high": "F404 F407 F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 F621 F622 F701 F702 F704 F706 "
    "F707 F821 F823 PLE0100 PLE0115 PLE0117 PLE0118 PLE0241 PLE1132 PLE1142 PLE1300 PLE1700 PLE2502 B030",
    # It runs, but most likely does not do what was meant.
    "medium": "F402 F601 F602 F631 F632 F633 F634 F811 F822 F901 B002 B003 B012 B016 B020 B025 B029 B031 "
    "B035 PLE0101 PLE0302 PLE0604 PLE0605 PLE0643 PLE1205 PLE1206 PLE1307 PLE1507 RUF016 RUF024 T100",
    # Harmless in itself, but often the trace of a slip.
    "low": "F401 F504 F522 F523 F841 B006 B023",
}
RUFF_RULES = {code: severity for severity, codes in CONSEQUENCES.items() for code in codes.split()}
SEMGREP_LEVELS: dict[str, Severity] = {
    "CRITICAL": "critical",
    "ERROR": "high",
    "HIGH": "high",
    "WARNING": "medium",
    "MEDIUM": "medium",
}
NOT_PLAIN_PYTHON = re.compile(
    r"^\s*(?:\{[{%#]|[%!]+[a-z]|<%)|\{\{ ?[\w.]+ ?(?:\||\}\})|\$\{?\w", re.MULTILINE
)
SAMPLES = re.compile(
    r"(^|/)(fixtures?|testdata|test_data|tests?/(\w+/)*(data|cases)|snippets|templates?)/|\{\{"
)
PROVIDED = ("get_ipython", "get_config", "reveal_type", "basestring", "unicode", "xrange", "raw_input")
"""Names that only some interpreters have, and that code normally uses behind a check."""
RULE_FILES = re.compile(r"\.semgrep(/.+)?\.ya?ml")
SURE, DOUBTFUL = 0.9, 0.3
MOST_PER_FILE = 10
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
    probability: float = SURE


Alerts = dict[tuple[str, Side], list[Alert]]


def lint(subject: Subject) -> tuple[tuple[Finding, ...], tuple[str, ...]]:
    """The tools' findings, and notes on whatever they could not check."""
    pages = Pages(subject)
    policy = Tree(subject.trees.root, subject.trees.policy) if subject.trees else None
    findings: list[Finding] = []
    notes: list[str] = []
    for tool, check in (("ruff", check_with_ruff), ("semgrep", check_with_semgrep)):
        try:
            for target, alerts in check(pages, policy, notes):
                alerts.sort(key=lambda alert: (SEVERITIES.index(alert.severity), alert.line))
                findings += (finding_of(tool, alert, target, pages) for alert in alerts[:MOST_PER_FILE])
                if extra := len(alerts[MOST_PER_FILE:]):
                    notes.append(f"{tool} found {extra} more faults in {target.path}.")
        except (MootError, OSError, ValueError, subprocess.SubprocessError) as problem:
            notes.append(f"{tool} did not check the change: {clip(mask(str(problem)))}")
    return tuple(findings), tuple(notes)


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


def finding_of(tool: str, alert: Alert, target: Target, pages: Pages) -> Finding:
    page = pages.page(target.path) or {1: ""}
    line, end_line = (min(number, max(page)) for number in (alert.line, min(alert.end_line, alert.line + 5)))
    lines = (page.get(number, MASK) for number in range(alert.line, alert.end_line + 1))
    # A message may repeat a secret from the code, without the surroundings that would give it away.
    has_secret = alert.code != SYNTAX and any(MASK in text for text in lines)
    message = f"Breaks a {tool} rule" if has_secret else clip(mask(" ".join(alert.message.split())))
    spot = spot_at(target.path, page, line, end_line)
    claim = f"{message} ({alert.code})"
    return tool_finding(tool, claim, alert.severity, alert.probability, clip(page[line].strip()), spot)


def check_with_ruff(
    pages: Pages, policy: Tree | None, notes: list[str]
) -> Iterator[tuple[Target, list[Alert]]]:
    paths = [
        path for path in pages.files if (row := next(pages.rows(path), None)) and is_python(path, row.text)
    ]
    if not (targets := targets_of("ruff", pages, paths, notes)):
        return
    from ruff import find_ruff_bin  # type: ignore[import-untyped,unused-ignore]

    options = (
        "--isolated --no-cache --no-respect-gitignore --exit-zero --output-format=json --target-version=py315"
    )
    alerts: Alerts = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        written = lay_out(folder, targets, ruff_name)
        command = [find_ruff_bin(), "check", *options.split(), f"--select={','.join(RUFF_RULES)}", "."]
        for item in run(command, folder, {}):
            code, lines = item["code"], (item["location"]["row"], item["end_location"]["row"])
            message = f"Syntax error: {item['message']}" if code == SYNTAX else item["message"]
            alert = Alert(code, message, *lines, RUFF_RULES.get(code, "high"))
            alerts.setdefault(written[item["filename"]], []).append(alert)
    for target in targets:
        config = ruff_config(policy, target.path) if (target.path, "head") in alerts else {}
        new = [alert for alert in brought_in(target, alerts) if not is_excused(alert, target.path, config)]
        yield target, list(weighed(new, alerts.get((target.path, "base"), []), target))


def is_python(path: str, first_line: str) -> bool:
    suffix = PurePosixPath(path).suffix
    return suffix in (".py", ".pyi") or (
        not suffix and first_line.startswith("#!") and "python" in first_line
    )


def ruff_name(path: str) -> str:
    """Only what changes ruff's rules is kept of a file's name."""
    name = PurePosixPath(path)
    return ("__init__" if name.stem == "__init__" else "module") + (name.suffix or ".py")


def ruff_config(policy: Tree | None, path: str) -> dict[str, Any]:
    """The nearest configuration from before the change, with its `lint` table and the top level as one."""
    for folder in PurePosixPath(path).parents if policy else ():
        for name in (".ruff.toml", "ruff.toml", "pyproject.toml"):
            if policy and str(folder / name) in policy.blobs:
                try:
                    table = tomllib.loads(policy.read(str(folder / name)) or "")
                    table = table["tool"]["ruff"] if name == "pyproject.toml" else table
                    return {**table, **table.get("lint", {})}
                except (tomllib.TOMLDecodeError, KeyError, TypeError):
                    continue
    return {}


def is_excused(alert: Alert, path: str, config: Mapping[str, Any]) -> bool:
    """Whether the project had already told ruff that this is no fault."""
    rules = [*strings(config.get("ignore")), *strings(config.get("extend-ignore"))]
    for key in ("per-file-ignores", "extend-per-file-ignores"):
        if isinstance(table := config.get(key), dict):
            rules += [rule for glob in table if is_covered(path, glob) for rule in strings(table[glob])]
    if any(
        is_covered(path, glob) for key in ("exclude", "extend-exclude") for glob in strings(config.get(key))
    ):
        return True
    if alert.code == UNDEFINED and any(
        f"`{name}`" in alert.message for name in strings(config.get("builtins"))
    ):
        return True
    return alert.code != SYNTAX and any(rule == "ALL" or alert.code.startswith(rule) for rule in rules)


def strings(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []


def is_covered(path: str, glob: str) -> bool:
    glob = glob.removeprefix("./").rstrip("/").replace("**/", "*")
    return any(fnmatchcase(f"/{path}", pattern) for pattern in (f"*/{glob}", f"*/{glob}/*"))


def weighed(alerts: Sequence[Alert], before: Sequence[Alert], target: Target) -> Iterator[Alert]:
    """One alert for each cause, and too weak to stop a commit where ruff may have misread the file."""
    said, page = set(), page_of(target.head)
    for alert in alerts:
        cause = {SYNTAX: SYNTAX, UNDEFINED: alert.message}.get(alert.code, alert)
        if cause in said:
            continue
        said.add(cause)
        if SAMPLES.search(target.path) or may_be_misread(alert, page.get(alert.line, ""), before):
            alert = alert._replace(severity="low", probability=DOUBTFUL)
        yield alert


def may_be_misread(alert: Alert, line: str, before: Sequence[Alert]) -> bool:
    if alert.code == SYNTAX:
        return (
            any(old.code == SYNTAX for old in before) or MASK in line or bool(NOT_PLAIN_PYTHON.search(line))
        )
    if alert.code != UNDEFINED:
        return False
    name = alert.message.split("`")[1]
    return (
        name in PROVIDED
        or any(old.message == alert.message for old in before)  # Most likely a framework supplies it.
        or bool(re.search(rf"(?:[:\[,|]|->) ?[\"']{name}[\"']", line))  # A quoted annotation never runs.
        or bool(re.search(r"# *(?:type|ty|pyright): *ignore|pylint: *disable=.*undefined", line))
    )


def check_with_semgrep(
    pages: Pages, policy: Tree | None, notes: list[str]
) -> Iterator[tuple[Target, list[Alert]]]:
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
        written = lay_out(folder, targets, semgrep_name)
        state = {"SEMGREP_SETTINGS_FILE": str(folder / "settings"), "SEMGREP_LOG_FILE": str(folder / "log")}
        report = run([program, "scan", *options.split(), "--quiet", *rules, *written], folder, state)
        for item in report["results"]:
            severity = SEMGREP_LEVELS.get(item["extra"]["severity"], "low")
            lines = item["start"]["line"], item["end"]["line"]
            alert = Alert(item["check_id"], item["extra"]["message"], *lines, severity, 0.7)
            alerts.setdefault(written[str(folder / item["path"])], []).append(alert)
    for target in targets:
        yield target, brought_in(target, alerts)


def semgrep_name(path: str) -> str:
    """Rules may be limited to some paths, so the path is kept, less whatever would leave the folder."""
    return "/".join(part for part in re.split(r"[/\\:]", path) if part.strip(".")) or "file"
