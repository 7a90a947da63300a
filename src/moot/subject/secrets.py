"""Finding and masking secrets, offline: no key is ever tried against its provider."""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from moot.core.base import digest
from moot.core.finding import Finding, Spot, tool_finding
from moot.subject.text import as_bytes

if TYPE_CHECKING:
    import kingfisher_sdk

MASK = "[secret masked]"

_KEY_MATERIAL = re.compile(
    rb"(?<!\\)(?:[A-Za-z0-9+/]{20,}=*|[A-Za-z0-9+/]+=*(?=(?:\W|\\[rn]){1,40}-----END))"
)
_KEY_LINE = re.compile(rb"[A-Za-z0-9+/]{40}")
_PRIVATE_HALF = re.compile(r"secret|passphrase|token$")
_PLACEHOLDER = re.compile(
    rb"example|sample|dummy|fake|mock|placeholder|change.?me|your[_-]|xxxx|0{8}|123456|abcdefg", re.IGNORECASE
)
_WORDS = re.compile(rb"(?:[A-Z]?+[a-z]{2,}+|[A-Z]{2,}+|\d++|[\W_])*+")
_GUESSED = ("credential", "generic-credential-uri", "jwt", "curl-auth-header", "curl-auth-user")
_SPECIMENS = re.compile(
    r"(?<!la)(?<!at)(?<!con)test|spec\b|fixture|example|mock|cassette|\.snap$|\bdocs?/", re.IGNORECASE
)
_building = threading.Lock()


class _Secret(NamedTuple):
    start: int
    end: int
    kind: str
    """The rule's name. Empty for what is masked to be safe, but is not worth an alarm."""


def warm() -> None:
    """Load the rules, which is slow but leaves the GIL free: call it early, in a thread."""
    _scanner()


def mask(text: str) -> str:
    """The text with each secret replaced. Every line keeps its number."""
    data = as_bytes(text)
    return _masked(data, _find(data))


def screen(path: str, old: str, new: str, numbers: Sequence[int] = ()) -> tuple[str, str, list[Finding]]:
    """Both versions of a file, masked alike, and a finding for each new line that holds a secret.

    `numbers` are those of the new version's lines, if it is only an excerpt.
    """
    data = as_bytes(f"{new}\n{old}")
    secrets = _find(data)
    if not secrets:
        return old, new, []
    count = new.count("\n") + 1
    raw, shown = new.split("\n"), _masked(data, secrets).split("\n")
    masked_old, shown = "\n".join(shown[count:]), shown[:count]
    known = set(old.split("\n"))
    kinds: dict[int, str] = {}
    at = position = 0
    for start, end, kind in secrets:
        at, position = at + data.count(b"\n", position, start), start
        if kind and not known.issuperset(raw[at : at + data.count(b"\n", start, end) + 1]):
            kinds[at] = min(kinds.get(at, kind), kind, key=_GUESSED.__contains__)
    findings = [
        _finding(path, kind, raw[at], shown[at], numbers[at] if numbers else at + 1)
        for at, kind in kinds.items()
    ]
    return masked_old, "\n".join(shown), findings


def _finding(path: str, kind: str, raw: str, shown: str, line: int) -> Finding:
    """A guess in a test or an example is reported, but stays under the bar that stops a commit."""
    probability = 0.9 if kind not in _GUESSED else 0.3 if _SPECIMENS.search(path) else 0.6
    mark = digest(as_bytes(raw.strip()))[:4]  # Enough to tell a dismissed secret from the next, and no more.
    claim = (
        f"This line holds what looks like a secret ({kind}, #{mark}). Remove it, and revoke it if it is real."
    )
    start = max(shown.find(MASK) - 120, 0)
    quote = shown[start : start + 240]
    spot = Spot(path=mask(path), line=line, end_line=line, excerpt=quote, excerpt_line=line)
    return tool_finding("secrets", claim, "high", probability, quote.strip(), spot)


def _scanner() -> "kingfisher_sdk.Scanner":
    with _building:
        return _build()


@cache
def _build() -> "kingfisher_sdk.Scanner":
    from kingfisher_sdk import Rules, Scanner

    # Given no DetectionPolicy, it heeds no ignore comment in the text.
    return Scanner(Rules([Path(__file__).with_suffix(".yml")]))


def _find(data: bytes) -> list[_Secret]:
    if not data:
        return []
    found = _scanner().scan(data.replace(b"\0", b" "))  # NULs would have it read the text as UTF-16.
    return sorted(secret for match in found for secret in _judge(match, data))


def _judge(match: "kingfisher_sdk.Finding", data: bytes) -> Iterator[_Secret]:
    start, end = match.location["start_offset"], match.location["end_offset"]
    kind, value = re.sub(r"^.*/|^\w+\.|\.\d+$", "", match.rule_id), data[start:end]
    if b"-----BEGIN" in value.upper() and not _KEY_LINE.search(value):
        return  # Code that handles keys.
    if not match.visible:  # One half of a pair, which may be a mere host or user name.
        if _PRIVATE_HALF.search(kind):
            yield _Secret(start, end, "")
    elif kind in _GUESSED and (len(value) < 10 or _WORDS.fullmatch(value)):
        if kind != "credential":  # That one is a name in code, which the reviewers need to see.
            yield _Secret(start, end, "")
    else:
        yield _Secret(start, end, "" if b"\n" not in value and _PLACEHOLDER.search(value) else kind)


def _masked(data: bytes, secrets: list[_Secret]) -> str:
    pieces, values, at = [], set(), 0
    for start, end, _ in sorted(span for secret in secrets for span in _spans(data, secret)):
        if start >= at:
            pieces += [data[at:start], MASK.encode()]
            values.add(data[start:end])
        at = max(at, end)
    masked = b"".join([*pieces, data[at:]])
    for value in sorted((value for value in values if len(value) >= 16), key=len, reverse=True):
        masked = masked.replace(value, MASK.encode())  # It may recur where no rule would know it.
    return masked.decode(errors="replace")


def _spans(data: bytes, secret: _Secret) -> Iterator[_Secret]:
    """Of a private key only the material, so that code cannot hide between BEGIN and END."""
    is_key = data.startswith(b"-----", secret.start)
    for run in (_KEY_MATERIAL if is_key else re.compile(rb".+")).finditer(data, secret.start, secret.end):
        yield secret._replace(start=run.start(), end=run.end())
