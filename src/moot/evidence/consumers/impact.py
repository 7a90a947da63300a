"""From judged uses to the ranked list and the findings."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from moot.core.finding import SEVERITIES, Consumer, Finding, Severity, Spot, tool_finding
from moot.evidence.consumers.names import CERTAIN, LIKELY, Use
from moot.evidence.consumers.places import role
from moot.subject.kinds import is_env_file
from moot.subject.tree import Tree

MOST_FILES, MOST_LINES, LINE_WIDTH = 20, 3, 240
NOISE = 0.1
"""A file that scores under this share of the best one is dropped."""
_ROLE_WEIGHT = {"code": 1.0, "config": 1.0, "doc": 0.7, "sample": 0.4}
_PROBABILITY: dict[Severity, float] = {"high": 0.9, "medium": 0.6, "low": 0.5}

Key = TypeVar("Key", bound=Hashable)


class Impact(Struct, frozen=True, kw_only=True):
    consumers: tuple[Consumer, ...] = ()
    """Ranked, and a file's lines together."""
    findings: tuple[Finding, ...] = ()
    """One for each name that is gone and still used."""
    omitted: int = 0
    """Files beyond the cut."""


def impact_of(uses: Sequence[Use], trees: Mapping[str, Tree]) -> Impact:
    files = _ranked_files(uses)
    shown = [use for file in files[:MOST_FILES] for use in file[:MOST_LINES]]
    broken = _group((use for file in files for use in file if _severity(use)), lambda use: use.name.text)
    findings = (_finding(group, trees) for group in broken.values())
    return Impact(
        consumers=tuple(_consumer(f"C{n}", use, trees) for n, use in enumerate(shown, 1)),
        findings=tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))),
        omitted=max(len(files) - MOST_FILES, 0),
    )


def _group(uses: Iterable[Use], key: Callable[[Use], Key]) -> dict[Key, list[Use]]:
    groups = defaultdict(list)
    for use in uses:
        groups[key(use)].append(use)
    return groups


def _file(use: Use) -> tuple[str, str]:
    return use.checkout, use.mention.path


def _ranked_files(uses: Sequence[Use]) -> list[list[Use]]:
    """Each file's uses, the best first. A name that turns up everywhere says less about each file."""
    spread = {
        key: len({_file(use) for use in group})
        for key, group in _group(uses, lambda use: (use.name, use.sureness)).items()
    }

    def score(use: Use) -> float:
        weight = use.name.weight if use.stale or use.name.change == "altered" else use.name.weight / 2
        crowd = 1 + spread[use.name, use.sureness] / (100 if _severity(use) else 20)
        return weight * use.sureness * _ROLE_WEIGHT[role(use.mention.path)] / crowd

    scored = []
    for file, group in _group(sorted(uses, key=score, reverse=True), _file).items():
        best = [score(same[0]) for same in _group(group, lambda use: use.name.text).values()]
        lines = [same[0] for same in _group(group, lambda use: use.mention.line).values()]
        scored.append((sum(value / 2**rank for rank, value in enumerate(best)), file, lines))
    scored.sort(key=lambda row: (not _severity(row[2][0]), -row[0], row[1]))
    bar = max(NOISE * max((row[0] for row in scored), default=0), 0.03)
    return [lines for total, _, lines in scored if total >= bar or _severity(lines[0])]


def _is_stale(use: Use) -> bool:
    return use.stale and use.sureness >= LIKELY and role(use.mention.path) != "sample"


def _severity(use: Use) -> Severity | None:
    """How bad it is that this use remains. A plan has broken nothing yet."""
    if not _is_stale(use) or not use.name.origin:
        return None
    if role(use.mention.path) == "doc":
        return "low"
    return "high" if use.sureness == CERTAIN else "medium"


def _fate(use: Use) -> str:
    name = use.name
    return f"renamed to `{name.successor}`" if name.successor else name.change


def _lines(use: Use, trees: Mapping[str, Tree]) -> list[str]:
    text = trees[use.checkout].masked(use.mention.path) or ""
    if is_env_file(use.mention.path):  # any value there may be a secret
        text = re.sub(r"(?m)^((?:export )?[A-Z_]\w*=)?.*", r"\1", text)
    return text.split("\n")


def _shown(use: Use, trees: Mapping[str, Tree]) -> str:
    text = "".join(_lines(use, trees)[use.mention.line - 1 : use.mention.line]).strip()
    start = max(text.find(use.name.needle) - LINE_WIDTH // 2, 0) if len(text) > LINE_WIDTH else 0
    return text[start : start + LINE_WIDTH]


def _consumer(label: str, use: Use, trees: Mapping[str, Tree]) -> Consumer:
    broken = _severity(use) is not None
    return Consumer(
        id=label,
        name=use.name.text,
        kind=use.name.kind,
        change=use.name.change if _is_stale(use) else "altered",
        path=use.mention.path,
        line=use.mention.line,
        text=_shown(use, trees),
        checkout=use.checkout,
        status="broken" if broken else "unchecked",
        reason=f"`{use.name.text}` was {_fate(use)}." if broken else "",
    )


def _finding(uses: Sequence[Use], trees: Mapping[str, Tree]) -> Finding:
    use = min(uses, key=lambda use: SEVERITIES.index(_severity(use) or "low"))
    severity, name, line = _severity(use) or "low", use.name, use.mention.line
    files = list(dict.fromkeys(posixpath.join(*_file(other)) for other in (use, *uses)))
    users = ", ".join(files[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
    source = "" if name.origin == name.text else f" in {name.origin}"
    claim = f"The {name.kind} `{name.text}`{source} was {_fate(use)}, but is still used in {users}."
    first = max(line - 2, 1)
    excerpt = "\n".join(_lines(use, trees)[first - 1 : line + 2])
    spot = Spot(path=files[0], line=line, end_line=line, excerpt=excerpt, excerpt_line=first)
    return tool_finding("consumers", claim, severity, _PROBABILITY[severity], _shown(use, trees), spot)
