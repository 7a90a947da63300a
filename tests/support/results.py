"""Made-up results of every protocol and status, for testing what shows them."""

import msgspec
from msgspec.structs import replace

from moot.core.finding import Consumer, Finding, Spot, View
from moot.core.reply import Concern
from moot.core.result import (
    AskResult,
    Coverage,
    DebateResult,
    Decision,
    ReviewResult,
    SeatReport,
    Usage,
    Vote,
)
from moot.core.seat import Waiting
from moot.core.subject import Skipped

CLAUDE, GPT, GEMINI, GROK = "anthropic:claude", "openai:gpt", "google:gemini", "xai:grok"
YES, NO = "APPROVE", "CHANGES REQUESTED"
USAGE = Usage(
    calls=7, input_tokens=48210, cached_tokens=30100, output_tokens=3904, cost_usd=0.142, seconds=41.3
)

REFUND = Spot(
    path="billing/refund.py",
    line=42,
    end_line=42,
    excerpt_line=40,
    excerpt="def refund(order, amount):\n    paid = order.payments[0].amount\n    if amount > paid:\n"
    '        raise ValueError("refund exceeds payment")\n    return gateway.refund(order.id, amount)',
)
RETRY = Spot(
    path="billing/worker.py",
    line=18,
    end_line=18,
    excerpt_line=17,
    excerpt="for attempt in range(3):\n    refund(job.order, job.amount)\n    sleep(2**attempt)",
)


def view(seat, stance, text, round=1, probability=0.8, **more):
    family = seat.split(":")[0]
    return View(
        seat=seat, family=family, round=round, stance=stance, text=text, probability=probability, **more
    )


def seat(name, *votes, status="answered", **more):
    """Each vote is a Vote's fields, a round each."""
    cast = tuple(Vote(round=number, **vote) for number, vote in enumerate(votes, 1))
    usage = Usage(calls=len(cast), input_tokens=16070, output_tokens=1301, cost_usd=0.047, seconds=19.0)
    return SeatReport(
        name=name, model=name, family=name.split(":")[0], status=status, votes=cast, usage=usage, **more
    )


def finding(id="F1", claim="Something is wrong.", severity="high", probability=0.8, spot=None, **more):
    where = {"path": spot.path, "line": spot.line, "located": True, "spot": spot} if spot else {}
    return Finding(id=id, claim=claim, severity=severity, probability=probability, **(where | more))


DOUBLE = "The limit ignores earlier refunds, so an order can be refunded in full any number of times."
FINDINGS = (
    finding(
        "F1",
        DOUBLE,
        "high",
        0.86,
        REFUND,
        quote="if amount > paid:",
        trigger="Call refund(order, 100) twice on an order of 100: both calls pass the check.",
        sources=(CLAUDE,),
        views=(
            view(CLAUDE, "raised", DOUBLE, severity="high", probability=0.9),
            view(
                GPT,
                "upheld",
                "The worker retries with no key, so this can happen unaided.",
                2,
                evidence=RETRY,
            ),
            view(GEMINI, "unproven", "The gateway may refuse a second refund.", 2, 0.4),
        ),
    ),
    finding(
        "F2",
        "payments[0] raises IndexError for an order paid wholly by voucher.",
        "medium",
        0.6,
        path="billing/refund.py",
        line=7,
        quote="order.payments[0].total",
        sources=(GPT,),
        views=(view(GPT, "raised", "An order may have no payments."),),
    ),
    finding("F3", "No test covers a partial refund.", "low", 0.7, sources=(GPT, CLAUDE)),
    finding(
        "F4",
        "gateway is never imported.",
        "high",
        0.1,
        REFUND,
        status="refuted",
        sources=(GEMINI,),
        views=(
            view(GEMINI, "raised", "gateway is never imported."),
            view(CLAUDE, "refuted", "It is imported above the hunk.", 2, 0.02),
        ),
    ),
    finding(
        "F5", "The message omits the amount.", "low", 0.9, REFUND, status="dismissed", dismissal="By design."
    ),
)


