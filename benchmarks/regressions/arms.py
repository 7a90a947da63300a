"""Running the cases: the real gate, one model with a plain prompt, and the blind matching."""

import json
import random

from msgspec import Struct
from msgspec.structs import replace

import moot
from moot import api, prompts
from moot.core.base import digest
from moot.core.finding import Finding
from moot.core.reply import Claim
from moot.core.result import Call
from moot.core.settings import Settings
from moot.core.spec import Spec
from moot.core.subject import Subject
from moot.engine.chair import Chair
from moot.engine.halt import Halt
from moot.engine.round import hold_round
from moot.engine.run import Run
from moot.engine.store import Store
from moot.protocols.review import Evidence
from moot.protocols.routing import route
from moot.seats import roster

PLAIN = """Review this code change, and report the bugs that it introduces. For each, give the path, a quote of
the code, the claim, what triggers it, its severity, and the probability that it is a real bug."""

MATCH = """You are given a known defect of a commit, and numbered review comments on that commit. List the
numbers of the comments that identify this defect: the same faulty mechanism, such that a maintainer who acted
on the comment would fix it. A comment on the same lines about another problem does not count."""


class Review(Struct):
    findings: list[Claim]


class Matches(Struct):
    numbers: list[int]


async def ask_once(name, model, system, prompt, kind):
    """One journalled call, so that the other arms resume and take file seats just as the gate does."""
    seats = roster.parse([model])
    settings = Settings()
    spec = Spec(
        id=name,
        protocol="ask",
        created="",
        cwd=None,
        subject=Subject(title=""),
        settings=settings,
        seats=seats,
    )
    with Store() as store:
        run = Run(spec, store, lambda _: None)
        chair = Chair(run, seats[0], system=system, opening="", label="", cache=False)
        try:
            answers = await hold_round(run, 1, "alone", [chair], lambda c: c.ask(prompt, kind), bool)
        finally:
            await run.caller.close()
        return answers[chair], list(store.entries(name, "call/", Call).values())


def source(case, clones):
    return moot.Source(cwd=str(clones / case["repo"].replace("/", "__")), git="commit", ref=case["commit"])


def row(finding):
    """A finding as it is scored. Any seat's framing of it may match the known defect."""
    raised = [view.text for view in finding.views if view.stance == "raised"]
    texts = [f"{finding.path}: {text}" for text in [f"{finding.claim} {finding.trigger}", *raised]]
    return {"texts": texts, "severity": finding.severity, "probability": finding.probability}


def arm(findings, calls, blocked=False):
    depth = {}
    for call in calls:
        depth[call.round, call.seat] = depth.get((call.round, call.seat), 0) + 1
    rounds = {number for number, _ in depth}
    return {
        "findings": [row(finding) for finding in findings if finding.status == "standing"],
        "blocked": blocked,
        "tokens": sum(call.tokens.input + call.tokens.output for call in calls),
        "sequential": sum(max(n for (r, _), n in depth.items() if r == number) for number in rounds),
    }


async def gate_arms(run_id):
    """The full gate, and from its journal the pooled blind round and what the default route would do."""
    result = await moot.resume(run_id)
    if result.waiting or result.status == "inconclusive":
        raise Halt(result.headline, result.waiting)
    with Store() as store:
        dockets = store.entries(run_id, "docket/", list[Finding])
        subject, evidence = store.spec(run_id).subject, store.recall(run_id, "evidence", Evidence)
    calls = api.transcript(run_id)
    blind = [finding for key, findings in dockets.items() if "-r1/" in key for finding in findings]
    arms = {
        "blind": arm(blind, [call for call in calls if call.round == 1]),
        "gate": arm(result.findings, calls, result.verdict == "BLOCK" or result.status == "waiting"),
    }
    first = result.seats[0].name
    seen = [view for f in blind for view in f.views if view.seat == first or view.family == "tool"]
    debated = route(subject, evidence.consumers, Settings())[0] or any(
        v.severity in ("high", "critical") for v in seen
    )
    light = [finding for finding in blind if first in finding.sources or finding.views[0].family == "tool"]
    light = [
        replace(finding, severity="medium") if finding.severity in ("high", "critical") else finding
        for finding in light
    ]
    arms["routed"] = (
        arms["gate"] if debated else arm(light, [c for c in calls if c.round == 1 and c.seat == first])
    )
    return arms


async def single_arm(run_id, model):
    with Store() as store:
        subject = replace(store.spec(run_id).subject, rules="")
    prompt = prompts.render("subject", subject=subject, elsewhere=[])
    reply, calls = await ask_once(f"{run_id}-single", model, PLAIN, prompt, Review)
    findings = [
        Finding(
            path=c.path or "",
            claim=c.claim,
            trigger=c.trigger,
            severity=c.severity,
            probability=c.probability,
        )
        for c in reply.findings
    ]
    return {"single": arm(findings, calls)}


async def match(case, arms, model):
    """Mark the findings that are the known defect. The judge sees no arm, severity or probability."""
    findings = [finding for scored in arms.values() for finding in scored["findings"]]
    texts = sorted({text for finding in findings for text in finding["texts"]})
    random.Random(case["id"]).shuffle(texts)
    matched = set()
    if texts and case["defect"]:
        comments = "\n".join(f"{number}. {json.dumps(text)}" for number, text in enumerate(texts, 1))
        prompt = f"Known defect, in {case['path']}: {case['defect']}\n\n{prompts.fence(comments, 'comments')}"
        reply, _ = await ask_once(f"match-{digest(prompt)[:8]}", model, MATCH, prompt, Matches)
        matched = {text for number, text in enumerate(texts, 1) if number in reply.numbers}
    for finding in findings:
        finding["known"] = not matched.isdisjoint(finding["texts"])
