"""Which changes are worth a debate."""

import re
from collections import Counter
from collections.abc import Sequence

from pathspec import GitIgnoreSpec

from moot.core.finding import Consumer
from moot.core.settings import Settings
from moot.core.subject import File, Subject
from moot.evidence.consumers.places import role
from moot.subject.kinds import is_test, patterns

RISKY = {
    "authentication": "auth authn authz authentication authorization authorize oauth oauth2 oidc jwt sso saml"
    " login password passwords credential credentials permission permissions rbac acl",
    "payments": "payment payments billing invoice invoices refund refunds stripe",
    "a migration": "migration migrations migrate alembic",
    "deployment": "deploy deployment deployments dockerfile terraform tf helm k8s kubernetes ansible procfile",
}
IRREVERSIBLE = re.compile(
    r"^\+.*\b(drop\s+(table|column|database|schema)|truncate\s+table|alter\s+table)\b", re.I | re.M
)
POLICY = ("moot.toml", ".gitattributes", ".moot-dismissals.jsonl")
PLAN = {"plan", "plans", "design", "designs", "rfc", "rfcs", "adr", "adrs", "proposal", "proposals"}
PROSE = (".md", ".mdx", ".rst", ".adoc")
CODE_LINE = re.compile(r"^([+-])[ \t]*(?!//|# |/\*|\* )(?=.*\w)\S", re.M)


def _words(path: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", path)}


def _is_code(file: File) -> bool:
    return not (file.path.endswith(PROSE) or is_test(file.path) or role(file.path) in ("doc", "sample"))


def _lines_of_code(file: File) -> int:
    """A line that is rewritten counts once."""
    return max(Counter(CODE_LINE.findall(file.text)).values(), default=0)


def _risk(file: File, listed: GitIgnoreSpec) -> str | None:
    paths = [path for path in (file.path, file.old_path) if path]
    words = _words(" ".join(paths))
    if any(listed.match_file(path) for path in paths):
        return "is listed as risky"
    if file.path in POLICY:
        return "changes how later commits are reviewed"
    if file.path.endswith((*PROSE, ".txt")) and words & PLAN:
        return "is a plan"
    if not _is_code(file):
        return None
    area = next((area for area, names in RISKY.items() if words & set(names.split())), None)
    return f"touches {area}" if area else "alters a database" if IRREVERSIBLE.search(file.text) else None


def route(subject: Subject, consumers: Sequence[Consumer], settings: Settings) -> tuple[bool, str]:
    """Whether to hold the full debate, and why."""
    if any(file.status == "whole" for file in subject.files):
        return True, "a plan or whole file"
    listed = patterns(settings.risky, "risky")
    for file in subject.files:
        if risk := _risk(file, listed):
            return True, f"{file.path} {risk}"
    for consumer in consumers:
        if consumer.change != "altered":
            return True, f"{consumer.name} is {consumer.change}, and {consumer.path} uses it"
    code = sum(_lines_of_code(file) for file in subject.files if _is_code(file))
    lines = sum(file.added + file.removed for file in subject.files)
    if code >= settings.large:
        return True, f"a large change, of {lines} lines"
    size = f"{lines} changed lines" if lines < settings.large else f"{code} changed lines of code"
    return False, f"{size}, and nothing risky"
