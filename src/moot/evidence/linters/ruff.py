"""Ruff's correctness rules, less what the project had excused and what ruff may have misread."""

import re
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from moot.core.finding import Severity
from moot.evidence.linters.targets import SYNTAX, Alert, Alerts, Target, brought_in, lay_out, run, targets_of
from moot.evidence.pages import Pages, page_of
from moot.subject.secrets import MASK
from moot.subject.tree import Tree

UNDEFINED = "F821"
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
RULES = {code: severity for severity, codes in CONSEQUENCES.items() for code in codes.split()}
NOT_PLAIN_PYTHON = re.compile(
    r"^\s*(?:\{[{%#]|[%!]+[a-z]|<%)|\{\{ ?[\w.]+ ?(?:\||\}\})|\$\{?\w", re.MULTILINE
)
SAMPLES = re.compile(
    r"(^|/)(fixtures?|testdata|test_data|tests?/(\w+/)*(data|cases)|snippets|templates?)/|\{\{"
)
PROVIDED = ("get_ipython", "get_config", "reveal_type", "basestring", "unicode", "xrange", "raw_input")
"""Names that only some interpreters have, and that code normally uses behind a check."""
SURE, DOUBTFUL = 0.9, 0.3


def check(pages: Pages, policy: Tree | None, notes: list[str]) -> Iterator[tuple[Target, list[Alert]]]:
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
        written = lay_out(folder, targets, copy_name)
        command = [find_ruff_bin(), "check", *options.split(), f"--select={','.join(RULES)}", "."]
        for item in run(command, folder, {}):
            code, lines = item["code"], (item["location"]["row"], item["end_location"]["row"])
            message = f"Syntax error: {item['message']}" if code == SYNTAX else item["message"]
            alert = Alert(code, message, *lines, RULES.get(code, "high"), SURE)
            alerts.setdefault(written[item["filename"]], []).append(alert)
    for target in targets:
        config = config_for(policy, target.path) if (target.path, "head") in alerts else {}
        new = [alert for alert in brought_in(target, alerts) if not is_excused(alert, target.path, config)]
        yield target, list(weighed(new, alerts.get((target.path, "base"), []), target))


def is_python(path: str, first_line: str) -> bool:
    suffix = PurePosixPath(path).suffix
    return suffix in (".py", ".pyi") or (
        not suffix and first_line.startswith("#!") and "python" in first_line
    )


def copy_name(path: str) -> str:
    """Only what changes ruff's rules is kept of a file's name."""
    name = PurePosixPath(path)
    return ("__init__" if name.stem == "__init__" else "module") + (name.suffix or ".py")


def config_for(policy: Tree | None, path: str) -> dict[str, Any]:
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
