"""What every hook shares: its settings, and whether a result lets the work go on."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self, cast, get_args

from msgspec.structs import replace

from moot import api
from moot.api import config
from moot.core.finding import Severity
from moot.core.result import Result, Resumable, ReviewResult
from moot.core.settings import Settings
from moot.core.spec import Spec
from moot.core.subject import Source, Trees
from moot.core.tally import blockers, exit_code
from moot.report import outline, wording
from moot.report.escape import plain

Finish = Callable[[Spec | Result], Result]
"""Runs a prepared review to its end, showing progress."""


class Gate(NamedTuple):
    settings: Settings
    options: Mapping[str, Any]

    @classmethod
    def at(cls, root: str, policy: str | None, options: Mapping[str, Any]) -> Self:
        """Under the moot.toml of the revision `policy`, or of the folder if there is no repository."""
        trees = Trees(root=root, base=policy, head=policy, policy=policy) if policy else None
        return cls(config.load(root, trees, options)[0], options)

    @property
    def bar(self) -> Severity:
        return self.settings.fail_on or "high"

    def review(self, source: Source, finish: Finish, **limits: float) -> ReviewResult:
        options = {**self.options, **limits, "fail_on": self.bar}
        result = cast(ReviewResult, finish(api.prepare("review", source, "", options)))
        return replace(result, fail_on=self.bar)

    def passes(self, result: ReviewResult) -> bool:
        """By this hook's bar, whichever the run itself had."""
        return exit_code(replace(result, fail_on=self.bar)) == 0

    def accepts(self, earlier: ReviewResult) -> bool:
        """Whether another review can stand in for this hook's own. The user's word always can."""
        too_light = self.settings.route == "full" and earlier.route == "light" and not earlier.decision
        return self.passes(earlier) and not too_light

    def excuses(self, result: ReviewResult) -> bool:
        """Whether work that got no verdict may go on all the same."""
        if self.settings.on_inconclusive != "allow" or result.status == "complete":
            return False
        return not blockers(result.findings, self.bar)


def brief(result: ReviewResult) -> list[str]:
    """A line for the outcome, and a line for each finding that stands."""
    found = outline.triage(result)
    outcome = wording.summary(result)
    if result.status == "complete" and result.verdict not in (None, "APPROVE"):
        outcome = f"Passed, as nothing reaches the bar ({result.fail_on}). {outcome}"
    lines = [f"moot: {outcome}" + f" ({wording.receipt(result)})" * bool(result.id)]
    lines += [
        f"  note {f.id} {f.severity} {wording.place(f)}: {f.claim}" for f in (*found.main, *found.notes)
    ]
    lines += [f"  not read: {skip.path} ({skip.reason})" for skip in result.coverage.skipped[:3]]
    if more := len(result.coverage.skipped[3:]):
        lines.append(f"  not read: {wording.count(more, 'more file')}")
    return [plain(line) for line in (*lines, *(f"  {note}" for note in result.notes))]


def ways_on(result: ReviewResult) -> list[str]:
    """The commands that get past a result which stopped the work."""
    decide = f"moot decide {result.id}"
    ways = {}
    if result.stopped_by in get_args(Resumable):
        ways["finish the review"] = f"moot resume {result.id}"
    if standing := outline.triage(result).main:
        ways["dismiss a finding"] = f"{decide} --dismiss {standing[0].id} --reason TEXT"
    ways["decide yourself"] = f"{decide} approve --reason TEXT"
    return [f"  {purpose + ':':<19}{command}" for purpose, command in ways.items()]
