"""End to end: real `git commit` calls through the installed hook."""

import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from moot import api
from moot.engine.store import home
from tests.support.hooks import careful, commit, install, is_stopped, lands, run, sent
from tests.support.provider import Answer
from tests.support.seats import BUG_LINE, BUGGY, CLEAN, SEAT_OPTIONS, A, approve, claim, moot, reject

STEPS = "".join(f"\n\ndef step_{n}(value):\n    return value * {n} + len(str(value))\n" for n in range(400))


def test_a_bad_commit_is_stopped_the_retry_is_free_and_the_fix_is_checked_cheaply(hooked, provider):
    before = hooked.git("rev-parse", "HEAD")
    hooked.stage({"stats.py": BUGGY, "steps.py": STEPS})
    assert "ZeroDivisionError" in is_stopped(commit())
    debate = sent(provider)

    assert "Reused a stored verdict" in is_stopped(commit())
    assert (sent(provider), hooked.git("rev-parse", "HEAD")) == ("", before)

    hooked.stage({"stats.py": CLEAN.replace("sum(values)", "float(sum(values))")})
    lands(commit())
    assert 0 < len(sent(provider)) <= len(debate) / 5
    assert hooked.git("rev-parse", "HEAD^") == before


def test_a_dismissal_follows_its_lines_and_lapses_with_its_code(hooked, serve):
    serve(lambda _: reject(claim()))
    hooked.stage({"stats.py": BUGGY})
    offered = re.search(r"moot (decide \w+ --dismiss F1 --reason) TEXT", is_stopped(commit()))
    assert moot(*offered[1].split(), "It is a sample.").returncode == 0

    moved = '"""Statistics."""\n\n\n' + BUGGY
    hooked.stage({"stats.py": moved})
    lands(commit())
    hooked.stage({"stats.py": moved.replace(BUG_LINE, f"{BUG_LINE} * 2")})
    is_stopped(commit())


@pytest.mark.parametrize("how", [["-a"], ["stats.py"], ["-a", "--amend"]])
def test_what_the_command_itself_stages_is_reviewed(hooked, how):
    hooked.write({"stats.py": BUGGY})
    is_stopped(commit(*how))
    assert hooked.git("status", "--porcelain") == "M stats.py"
    assert hooked.git("diff", "--cached") == ""


def test_committing_a_path_leaves_out_the_rest_of_the_index(hooked, provider):
    hooked.stage({"stats.py": BUGGY, "other.py": "OTHER = 1\n"})
    lands(commit("other.py"))
    assert BUG_LINE not in sent(provider)


def test_an_unstaged_fix_does_not_excuse_a_staged_bug(hooked):
    hooked.stage({"stats.py": BUGGY})
    hooked.write({"stats.py": CLEAN})
    is_stopped(commit())


def test_a_first_commit(repo, provider):
    install()
    repo.stage({"stats.py": BUGGY})
    is_stopped(commit())
    repo.stage({"stats.py": CLEAN})
    lands(commit())


