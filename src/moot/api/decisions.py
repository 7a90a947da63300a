"""The user's word: overriding a verdict, and dismissing findings."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import msgspec
from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.finding import Dismissal
from moot.core.reply import Verdict
from moot.core.result import Decision, ReviewResult, SeatReport
from moot.core.subject import Trees
from moot.core.tally import bounded, exit_code, ranked, strictest, summary
from moot.engine.store import Store
from moot.subject.pin import policy_file, repo_id
from moot.subject.text import decode

SHARED = ".moot-dismissals.jsonl"


def dismissals_for(store: Store, repo: str, trees: Trees | None) -> tuple[Dismissal, ...]:
    """The user's own, and the team's as committed in the base revision."""
    committed = decode(policy_file(trees, SHARED) or b"") if trees else ""
    try:
        shared = msgspec.json.Decoder(Dismissal).decode_lines(committed or "")
    except msgspec.DecodeError as error:
        raise MootError(
            f"Cannot parse {SHARED} in the base revision: {error}. Commit a mended copy."
        ) from None
    return (*store.dismissals(repo), *shared)


def decide(
    run: str, reason: str, verdict: Verdict | None = None, dismiss: Sequence[str] = (), share: bool = False
) -> ReviewResult:
    """Override a review's verdict, dismiss some of its findings by id, or both. With `share`, the
    dismissals are also added to a file in the repository, for the team."""
    from moot.subject.secrets import mask

    if not reason.strip() or not (verdict or dismiss):
        raise MootError("Give a decision (approve, reject or block) or --dismiss FINDING, and a --reason.")
    reason = mask(reason.strip())
    with Store() as store:
        run = store.resolve(run, repo_id("."))
        result = store.result(run)
        if not isinstance(result, ReviewResult):
            raise MootError(f"Run {run} is not a review with a result, so there is nothing to decide.")
        if dismiss:
            result = _dismiss(store, result, {id.upper() for id in dismiss}, reason, share)
        if verdict:
            original = result.decision.overrides if result.decision else result.verdict
            decision = Decision(verdict=verdict, reason=reason, overrides=original)
            result = replace(result, status="complete", verdict=verdict, decision=decision, waiting=())
            result = replace(result, headline="Decided by the user.", stopped_by=None)
        result = replace(result, exit_code=exit_code(result))
        store.record(
            run, f"decision/{len(store.entries(run, 'decision/', list))}", [verdict, dismiss, reason]
        )
        store.finish(result)
        return result


def _dismiss(store: Store, result: ReviewResult, ids: set[str], reason: str, share: bool) -> ReviewResult:
    from moot.evidence.dismissals import dismissal_of

    if unknown := ids - {finding.id for finding in result.findings}:
        raise MootError(f"Run {result.id} has no finding {min(unknown)}. See `moot show {result.id}`.")
    subject = store.spec(result.id).subject
    dismissals = [dismissal_of(finding, subject, reason) for finding in result.findings if finding.id in ids]
    if share:
        _share(subject.trees, dismissals)
    for dismissal in dismissals:
        store.dismiss(store.repo(result.id), dismissal)
    findings = ranked(
        replace(f, status="dismissed", dismissal=reason) if f.id in ids else f for f in result.findings
    )
    if result.verdict is None or result.decision:
        return replace(result, findings=findings)
    verdict = bounded(cast(Verdict, result.verdict), findings)
    voters = (seat for seat in result.seats if seat.votes and seat.status != "lost")
    dissent = tuple(seat.name for seat in voters if _last_vote(seat) != verdict)
    return replace(result, findings=findings, verdict=verdict, dissent=dissent, headline=summary(findings))


def _last_vote(seat: SeatReport) -> Verdict:
    return strictest({vote.part: cast(Verdict, vote.verdict) for vote in seat.votes}.values())


def _share(trees: Trees | None, dismissals: Sequence[Dismissal]) -> None:
    if trees is None:
        raise MootError("This run was not in a repository, so its dismissals cannot be shared.")
    path = Path(trees.root) / SHARED
    if path.is_symlink():
        raise MootError(f"{path} is a link. Replace it with a file.")
    try:
        unended = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
        with path.open("ab") as file:
            file.write(b"\n" * unended + msgspec.json.Encoder().encode_lines(dismissals))
    except OSError as error:
        raise MootError(f"Cannot write {path}: {error.strerror}.") from None
