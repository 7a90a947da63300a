import pytest
from click.testing import CliRunner

from moot import api
from moot.cli.github import MARKER, command
from moot.core.base import MootError
from tests.support.github import BOT, PR, GitHub
from tests.support.results import FINDINGS, review

RUNS = {"bad": review(), "good": review(verdict="APPROVE"), "huge": review(findings=FINDINGS * 200)}


@pytest.fixture
def github(monkeypatch):
    with GitHub() as server:
        for name, value in (server.env() | {"GITHUB_TOKEN": server.token}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(api, "load", RUNS.__getitem__)
        yield server


def comment(*args):
    return CliRunner().invoke(command, ["--pr", str(PR), *args], catch_exceptions=False)


@pytest.mark.parametrize(
    ("login", "options"), [(BOT, []), ("someone", []), ("app[bot]", ["--bot", "app[bot]"])]
)
def test_one_comment_is_kept_up_to_date(github, login, options):
    github.login = login
    comment("bad", *options)
    comment("good", "--commit", "abc123", *options)
    [kept] = github.comments
    assert kept["body"].startswith(f"{MARKER}## moot: APPROVE")
    assert "abc123" in kept["body"]


def test_only_its_own_comment_is_edited_however_far_down(github):
    decoys = [("someone", MARKER), ("other[bot]", MARKER), (None, MARKER), (BOT, f"Quoting {MARKER}")] * 60
    for login, body in [*decoys, (BOT, MARKER)]:
        github.add(login, body)
    comment("bad")
    assert [kept["body"] for kept in github.comments[:-1]] == [body for _, body in decoys]
    assert "CHANGES REQUESTED" in github.comments[-1]["body"]


def test_a_long_report_is_shortened_to_fit(github):
    comment("huge", "--commit", "a" * 40)
    assert "Shortened to fit" in github.comments[0]["body"]


def test_an_approval_does_not_outlive_a_failed_review(github):
    comment("good")
    comment()
    [kept] = github.comments
    assert "NO RESULT" in kept["body"]


def test_a_read_only_token_is_no_failure(github):
    github.read_only = True
    done = comment("bad")
    assert (done.exit_code, github.comments) == (0, [])
    assert "No comment was posted" in done.stderr


@pytest.mark.parametrize("status", [403, 429])
def test_a_rate_limit_is_not_taken_for_a_read_only_token(github, status):
    github.limited = status
    with pytest.raises(MootError, match="rate limit"):
        comment("bad")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("GITHUB_TOKEN", "", "Set GITHUB_TOKEN"),
        ("GITHUB_TOKEN", "wrong", "401 Unauthorized"),
        ("GITHUB_REPOSITORY", "example/other", "404 Not Found"),
        ("GITHUB_API_URL", "nonsense", "Check GITHUB_API_URL"),
    ],
)
def test_a_failure_names_the_fix(github, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(MootError, match=message):
        comment("bad")