def review(**changes):
    result = ReviewResult(
        id="7c1e9a42",
        status="complete",
        verdict=NO,
        exit_code=1,
        headline="An order can be refunded more than once, and a nightly job still calls the old name.",
        title="staged changes",
        created="2027-01-02T09:30:00Z",
        route="full",
        route_reason="it touches payments",
        rounds=2,
        findings=FINDINGS,
        seats=(
            seat(
                CLAUDE,
                {"verdict": NO, "position": "The refund limit is checked against the wrong amount."},
                {"verdict": NO, "position": "F1 stands.", "dissent": "Nothing here shows a gateway check."},
                unique_catches=("F1",),
            ),
            seat(
                GPT,
                {"verdict": YES, "position": "A tidy rename, with one edge case."},
                {"verdict": NO, "position": "F1 is real.", "changed_because": "worker.py retries blindly."},
            ),
            seat(
                GEMINI,
                {"verdict": YES, "position": "The change is small and keeps the old behaviour."},
                {
                    "verdict": YES,
                    "position": "Gateways cap refunds at the sum captured, so F1 cannot lose money.",
                },
            ),
        ),
        dissent=(GEMINI,),
        turned_by="dissent",
        concerns=(
            Concern(name="The code assumes one payment and one refund an order.", findings=("F1", "F2")),
        ),
        blast_radius_seat=GPT,
        consumers=(
            Consumer(
                name="issue_refund",
                kind="function",
                change="renamed",
                path="api/orders.py",
                line=88,
                status="fine",
            ),
            Consumer(
                name="issue_refund",
                kind="function",
                change="renamed",
                path="jobs/nightly.py",
                line=12,
                text="from billing.refund import issue_refund",
                status="broken",
                reason="It imports the old name.",
                horizon="until the next nightly run",
            ),
            Consumer(
                name="REFUND_LIMIT",
                kind="config key",
                change="removed",
                path="prod.yaml",
                line=3,
                checkout="../deploy",
            ),
        ),
        coverage=Coverage(
            read=("billing/refund.py",), skipped=(Skipped(path="uv.lock", reason="a lock file"),)
        ),
        usage=USAGE,
    )
    return replace(result, **changes)


def ask(**changes):
    result = AskResult(
        id="b52d07f3",
        status="complete",
        verdict="PASS",
        headline="Choose RabbitMQ: 200 events a second need routing, not a replayable log.",
        title="architecture.md",
        created="2027-01-02T10:00:00Z",
        question="Kafka or RabbitMQ for our event pipeline?",
        confidence=0.71,
        arithmetic=("vote share: 2.0 of 2.8 = 0.71", "0.7 x 0.71 + 0.3 x 0.70 = 0.71"),
        judge=GROK,
        votes={"RabbitMQ": 2, "Kafka": 1},
        choice="RabbitMQ",
        conditions=("Consumers need to replay more than a day of events.",),
        strengths=("The team already runs RabbitMQ.",),
        issues=("The document gives no retention requirement.",),
        fixes=("State how long events must be kept.",),
        dissent="The devil's advocate expects audit to demand replay within a year.",
        sources=("https://example.com/queues",),
        findings=(finding("F1", "No dead-letter policy is given.", "medium", 0.7, sources=(CLAUDE,)),),
        seats=(
            seat(
                CLAUDE,
                *[{"verdict": "PASS", "choice": "RabbitMQ", "position": "The load is small."}] * 2,
                role="analyst",
                unique_catches=("F1",),
            ),
            seat(
                GPT,
                *[{"verdict": "PASS", "choice": "Kafka", "position": "Audit will want replay."}] * 2,
                role="devil's advocate",
            ),
            seat(
                GEMINI,
                {"verdict": "PASS", "choice": "Kafka", "position": "Ordering is simpler."},
                {
                    "verdict": "PASS",
                    "choice": "RabbitMQ",
                    "position": "I agree with the rest.",
                    "conformity": True,
                },
                role="pragmatist",
            ),
            seat(GROK, role="judge"),
        ),
        usage=USAGE,
    )
    return replace(result, **changes)