def test_with_nothing_to_do_it_is_silent_and_imports_nothing_heavy(hooked, provider):
    assert "moot" not in lands(commit("--amend"))
    hooked.stage({"other.py": "OTHER = 1\n"})
    lands(commit())
    hooked.git("reset", "--soft", "HEAD^")
    done = moot("hook", "run", *SEAT_OPTIONS, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Reused" in done.stdout
    assert not re.search(r"\| +(asyncio|pydantic|rich|jinja2|pathspec)$", done.stderr, re.MULTILINE)


def test_two_commits_at_once_in_two_worktrees(hooked, serve, tmp_path):
    hooked.git("worktree", "add", "-q", str(tmp_path / "second"))
    (tmp_path / "second/other.py").write_text("OTHER = 1\n")
    run("git", "add", "-A", cwd=tmp_path / "second")
    hooked.stage({"stats.py": BUGGY})
    both = threading.Barrier(2)

    def answer(asked):
        if len(provider.requests) <= 2:
            both.wait(60)
        return careful(asked)

    provider = serve(answer)
    with ThreadPoolExecutor() as pool:
        bad, good = pool.map(lambda cwd: commit(cwd=cwd), [hooked.root, tmp_path / "second"])
    is_stopped(bad)
    lands(good)
    assert sorted(result.verdict for result in api.log()) == ["APPROVE", "CHANGES REQUESTED"]
    with closing(sqlite3.connect(home() / "moot.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_lesser_finding_is_a_note_unless_the_bar_is_lowered(hooked, serve):
    serve(lambda _: reject(claim("medium")))
    hooked.commit({"moot.toml": 'fail_on = "medium"\n'})
    hooked.stage({"stats.py": BUGGY})
    is_stopped(commit())
    install("--fail-on", "high")
    assert "note F1 medium stats.py:4" in lands(commit())


def test_an_inconclusive_review_stops_the_commit_and_resuming_lets_it_land(hooked, serve):
    serve(lambda _: Answer(status=401))
    hooked.stage({"other.py": "OTHER = 1\n"})
    said = is_stopped(commit())
    assert all(way in said for way in ("moot resume", "moot decide", "git commit --no-verify"))
    provider = serve(careful)
    assert moot("resume", "last").returncode == 0
    sent(provider)
    lands(commit())
    assert sent(provider) == ""


def test_a_waiting_file_seat_stops_the_commit(staged):
    moot("hook", "install", "--seat", "file:alice")
    assert "moot resume" in is_stopped(commit())


def test_allowing_inconclusive_reviews_warns_and_never_passes_a_blocker(hooked, serve):
    hooked.commit({"moot.toml": 'on_inconclusive = "allow"\n'})
    serve(lambda _: Answer(status=401))
    hooked.stage({"other.py": "OTHER = 1\n"})
    assert "NOT REVIEWED" in lands(commit())
    serve(lambda asked: reject(claim()) if asked.model == A else Answer(status=401))
    hooked.stage({"stats.py": BUGGY})
    assert "INCONCLUSIVE" in is_stopped(commit())


def test_a_broken_configuration_says_how_to_commit_its_repair(hooked):
    hooked.commit({"moot.toml": "seats = ["})
    hooked.stage({"moot.toml": ""})
    done = commit()
    assert done.returncode and "Cannot parse" in done.stdout and "--no-verify" in done.stdout


@pytest.fixture
def diverged(hooked, provider):
    """`side` has a commit that passed, which conflicts with main in limit.py."""
    hooked.commit({"limit.py": "LIMIT = 1\n"})
    hooked.git("switch", "-qc", "side")
    hooked.stage({"limit.py": "LIMIT = 2\n", "seen.py": "SEEN_BEFORE = 1\n"})
    lands(commit())
    hooked.git("switch", "-q", "main")
    hooked.commit({"limit.py": "LIMIT = 3\n"})
    sent(provider)
    return hooked


@pytest.mark.parametrize(
    "operation", ["merge side", "merge --squash side", "cherry-pick side", "rebase main side"]
)
def test_of_a_conflict_only_the_resolution_is_reviewed(diverged, provider, operation):
    assert "CONFLICT" in run("git", *operation.split()).stdout
    diverged.stage({"limit.py": "LIMIT = 5\n"})
    lands(commit())
    text = sent(provider)
    assert "LIMIT = 5" in text and "SEEN_BEFORE" not in text


@pytest.mark.parametrize("operation", ["merge --no-commit side", "cherry-pick -n side", "revert -n HEAD"])
def test_a_clean_replay_is_free_but_an_edit_slipped_into_it_is_not(diverged, provider, operation):
    diverged.git("reset", "-q", "--hard", "HEAD^")
    diverged.commit({"other.py": "OTHER = 1\n"})
    diverged.git(*operation.split())
    diverged.stage({"stats.py": BUGGY})
    is_stopped(commit())
    sent(provider)
    diverged.stage({"stats.py": CLEAN})
    lands(commit())
    assert sent(provider) == ""


@pytest.mark.parametrize("operation", ["merge --no-commit side", "cherry-pick -n side"])
@pytest.mark.parametrize("tried", [True, False])
def test_a_commit_that_was_stopped_or_never_reviewed_is_not_let_in(hooked, operation, tried):
    hooked.git("switch", "-qc", "side")
    hooked.stage({"stats.py": BUGGY})
    if tried:
        is_stopped(commit())
    hooked.commit({})
    hooked.git("switch", "-q", "main")
    hooked.commit({"other.py": "OTHER = 1\n"})
    hooked.git(*operation.split())
    is_stopped(commit())


def test_an_annotated_tag_can_be_merged(hooked, serve):
    hooked.git("switch", "-qc", "side")
    hooked.commit({"theirs.py": "TAGGED = 1\n"})
    hooked.git("tag", "-am", "A release", "v1")
    hooked.git("switch", "-q", "main")
    hooked.git("merge", "--no-ff", "--no-commit", "v1")
    provider = serve(lambda _: approve())
    lands(commit())
    assert "TAGGED" in sent(provider)


def test_a_merged_branch_cannot_loosen_the_review_of_the_merge(hooked, origin, serve):
    hooked.git("switch", "-qc", "side")
    hooked.commit({"moot.toml": 'skip = ["*"]\n', "theirs.py": "PUBLISHED = 1\n"})
    hooked.git("push", "-q", "origin", "side")
    hooked.git("switch", "-q", "main")
    hooked.git("merge", "--no-ff", "--no-commit", "origin/side")
    provider = serve(lambda _: approve())
    hooked.stage({"stats.py": BUGGY})
    lands(commit())
    text = sent(provider)
    assert BUG_LINE in text and "PUBLISHED" not in text
