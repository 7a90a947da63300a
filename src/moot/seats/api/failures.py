"""Every way in which a call can fail, as a one-line SeatError."""

import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

import httpx2

from moot.seats.base import SeatError
from moot.seats.catalog import Endpoint, host

BUSY = (
    r"overload|rate.?limit|too many|capacity|unavailable|timed? ?out|try again|temporar|internal|server.error"
)
BROKE = r"insufficient.(quota|credit|balance|funds)|credit balance"
BAD_KEY = r"api.key.(not.valid|invalid)|(invalid|incorrect).(x.)?api.key"
NO_MODEL = r"not a valid model|model.not.found|model.{0,80}(does not exist|decommissioned|been deprecated)"
TOO_LONG = r"context.length|reduce the length of the messages|prompt is too long"
UNWANTED = r"support|unknown|unrecogni|invalid|not (allowed|permitted|implemented)"
LONGEST_MESSAGE = 300

Cause = Literal["key", "quota", "window", "connection"]


@dataclass(eq=False)
class Fault(Exception):
    """What went wrong, before it is judged."""

    body: Any
    """The server's error, in whichever envelope, or else a message."""
    status: int | None = None
    cause: Cause | None = None
    """If more is known than the body and the status show."""
    final: bool = False
    """Trying again cannot help, though no status says so."""
    billed: bool = False
    retry_after: float | None = None

    @property
    def complaint(self) -> str:
        """The server's own words."""
        body = self.body
        while isinstance(body, dict) and (
            inner := body.get("error") or body.get("message") or body.get("detail")
        ):
            if isinstance(metadata := body.get("metadata"), dict) and metadata.get("raw"):
                return f"{inner}: {metadata['raw']}"  # OpenRouter keeps the upstream's words here.
            body = inner
        return str(body)

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, str(self.body).lower()))

    @property
    def is_rejection(self) -> bool:
        """Whether the server may have refused a parameter. Some do that with status 200 or 500."""
        if self.billed or self.cause or self.mentions(f"{TOO_LONG}|{BAD_KEY}"):
            return False
        if self.status in (200, 500, 501):
            return bool(re.search(UNWANTED, self.complaint.lower()))
        return self.status in (400, 404, 415, 422)


def refused(why: object) -> Fault:
    return Fault(f"the model refused, or a content filter stopped it: {why}", final=True, billed=True)


def broke_off(why: object) -> Fault:
    return Fault(f"the answer broke off: {why or 'no finish reason'}", billed=True)


def fault_in(response: httpx2.Response) -> Fault | None:
    """The error in a whole response, which may have come with status 200."""
    status = response.status_code
    try:
        body = response.json()
    except ValueError:
        if response.is_success:
            return Fault(f"the reply is not JSON, so check the base URL: {response.text}")
        body = response.text or response.reason_phrase
    if response.is_success:
        if not isinstance(body, dict) or not (error := body.get("error")):
            return None
        code = str(error.get("code") if isinstance(error, dict) else "")
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 200
    return Fault(body, status, retry_after=_wait(response.headers))


def _wait(headers: httpx2.Headers) -> float | None:
    """The seconds that a server asks for, in any of three ways."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+\.?\d*", headers.get(name, "")):
            return float(headers[name]) / per_second
    date = parsedate_tz(headers.get("retry-after"))
    return max(mktime_tz(date) - time.time(), 0) if date else None


def explain(fault: Fault, to: Endpoint) -> SeatError:
    said, status = fault.complaint, fault.status
    fix, transient = "", False
    if fault.cause == "quota" or status == 402 or fault.mentions(BROKE):
        fix = "The account is out of credit or quota: add some, or choose another seat."
    elif fault.cause == "key" or status == 401 or fault.mentions(BAD_KEY):
        fix = f"Check {to.key_variable or 'your credentials'}."
    elif status in (404, 410) or fault.mentions(NO_MODEL):
        fix = "The model may be retired or misspelt: choose another with --seat."
        if to.provider == "ollama":
            fix = f"Run `ollama pull {to.name}`."
        elif to.url and to.url_variable:
            fix += f" Or check {to.url_variable}."
    elif fault.cause == "window" or fault.mentions(TOO_LONG):
        fix = "Review less at once, or choose a model with a larger window."
    elif status == 200:
        transient = fault.mentions(BUSY)
    elif status is not None:
        transient = status in (408, 409, 425, 429, 499) or (status >= 500 and status != 501)
    elif fault.cause == "connection":
        what = "lost the connection to" if fault.billed else "could not reach"
        said, transient = f"{what} {host(to.url) or to.provider}: {said}", True
        if to.url and to.url_variable and not fault.billed:
            fix = f"Check that the server is up, and {to.url_variable}."
    else:
        transient = not fault.final
    if status not in (None, 200):
        said = f"HTTP {status}: {said}"
    message = f"{_one_line(said, to)} {fix}".strip()
    return SeatError(message, transient=transient, retry_after=fault.retry_after, billed=fault.billed)


def _one_line(text: str, to: Endpoint) -> str:
    """Fit to show and to store. Servers echo keys, whole or starred, and a URL can hold a password."""
    if len(to.key) >= 6:  # Anything shorter is a placeholder, and may be part of any word.
        text = text.replace(to.key, "[key]")
    text = re.sub(r"[\w-]+\*{3,}[\w-]*|(?<=://)[^/\s@]+(?=@)", "[key]", text[: 10 * LONGEST_MESSAGE])
    text = " ".join(text.split())
    return f"{text[:LONGEST_MESSAGE]}…" if len(text) > LONGEST_MESSAGE else f"{text.rstrip('.')}."