def debate(**changes):
    def side(name, role, thesis):
        papers = (
            f"{thesis}\n\nI admit that the cost is unmeasured.",
            "They assume the team stays small.",
            "I concede that.",
        )
        return seat(name, *({"position": paper} for paper in papers), role=role)

    pro, con, alt = (
        "One commit can change every caller.",
        "CI time grows with every team.",
        "Merge only the shared libraries.",
    )
    result = DebateResult(
        id="e90a6c15",
        status="complete",
        headline="Three sides argued for three rounds. The decision is yours.",
        title="We should move to a monorepo",
        created="2027-01-02T11:00:00Z",
        proposition="We should move to a monorepo",
        providers_engaged=("anthropic", "openai", "google"),
        rounds_completed=3,
        strongest_pro_argument=pro,
        strongest_con_argument=con,
        strongest_alt_argument=alt,
        unresolved_points=("Who owns the build?",),
        load_bearing_assumptions=("Most changes cross services.",),
        synthesis_md="# Synthesis",
        transcript_md="# Transcript",
        saved_to="docs/debates/2027-01-02-monorepo",
        seats=(side(CLAUDE, "pro", pro), side(GPT, "con", con), side(GEMINI, "alternative", alt)),
        usage=USAGE,
    )
    return replace(result, **changes)


def inconclusive(result):
    lost = (
        replace(s, status="lost", problem="timed out after 300 s", votes=s.votes[:1])
        for s in result.seats[1:]
    )
    return replace(
        result,
        status="inconclusive",
        verdict=None,
        exit_code=3,
        headline="Only one lab answered.",
        seats=(result.seats[0], *lost),
        notes=("The deadline was near.",),
        coverage=Coverage(skipped=(Skipped(path="big.sql", reason="too large", unread=True),)),
    )


def waiting(result):
    turn = Waiting(
        seat="file:alice", prompt="/runs/a/prompt.md", turn="/runs/a/turn.md", reply="/runs/a/reply.json"
    )
    return type(result)(
        id=result.id,
        status="waiting",
        exit_code=4,
        title=result.title,
        headline="A file seat has yet to answer.",
        seats=(seat("file:alice", status="waiting"),),
        waiting=(turn,),
    )


def samples():
    """One result of each kind, by name."""
    complete = {"review": review(), "ask": ask(), "debate": debate()}
    return {
        **complete,
        **{
            f"{name}-{f.__name__}": f(result)
            for name, result in complete.items()
            for f in (inconclusive, waiting)
        },
        "review-hook": review(fail_on="high"),
        "review-undecided": review(status="waiting", verdict=None, exit_code=4),
        "review-decided": review(
            verdict=YES, exit_code=0, decision=Decision(verdict=YES, reason="Fixed next.", overrides=NO)
        ),
        "review-empty": ReviewResult(id="", status="complete", headline="Nothing is staged."),
    }


HOSTILE = (
    "arr[i] [/x] <script>alert(1)</script> <img src=x onerror=alert(1)> </details> "
    "![i](i.png) https://example.invalid/x "
    "[l](javascript:alert(1)) @octocat #12 **b** `c` | \x1b[2J\x1b]0;t\x07 \u202egnp.exe \x9b1m ##[error]x"
    "\n::error::forged\r::stop-commands::x\n\n```\n# heading\n<!-- "
)
_FIXED = {"protocol", "status", "severity", "stance", "side", "change", "route", "fail_on", "turned_by"}


def hostile(result, text=HOSTILE, spare=()):
    """The result with `text` added to every string that is not one of a fixed set."""

    def taint(value, key=""):
        match value:
            case dict() if key == "votes" and "round" not in value:
                return {option + text: votes for option, votes in value.items()}
            case dict():
                return {name: taint(item, name) for name, item in value.items()}
            case list() | tuple():
                return [taint(item, key) for item in value]
            case str() if key not in (*_FIXED, *spare):
                return value + text
        return value

    return msgspec.convert(taint(msgspec.to_builtins(result)), type(result))
