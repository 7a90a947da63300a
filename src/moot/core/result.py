"""What a run returns. Each of these is the `--json` object, field for field."""

from typing import Literal

from msgspec import Struct, field

from moot.core.finding import Consumer, Finding, Severity
from moot.core.reply import Concern
from moot.core.seat import Request, Tokens, Waiting
from moot.core.subject import Skipped

Status = Literal["complete", "inconclusive", "waiting"]
Resumable = Literal["file_seats", "quorum", "judge", "deadline", "budget", "interrupted"]
Stop = Literal[Resumable, "unread", "too_large", "one_lab", "no_context", "no_model", "smoke_test"]
EventKind = Literal["started", "round", "asked", "lookup", "retry", "answered", "lost", "waiting", "note"]


class Usage(Struct, frozen=True, kw_only=True):
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0
    estimated: bool = False
    """Some token counts are moot's estimate, because a seat gave none."""
    unpriced: bool = False
    """Some model has no known price, so `cost_usd` leaves it out."""
    seconds: float = 0.0


class Vote(Struct, frozen=True, kw_only=True):
    """A seat's stand in one round."""

    round: int
    part: int = 1
    verdict: str | None = None
    """None in an assigned-sides debate."""
    position: str = ""
    choice: str = ""
    """The option that it picked, for a "which one?" question."""
    changed_because: str = ""
    dissent: str = ""
    """Its answer to those who vote otherwise."""
    conformity: bool = False
    """It switched without citing new evidence or a flaw."""


class SeatReport(Struct, frozen=True, kw_only=True):
    name: str
    model: str
    family: str
    role: str = ""
    status: Literal["answered", "lost", "waiting", "idle"]
    problem: str = ""
    """Why it was lost."""
    votes: tuple[Vote, ...] = ()
    unique_catches: tuple[str, ...] = ()
    """The ids of standing findings that no other seat raised."""
    usage: Usage = Usage()


class Coverage(Struct, frozen=True, kw_only=True):
    read: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    parts: int = 1


class Decision(Struct, frozen=True, kw_only=True):
    """The user's word, which replaces the seats' verdict."""

    verdict: str
    reason: str
    overrides: str | None = None


class Preview(Struct, frozen=True, kw_only=True):
    """What a dry run would have sent."""

    requests: tuple[tuple[str, Request], ...]
    """The first call to each seat, after the seat's name. Later calls depend on the replies."""
    estimate_usd: float
    """For the whole run, at a typical length."""
    budget_usd: float


class Outcome(Struct, frozen=True, kw_only=True, tag_field="protocol"):
    """What every protocol's result holds."""

    id: str
    status: Status
    verdict: str | None = None
    """None while waiting or inconclusive (but a panel may say UNCERTAIN), and if nothing was to review."""
    headline: str = ""
    """One line: the conclusion, or why there is none and how to go on."""
    stopped_by: Stop | None = None
    """Why the run stopped short, for programs. `resume` can get past one that is `Resumable`."""
    title: str = ""
    created: str = ""
    """ISO 8601, in UTC."""
    exit_code: int = 0
    single_lab: bool = False
    """Every output must say so."""
    smoke_test: bool = False
    """Every output must say so."""
    reused: bool = False
    """This is a stored verdict: no call was made this time."""
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Ranked, the standing ones first."""
    seats: tuple[SeatReport, ...] = ()
    coverage: Coverage = Coverage()
    usage: Usage = Usage()
    waiting: tuple[Waiting, ...] = ()
    preview: Preview | None = None


class ReviewResult(Outcome, frozen=True, kw_only=True, tag="review"):
    route: Literal["full", "light", "recheck", "none"] = "none"
    route_reason: str = ""
    rounds: int = 0
    fail_on: Severity | None = None
    dissent: tuple[str, ...] = ()
    """The seats whose last vote differs from the verdict."""
    concerns: tuple[Concern, ...] = ()
    blast_radius_seat: str | None = None
    consumers: tuple[Consumer, ...] = ()
    turned_by: Literal["dissent", "forced round"] | None = None
    """What made the verdict differ from the blind round's majority."""
    decision: Decision | None = None


class AskResult(Outcome, frozen=True, kw_only=True, tag="ask"):
    question: str = ""
    confidence: float = 0.0
    """0 to 1. A score, not a probability."""
    arithmetic: tuple[str, ...] = ()
    judge: str | None = None
    """The seat that ruled."""
    votes: dict[str, int] = field(default_factory=dict)
    """Final votes per verdict, or per option."""
    choice: str | None = None
    conditions: tuple[str, ...] = ()
    """What would change the choice."""
    strengths: tuple[str, ...] = ()
    issues: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    dissent: str = ""
    sources: tuple[str, ...] = ()


class DebateResult(Outcome, frozen=True, kw_only=True, tag="debate"):
    """A seat's role is its side, and its `votes` hold its papers, a round each."""

    proposition: str = ""
    providers_engaged: tuple[str, ...] = ()
    rounds_completed: int = 0
    strongest_pro_argument: str = ""
    strongest_con_argument: str = ""
    strongest_alt_argument: str = ""
    unresolved_points: tuple[str, ...] = ()
    load_bearing_assumptions: tuple[str, ...] = ()
    synthesis_md: str = ""
    transcript_md: str = ""
    saved_to: str | None = None


Result = ReviewResult | AskResult | DebateResult
RESULTS: dict[str, type[Result]] = {"review": ReviewResult, "ask": AskResult, "debate": DebateResult}


class Call(Struct, frozen=True, kw_only=True):
    """One call to a seat, as the transcript shows it."""

    key: str
    seat: str
    model: str
    """The id that answered."""
    round: int
    prompt_digest: str
    """Covers the whole conversation that was sent."""
    prompt: str
    """The newest message. The subject, which opens every conversation, is stored once with the run."""
    reply: str = ""
    cut: bool = False
    sources: tuple[str, ...] = ()
    error: str = ""
    tokens: Tokens = Tokens()
    estimated: bool = False
    cost_usd: float | None = None
    seconds: float = 0.0


class Event(Struct, frozen=True, kw_only=True):
    """Progress. It never holds a seat's opinion while a round is open."""

    kind: EventKind
    run: str
    text: str
    """A phrase for people, such as `round 1: blind` or `answered in 12 s`."""
    seat: str = ""
    round: int = 0


class ModelStats(Struct, frozen=True, kw_only=True):
    model: str
    runs: int = 0
    cost_usd: float = 0.0
    raised: int = 0
    unique_catches: int = 0
    """Findings that stood, and that no other seat raised."""
    upheld: int = 0
    """Findings that stood, and that another seat also raised or upheld."""
    refuted: int = 0
    dismissed: int = 0


class Stats(Struct, frozen=True, kw_only=True):
    runs: int
    inconclusive: int
    routes: dict[str, int]
    tokens: int
    cost_usd: float
    unpriced_runs: int
    turned_by_dissent: int
    turned_by_forced_round: int
    models: tuple[ModelStats, ...]
