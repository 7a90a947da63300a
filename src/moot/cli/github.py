"""`moot comment`: keep one summary comment on a pull request up to date."""

import json
import os
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import click
import msgspec
from msgspec import Struct

from moot import api
from moot.core.base import MootError
from moot.core.markup import code
from moot.report import markdown
from moot.report.escape import plain

MARKER = "<!-- moot summary -->\n"
LIMIT = 65_536
PAGE = 100
NO_RESULT = "## moot: NO RESULT\n\nThere is no verdict, so nothing is approved. The job's log says why.\n"


class User(Struct, frozen=True):
    login: str


class Comment(Struct, frozen=True):
    id: int
    body: str = ""
    user: User | None = None
    """None if the account was deleted."""


class Forbidden(MootError):
    """The token may not do this."""


@click.command("comment")
@click.argument("run_id", metavar="[ID]", default="")
@click.option("--repo", envvar="GITHUB_REPOSITORY", required=True, show_envvar=True, metavar="OWNER/NAME")
@click.option("--pr", type=click.IntRange(min=1), required=True, metavar="NUMBER", help="The pull request.")
@click.option("--commit", default="", metavar="SHA", help="Say which commit was reviewed.")
@click.option("--bot", default="github-actions[bot]", show_default=True, help="The login of an app's token.")
def command(run_id: str, repo: str, pr: int, commit: str, bot: str) -> None:
    """Post a run's report on a GitHub pull request, or update the one that is there.

    Needs GITHUB_TOKEN. With no ID, the comment says that there is no result, so that an
    earlier approval does not outlive a review that failed.
    """
    if not os.environ.get("GITHUB_TOKEN"):
        raise MootError("Set GITHUB_TOKEN to a token that may write to pull requests.")
    footer = f"\n<sub>Commit {code(commit)}</sub>\n" if commit else ""
    room = LIMIT - len((MARKER + footer).encode())
    body = MARKER + (markdown.render(api.load(run_id), limit=room) if run_id else NO_RESULT) + footer
    issues = f"/repos/{repo}/issues"
    try:
        if own := _own_comment(f"{issues}/{pr}/comments", _login(bot)):
            _call("PATCH", f"{issues}/comments/{own.id}", Comment, body)
        else:
            _call("POST", f"{issues}/{pr}/comments", Comment, body)
    except Forbidden as error:
        advice = "A fork's token is read-only; otherwise, grant `pull-requests: write`."
        click.echo(f"No comment was posted. {error}\n{advice}", err=True)
    else:
        click.echo(f"{'Updated' if own else 'Posted'} the comment on {plain(repo)}#{pr}.", err=True)


def _login(bot: str) -> str:
    try:
        user: User = _call("GET", "/user", User)
    except Forbidden:  # An app's token, which a workflow's is, may not ask who it is.
        return bot
    return user.login


def _own_comment(path: str, login: str) -> Comment | None:
    """Anyone can paste the marker, so the author must match too."""
    for page in count(1):
        comments: list[Comment] = _call("GET", f"{path}?per_page={PAGE}&page={page}", list[Comment])
        for comment in comments:
            if comment.user == User(login) and comment.body.startswith(MARKER.strip()):
                return comment
        if len(comments) < PAGE:
            break
    return None


def _call(method: str, path: str, kind: Any, body: str | None = None) -> Any:
    root = os.environ.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
    data = None if body is None else json.dumps({"body": body}).encode()
    headers = {
        "Accept": "application/vnd.github+json",
        "Content-Type": "application/json",
        "User-Agent": "moot",
    }
    try:
        request = Request(root + path, data, headers, method=method)
        request.add_unredirected_header(
            "Authorization", f"Bearer {''.join(os.environ['GITHUB_TOKEN'].split())}"
        )
        with urlopen(request, timeout=30) as response:
            return msgspec.json.decode(response.read(), type=kind)
    except HTTPError as error:
        said = plain(f"GitHub answered {error.code} {error.reason} to {method} {path.partition('?')[0]}.")
        with error, suppress(OSError, HTTPException):
            if error.code == 429 or b"rate limit" in error.read():  # It may come as a 403, too.
                raise MootError(f"{said}\nThe token has reached a rate limit. Try again later.") from None
        if error.code == 403:
            raise Forbidden(said) from None
        advice = "Try again." if error.code >= 500 else "Check GITHUB_TOKEN, --repo and --pr."
        raise MootError(f"{said}\n{advice}") from None
    except (OSError, HTTPException, ValueError, msgspec.DecodeError) as error:
        raise MootError(
            plain(f"No usable answer from {root}: {error}") + "\nCheck GITHUB_API_URL, and try again."
        ) from None
