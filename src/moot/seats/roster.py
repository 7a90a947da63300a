"""From `[ROLE=]MODEL` to seats, and the seats that the environment's keys reach. Light, and offline."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from moot.core.base import MootError
from moot.core.seat import Seat, Tier
from moot.seats.catalog import Lab, catalog, endpoint, host, hosted_at, lab_named, lab_of, split, variable

AGENT_CLIS = ("claude", "codex", "gemini")
AGENT_WINDOW = 200_000
SMALL_WINDOW = 32_768
SHORTEST_WINDOW = 2_048


def parse(specs: Sequence[str]) -> tuple[Seat, ...]:
    return tuple(uniquely_named([_seat(*_role_and_model(spec)) for spec in specs]))


def uniquely_named(seats: Sequence[Seat]) -> list[Seat]:
    """A model that sits again is `MODEL#2`, and so on."""
    times: Counter[str] = Counter()
    named = []
    for seat in seats:
        times[seat.model] += 1
        named.append(replace(seat, name=seat.model + f"#{times[seat.model]}" * (times[seat.model] > 1)))
    return named


def check(seats: Sequence[Seat]) -> None:
    """Refuse a roster that cannot be reached, before anything is read or paid for."""
    for seat in seats:
        if seat.transport == "api":
            _check(seat.model)


def reachable(seat: Seat) -> bool:
    try:
        check([seat])
    except MootError:
        return False
    return True


def available(tier: Tier) -> tuple[Seat, ...]:
    """A default seat for each lab that the environment's keys reach, the best labs first."""
    return parse([model for lab in catalog().labs.values() if (model := _default(lab, tier))])


def trusted_from_repo(spec: str) -> bool:
    """Whether a repository may choose this seat: only if the user's own key or base URL switches it on.

    That leaves out whatever runs on this machine, and providers that act on ambient credentials.
    """
    prefix, _ = split(_role_and_model(spec)[1])
    provider = catalog().providers.get(prefix)
    return prefix in ("", "file") or bool(provider and provider.keys)


def _role_and_model(spec: str) -> tuple[str, str]:
    role, _, model = (part.strip() for part in spec.rpartition("="))
    name = split(model)[1]
    if not name.strip("/") or "#" in name or not spec.isprintable():
        raise MootError(f"{spec!r} is not a seat. Write [ROLE=]MODEL, such as anthropic:claude-sonnet-5-6.")
    return role, model


def _seat(role: str, model: str) -> Seat:
    prefix, name = split(model)
    seat = Seat(name=model, model=model, family=_family(prefix, name.lower()), transport="api", role=role)
    match prefix:
        case "cli" if name.partition("/")[0] not in AGENT_CLIS:
            raise MootError(f"There is no seat {model}. Use cli:claude, cli:codex or cli:gemini.")
        case "cli":
            return replace(seat, transport="cli", window=AGENT_WINDOW)
        case "file":
            return replace(seat, transport="file", window=AGENT_WINDOW)
        case "local":
            return replace(seat, transport="local", window=SMALL_WINDOW, max_tokens=SMALL_WINDOW // 8)
        case "ollama":
            window = _ollama_window()
            return replace(seat, window=window, max_tokens=min(seat.max_tokens, window // 4))
    for size in catalog().sizes:
        if re.match(size.names, name.lower().rpartition("/")[2]):
            seat = replace(seat, window=size.window, max_tokens=size.max_tokens)
            break
    provider = catalog().providers.get(endpoint(model).provider)
    return replace(seat, can_search=bool(provider and provider.search))


def _family(prefix: str, name: str) -> str:
    """The lab that trained the model. Two unknown models count as one lab if they may well be."""
    if prefix == "cli":
        name = name.partition("/")[0]
    vendor, _, bare = name.strip("/").lstrip("~").rpartition("/")
    vendor = vendor.rpartition("/")[2]
    if prefix == "file":
        declared = vendor or bare
        return lab_named(declared) or lab_of(declared) or declared
    own_lab = next(
        (lab for lab, facts in catalog().labs.items() if prefix and facts.provider == prefix), None
    )
    unversioned = re.sub(r"(?<=.)([-_. ]v?\d|\d|:).*", "", bare)
    return lab_of(bare) or lab_named(vendor) or vendor or own_lab or lab_named(unversioned) or unversioned


def _ollama_window() -> int:
    setting = variable("OLLAMA_CONTEXT_LENGTH") or str(SMALL_WINDOW)
    if not setting.isdecimal() or int(setting) < SHORTEST_WINDOW:
        raise MootError(f"Set OLLAMA_CONTEXT_LENGTH to {SHORTEST_WINDOW} or more, such as {SMALL_WINDOW}.")
    return int(setting)


def _check(model: str) -> None:
    to = endpoint(model)
    if not to.provider and not to.url:
        raise MootError(
            f"{model} names no known provider, so it needs OPENAI_BASE_URL, which is not set.\n"
            "Set that, or start the name with anthropic:, openai:, google:, openrouter: or ollama:."
        )
    if to.url and not host(to.url):
        raise MootError(f"{to.url_variable} is not a URL. Write it as https://HOST/PATH.")
    if to.provider == "openrouter" and "/" not in to.name:
        raise MootError(f"{model} lacks its lab. Write openrouter:LAB/NAME.")
    keyless = to.provider in ("", "ollama") or not to.key_variable
    if not to.key and not keyless:
        raise MootError(f"{model} needs a key. Set {to.key_variable}.")
    if not (to.key.isascii() and to.key.isprintable()):
        raise MootError(f"{to.key_variable} holds a character that no key has. Paste the key again.")


def _default(lab: Lab, tier: Tier) -> str | None:
    if not lab.provider:
        return None
    url = variable("OPENAI_BASE_URL")
    gateway = bool(url) and not hosted_at(url, "openai.com")  # Then OPENAI_API_KEY is the gateway's.
    direct = f"{lab.provider}:{lab.direct[tier]}"
    if endpoint(direct).key and not (gateway and lab.provider == "openai"):
        return direct
    if variable("OPENROUTER_API_KEY"):
        return f"openrouter:{lab.routed[tier]}"
    return lab.routed[tier] if gateway and variable("OPENAI_API_KEY") else None
