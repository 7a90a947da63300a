"""A result as GitHub workflow commands, which put findings beside the lines of a pull request."""

from moot.core.markup import visible
from moot.core.result import Result
from moot.report import wording
from moot.report.alerts import alerts, gaps

_DATA = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: Result) -> str:
    """The verdict comes first, because GitHub shows only the first few annotations of each level."""
    level = "warning" if result.status != "complete" else "error" if result.exit_code else "notice"
    commands = [_command(level, "\n".join([wording.summary(result), *gaps(result)]), {"title": "moot"})]
    for alert in alerts(result):
        properties = {"title": f"moot {alert.finding.id} ({alert.finding.severity})", "file": alert.path}
        if alert.lines:
            properties |= {"line": str(alert.lines[0]), "endLine": str(alert.lines[1])}
        commands.append(
            _command("notice" if alert.level == "note" else alert.level, alert.message, properties)
        )
    return "\n".join(commands)


def _command(name: str, message: str, properties: dict[str, str]) -> str:
    pairs = (f"{key}={visible(value).translate(_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name} {','.join(pairs)}::{visible(message).translate(_DATA)}"
