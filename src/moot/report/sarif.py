"""A result as SARIF 2.1.0, for code scanning."""

import json
from importlib.metadata import version
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from moot.core.base import digest
from moot.core.finding import SEVERITIES
from moot.core.markup import escape, visible
from moot.core.result import Result
from moot.report import outline, wording
from moot.report.alerts import Alert, alerts, gaps

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(result: Result) -> str:
    rules = [_rule(severity) for severity in SEVERITIES]
    invocation = {
        "executionSuccessful": result.status == "complete",
        "exitCode": result.exit_code,
        "toolExecutionNotifications": [
            {
                "level": "note" if result.status == "complete" else "error",
                "message": _message(wording.summary(result)),
            },
            *({"level": "warning", "message": _message(gap)} for gap in gaps(result)),
        ],
    }
    # Not results with a suppression: GitHub would open an alert for each all the same.
    set_aside = [
        visible(wording.joined(f.id, f.status, wording.place(f), f.claim))
        for f in outline.triage(result).folded
    ]
    run = {
        "tool": {"driver": {"name": "moot", "version": version("moot"), "rules": rules}},
        "invocations": [invocation],
        "results": [_result(alert, result) for alert in alerts(result)],
        "properties": {
            "id": visible(result.id),
            "status": result.status,
            "verdict": visible(wording.verdict(result)),
            "singleLab": result.single_lab,
            "smokeTest": result.smoke_test,
            "setAside": set_aside,
        },
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(severity: str) -> dict[str, Any]:
    """GitHub requires all three texts."""
    return {
        "id": f"moot/{severity}",
        "shortDescription": {"text": f"A review finding of {severity} severity"},
        "fullDescription": {"text": f"A finding of {severity} severity that still stood after the review."},
        "help": {"text": "Check the claim against the code. The run's report has the evidence."},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces make a placeholder, and `[a](b)` is a link even in plain text."""
    text = text.replace("{", "{{").replace("}", "}}")
    return {"text": visible(text).replace("](", "]\\("), "markdown": escape(text)}


def _result(alert: Alert, result: Result) -> dict[str, Any]:
    finding = alert.finding
    # GitHub refuses a whole file in which one result has no place.
    path = alert.path or next(iter(result.coverage.read), "")
    # GitHub reads only primaryLocationLineHash. Its upload action adds one to a result that has a line,
    # and warns if there is one already.
    names = ["moot/v1"] if alert.lines else ["moot/v1", "primaryLocationLineHash"]
    return {
        "ruleId": f"moot/{finding.severity}",
        "level": alert.level,
        "rank": round(finding.probability * 100, 1),
        "message": _message(alert.message),
        "locations": [_location(PurePath(path), alert.lines)] if path else [],
        "partialFingerprints": dict.fromkeys(names, digest(finding.path, finding.quote or finding.claim)),
        "properties": {"id": visible(finding.id), "located": finding.located},
    }


def _location(path: PurePath, lines: tuple[int, int] | None) -> dict[str, Any]:
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    region = {"region": {"startLine": lines[0], "endLine": lines[1]}} if lines else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}
