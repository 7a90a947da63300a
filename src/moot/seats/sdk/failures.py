"""Every way in which a call can fail, as a one-line SeatError."""

import re
from typing import Any

import httpx2
from pydantic_ai import exceptions as errors

from moot.seats.base import SeatError
from moot.seats.catalog import Endpoint, host

BUSY = (
    r"overload|rate.?limit|too many|capacity|unavailable|timed? ?out|try again|temporar|internal|server.error"
)
BROKE = r"insufficient.(quota|credit|balance|funds)|credit balance"
BAD_KEY = r"api.key.(not.valid|invalid)|(invalid|incorrect).(x.)?api.key"
NO_MODEL = r"not a valid model|model.not.found|model.{0,80}(does not exist|decommissioned|been deprecated)"
UNWANTED = r"support|unknown|unrecogni|invalid|not (allowed|permitted|implemented)"
LONGEST_MESSAGE = 300


def error_in(response: httpx2.Response, to: Endpoint) -> errors.ModelAPIError | None:
    """The error in a body that came with status 200, if it holds one."""
    try:
        body = response.json()
    except ValueError:
        return errors.ModelAPIError(to.name, f"the reply is not JSON, so check the base URL: {response.text}")
    if not isinstance(body, dict) or not (error := body.get("error")):
        return None
    code = str(error.get("code") if isinstance(error, dict) else "")
    status = int(code) if re.fullmatch(r"[45]\d\d", code) else 200
    return errors.ModelHTTPError(status, to.name, body, headers=response.headers)


def status_of(error: Exception) -> int | None:
    return error.status_code if isinstance(error, errors.ModelHTTPError) else None


def is_rejection(error: Exception) -> bool:
    """Whether the server may have refused a parameter. Some do that with status 200 or 500."""
    if isinstance(error, errors.ModelContextWindowExceededError | errors.ModelAuthenticationError):
        return False
    if status_of(error) in (200, 500, 501):
        return bool(re.search(UNWANTED, complaint(error).lower()))
    return status_of(error) in (400, 404, 415, 422)


def complaint(error: Exception) -> str:
    """The server's own words, out of whichever envelope it put them in."""
    body: Any = getattr(error, "body", None)
    while isinstance(body, dict) and (
        inner := body.get("error") or body.get("message") or body.get("detail")
    ):
        if isinstance(metadata := body.get("metadata"), dict) and metadata.get("raw"):
            return f"{inner}: {metadata['raw']}"  # OpenRouter keeps the upstream's words here.
        body = inner
    return str(body or getattr(error, "message", "") or str(error) or type(error).__name__)


def explain(error: Exception, to: Endpoint, *, billed: bool = False) -> SeatError:
    said, status = complaint(error), status_of(error)
    whole = f"{said} {getattr(error, 'body', '')}".lower()
    fix, transient = "", False
    if isinstance(error, errors.ModelQuotaExceededError) or status == 402 or re.search(BROKE, whole):
        fix = "The account is out of credit or quota: add some, or choose another seat."
    elif isinstance(error, errors.ModelAuthenticationError) or status == 401 or re.search(BAD_KEY, whole):
        fix = f"Check {to.key_variable or 'your credentials'}."
    elif status in (404, 410) or re.search(NO_MODEL, whole):
        fix = "The model may be retired or misspelt: choose another with --seat."
        if to.provider == "ollama":
            fix = f"Run `ollama pull {to.name}`."
        elif to.url and to.url_variable:
            fix += f" Or check {to.url_variable}."
    elif isinstance(error, errors.ModelContextWindowExceededError):
        fix = "Review less at once, or choose a model with a larger window."
    elif status == 200:
        transient = bool(re.search(BUSY, whole))
    elif status is not None:
        transient = status in (408, 409, 425, 429, 499) or (status >= 500 and status != 501)
    elif isinstance(error, errors.ModelConnectionError | httpx2.TransportError):
        what = "lost the connection to" if billed else "could not reach"
        said, transient = f"{what} {host(to.url) or to.provider}: {said}", True
        billed |= getattr(error, "phase", None) == "read"
        if to.url and to.url_variable and not billed:
            fix = f"Check that the server is up, and {to.url_variable}."
    elif not isinstance(
        error, errors.ModelRequestRejectedError | errors.UserError | errors.ContentFilterError
    ):
        transient = billed or isinstance(error, errors.ModelAPIError)
    if status not in (None, 200):
        said = f"HTTP {status}: {said}"
    return SeatError(
        f"{one_line(said, to)} {fix}".strip(),
        transient=transient,
        retry_after=_retry_after(error),
        billed=billed,
    )


def one_line(text: str, to: Endpoint) -> str:
    """Fit to show and to store. Servers echo keys, whole or starred, and a URL can hold a password."""
    if len(to.key) >= 6:  # Anything shorter is a placeholder, and may be part of any word.
        text = text.replace(to.key, "[key]")
    text = re.sub(r"[\w-]+\*{3,}[\w-]*|(?<=://)[^/\s@]+(?=@)", "[key]", text[: 10 * LONGEST_MESSAGE])
    text = " ".join(text.split())
    return f"{text[:LONGEST_MESSAGE]}…" if len(text) > LONGEST_MESSAGE else f"{text.rstrip('.')}."


def _retry_after(error: Exception) -> float | None:
    """From the headers, or from the body, where Google puts it."""
    seconds: float | None = getattr(error, "retry_after", None)
    if seconds is None and (
        delay := re.search(r"retryDelay\W+(\d+\.?\d*)s", str(getattr(error, "body", "")))
    ):
        return float(delay[1])
    return seconds
