"""Every setting: the keys of moot.toml, the command line's options and the API's keywords."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct, field

from moot.core.finding import Severity
from moot.core.seat import Effort, Tier

Route = Literal["auto", "full", "light"]
Depth = Literal["quick", "standard", "deep"]


class Role(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    brief: str
    weight: Annotated[float, Meta(gt=0, le=10)] = 1.0


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    seats: tuple[str, ...] = ()
    judge: str | None = None
    """The panel's judge, or the debate's scribe."""
    tier: Tier = "full"
    local: bool = False
    effort: Effort = "low"
    rounds: Annotated[int, Meta(ge=1, le=12)] | None = None
    lookups: Annotated[int, Meta(ge=0, le=8)] = 2
    """Look-up hops per seat and round."""
    budget: Annotated[float, Meta(ge=0)] = 5.0
    token_budget: Annotated[int, Meta(ge=0)] = 4_000_000
    deadline: Annotated[float, Meta(gt=0)] = 1800.0
    patience: Annotated[float, Meta(gt=0)] = 15.0
    """Seconds to wait for a seat that has sent nothing, once a quorum has answered."""
    timeout: Annotated[float, Meta(gt=0)] = 120.0
    """Seconds for which an API call may go without a sign of life."""

    route: Route = "auto"
    fail_on: Severity | None = None
    accept_majority: str | None = None
    second_opinion: bool = False
    large: Annotated[int, Meta(ge=1)] = 50
    """Changed lines of code, apart from tests, docs and comments, from which a change is debated."""
    risky: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    rules: str | None = None
    checkouts: tuple[str, ...] = ()
    on_inconclusive: Literal["stop", "allow"] = "stop"
    fresh: bool = False
    dry_run: bool = False

    depth: Depth = "standard"
    roles: dict[str, Role] = field(default_factory=dict)

    premortem: bool = False
    as_given: bool = False
    single_lab: bool = False
    output_dir: str | None = None
    save: bool = True


class Limits(TypedDict, total=False):
    """The settings that bound a run without shaping its verdict."""

    budget: float
    token_budget: int
    deadline: float
    patience: float
    timeout: float


class Overrides(Limits, total=False):
    """Settings as keywords, which win over the configuration files."""

    seats: list[str] | tuple[str, ...]
    judge: str
    tier: Tier
    local: bool
    effort: Effort
    rounds: int
    lookups: int
    route: Route
    fail_on: Severity
    accept_majority: str
    second_opinion: bool
    checkouts: list[str] | tuple[str, ...]
    fresh: bool
    dry_run: bool
    depth: Depth
    premortem: bool
    as_given: bool
    single_lab: bool
    output_dir: str
    save: bool
