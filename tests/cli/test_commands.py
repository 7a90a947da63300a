"""The real command, as a script or a person would run it."""

import json
import os
import pty
import subprocess
import time

import pytest

from tests.support.seats import BUG_LINE, SEAT_OPTIONS, SEATS, approve, by_round, claim, command, moot, reject

CONTRACT = {"id", "status", "verdict", "findings", "seats", "coverage", "usage"}


def test_a_stopped_change_from_review_to_decision(staged, serve):
    serve(lambda _: reject(claim(claim="arr[i] and [/x] \x1b]0;title\x07 overflow")))
    done = moot("review", "--full", "--json")
    assert (done.returncode, done.json["verdict"], len({s["family"] for s in done.json["seats"]})) == (
        1,
        "CHANGES REQUESTED",
        3,
    )
    assert done.json.keys() >= CONTRACT | {"blast_radius_seat", "consumers"}
    assert "round 1: blind" in done.stderr

    text = moot("review", "--full", "--exit-zero")
    assert text.returncode == 0
    assert "stats.py:4" in text.stdout and "arr[i] and [/x]" in text.stdout and "\x1b" not in text.stdout

    run = done.json["id"]
    assert run in moot("log").stdout
    shown = moot("show", run).stdout
    assert "You hold the blast-radius duty" in shown and done.json["seats"][0]["model"] in shown
    assert moot("show", run, "--html").stdout.lower().startswith("<!doctype html>")
    assert "overflow" not in moot("show", run, "--markdown", "--mask", "overflow").stdout
    assert moot("decide", run, "approve", "--reason", "Known.", "--json").json["verdict"] == "APPROVE"
    assert "Runs: 1" in moot("stats").stdout


@pytest.mark.parametrize(
    ("args", "fix"),
    [
        (["--staged"], "ANTHROPIC_API_KEY"),
        (["missing.md"], "missing.md"),
        (["--full", "--light"], "either"),
        (["--accept-majority", "stats.py"], "before it"),
        (["--head", "main"], "--branch"),
        (["--commit", "nope"], "nope"),
        (["--no-such-option"], "--help"),
        (["--budget", "-1"], "budget"),
    ],
)
def test_bad_usage_is_a_short_message_and_one_json_object(staged, args, fix):
    done = moot("review", *args, "--json", "--exit-zero")
    assert (done.returncode, done.json["verdict"]) == (2, None)
    assert fix in done.stderr and len(done.stderr.splitlines()) <= 2
    assert done.json.keys() >= CONTRACT


def test_an_error_is_json_under_either_spelling(staged):
    assert json.loads(moot("review", "--format", "json").stdout)["exit_code"] == 2


def test_nothing_to_review_needs_no_key(repo):
    repo.commit({"a.txt": "a\n"})
    assert moot("review", "--staged").stdout.count("Nothing to review") == 1
    assert moot("review", "-", "--json").json["exit_code"] == 0


def test_a_document_that_is_not_text_is_refused_rather_than_passed(staged, tmp_path):
    plan = tmp_path / "plan.docx"
    plan.write_bytes(b"PK\x03\x04" + bytes(range(256)) + bytes(500))
    done = moot("review", plan, "--dry-run", *SEAT_OPTIONS)
    assert done.returncode == 2 and "plan.docx is not text" in done.stderr


def test_a_slow_pipe_is_waited_for(staged, serve):
    provider = serve(by_round({}))
    with subprocess.Popen(
        command("review", *SEAT_OPTIONS), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        time.sleep(2)
        child.communicate(b"Step 1: move the queue.\n")
    assert child.returncode == 0
    assert all("move the queue" in asked.text and BUG_LINE not in asked.text for asked in provider.requests)


def test_a_dry_run_shows_exactly_what_is_then_sent_and_stores_nothing(staged, serve):
    provider = serve(lambda _: approve())
    preview = moot("review", "--full", *SEAT_OPTIONS, "--dry-run", "--json").json["preview"]
    text = moot("review", "--full", *SEAT_OPTIONS, "--dry-run").stdout
    assert (provider.requests, moot("log", "--json").json) == ([], [])
    assert preview["estimate_usd"] > 0 and BUG_LINE in text and all(seat in text for seat in SEATS)
    moot("review", "--full", *SEAT_OPTIONS)
    sent = {asked.model: asked.messages[0][1] for asked in provider.requests}
    assert sent == {seat: request["messages"][0]["text"] for seat, request in preview["requests"]}


def test_the_example_has_true_findings_without_any_model():
    done = moot("review", "--example", "--light", "--json")
    assert [finding["sources"] for finding in done.json["findings"]] == [["consumers"], ["ruff"]]


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_on_a_terminal(staged, serve, env, coloured):
    serve(lambda _: reject(claim("medium")))
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **env}
    with subprocess.Popen(
        command("review"), stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as child:
        screen = b""
        while b"CHANGES REQUESTED" not in screen:
            screen += os.read(ours, 65536)
        assert child.wait() == 1
    os.close(ours)
    os.close(theirs)
    assert b"answered in" in screen
    assert (b"\x1b[3" in screen or b"\x1b[4" in screen) == coloured
