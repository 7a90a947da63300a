"""Findings from ruff and semgrep, for the faults that a change brings in.

The tools see copies of the frozen files in a scratch folder, never the working tree or the change's own
configuration. Both versions of each file are checked, so that an old fault is not blamed on the change.
"""

import subprocess

from moot.core.base import MootError
from moot.core.finding import SEVERITIES, Finding, tool_finding
from moot.core.subject import Subject
from moot.evidence.linters import ruff, semgrep
from moot.evidence.linters.targets import SYNTAX, Alert, Target
from moot.evidence.pages import Pages, clip, spot_at
from moot.subject.secrets import MASK, mask
from moot.subject.tree import Tree

MOST_PER_FILE = 10


def lint(subject: Subject) -> tuple[tuple[Finding, ...], tuple[str, ...]]:
    """The tools' findings, and notes on whatever they could not check."""
    pages = Pages(subject)
    policy = Tree(subject.trees.root, subject.trees.policy) if subject.trees else None
    findings: list[Finding] = []
    notes: list[str] = []
    for tool, check in (("ruff", ruff.check), ("semgrep", semgrep.check)):
        try:
            for target, alerts in check(pages, policy, notes):
                alerts.sort(key=lambda alert: (SEVERITIES.index(alert.severity), alert.line))
                findings += (finding_of(tool, alert, target, pages) for alert in alerts[:MOST_PER_FILE])
                if extra := len(alerts[MOST_PER_FILE:]):
                    notes.append(f"{tool} found {extra} more faults in {target.path}.")
        except (MootError, OSError, ValueError, subprocess.SubprocessError) as problem:
            notes.append(f"{tool} did not check the change: {clip(mask(str(problem)))}")
    return tuple(findings), tuple(notes)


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
