"""End to end: real `git push` calls through the installed hook."""

import pytest

from tests.support.hooks import commit, install, is_stopped, lands, push, run, sent
from tests.support.seats import BUGGY, CLEAN, moot


@pytest.fixture
def pushed(repo, origin, provider):
    """main is on the remote, and the pre-push hook is installed."""
    repo.commit({"stats.py": CLEAN, "old.py": "PUBLISHED = 1\n"})
    repo.git("push", "-q", "origin", "main")
    install("--pre-push")
    return repo


def test_the_pushed_range_is_reviewed_and_not_what_is_checked_out(pushed, provider):
    pushed.git("switch", "-qc", "side")
    pushed.commit({"stats.py": BUGGY})
    pushed.commit({"new.py": "PUSHED = 1\n"})
    pushed.git("switch", "-q", "main")
    pushed.commit({"local.py": "HELD_BACK = 1\n"})
    assert "git push --no-verify" in is_stopped(push("origin", "side"))
    text = sent(provider)
    assert "PUSHED" in text and "PUBLISHED" not in text and "HELD_BACK" not in text
    is_stopped(push("origin", "side"))
    assert sent(provider) == ""


def test_every_ref_counts_and_an_annotated_tag_is_one(pushed):
    pushed.commit({"new.py": "PUSHED = 1\n"})
    pushed.git("switch", "-q", "--detach", "origin/main")
    pushed.commit({"stats.py": BUGGY})
    pushed.git("tag", "-am", "Release", "v1")
    assert "refs/tags/v1" in is_stopped(push("origin", "main", "v1"))


def test_a_push_with_no_new_commits_is_free(pushed, provider):
    pushed.git("tag", "-am", "Release", "v1")
    pushed.git("tag", "blob", "HEAD:stats.py")
    lands(push("origin", "main:copy", "v1", "blob"))
    lands(push("origin", ":copy"))
    lands(push("origin", "main"))
    assert sent(provider) == ""


@pytest.mark.parametrize("known", [True, False])
def test_a_force_push_reviews_the_new_commits_even_over_an_unknown_tip(pushed, provider, known):
    pushed.commit({"gone.py": "DROPPED = 1\n"})
    pushed.git("push", "-q", "--no-verify", "origin", "main")
    pushed.git("reset", "-q", "--hard", "HEAD^")
    if not known:
        pushed.git("update-ref", "refs/remotes/origin/main", "HEAD")
        pushed.git("reflog", "expire", "--expire=now", "--all")
        pushed.git("prune")
    pushed.commit({"stats.py": BUGGY})
    is_stopped(push("--force", "origin", "main"))
    assert "DROPPED" not in sent(provider)


def test_with_no_base_on_any_remote_everything_is_reviewed(repo, origin, provider):
    repo.commit({"stats.py": BUGGY})
    repo.commit({"new.py": "PUSHED = 1\n"})
    install("--pre-push")
    is_stopped(push("origin", "main"))


def test_a_pushed_commit_cannot_loosen_its_own_review(pushed):
    pushed.commit({"moot.toml": 'skip = ["*"]\nfail_on = "critical"\n'})
    pushed.commit({"stats.py": BUGGY})
    is_stopped(push("origin", "main"))


def test_commits_that_passed_are_free_when_amended_rebased_merged_or_reverted(pushed, provider):
    install()
    pushed.git("switch", "-qc", "side")
    for files, how in [({"a.py": "A = 1\n"}, []), ({"a.py": "A = 2\n"}, ["--amend"]), ({"uv.lock": "1"}, [])]:
        pushed.stage(files)
        lands(commit(*how))
    pushed.git("switch", "-q", "main")
    pushed.commit({"b.py": "B = 1\n"})
    pushed.git("push", "-q", "--no-verify", "origin", "main")
    pushed.git("rebase", "-q", "main", "side")
    pushed.git("revert", "--no-edit", "main")
    pushed.git("switch", "-q", "main")
    pushed.commit({"a.py": "A = 3\n"})
    pushed.git("push", "-q", "--no-verify", "origin", "main")
    assert "CONFLICT" in run("git", "merge", "side").stdout
    pushed.stage({"a.py": "A = 5\n"})
    lands(commit())
    sent(provider)
    lands(push("origin", "main", "side"))
    assert sent(provider) == ""


def test_only_the_commit_that_skipped_the_hook_is_reviewed(pushed, provider):
    install()
    pushed.commit({"stats.py": BUGGY})
    pushed.stage({"seen.py": "SEEN_BEFORE = 1\n"})
    lands(commit())
    sent(provider)
    is_stopped(push("origin", "main"))
    assert "SEEN_BEFORE" not in sent(provider)


def test_a_pass_that_the_user_has_overruled_no_longer_counts(pushed, provider):
    install()
    pushed.stage({"a.py": "A = 1\n"})
    lands(commit())
    moot("decide", "last", "reject", "--reason", "Not like this.")
    is_stopped(push("origin", "main"))


@pytest.mark.parametrize("operation", ["merge --no-ff --no-commit side", "revert -n HEAD"])
def test_an_edit_hidden_in_a_merge_or_a_revert_is_reviewed(pushed, operation):
    pushed.commit({"a.py": "A = 1\n"})
    pushed.git("switch", "-qc", "side")
    pushed.commit({"b.py": "B = 1\n"})
    pushed.git("switch", "-q", "main")
    pushed.git("push", "-q", "--no-verify", "origin", "main", "side")
    pushed.git(*operation.split())
    pushed.stage({"stats.py": BUGGY})
    pushed.git("commit", "-q", "--no-edit")
    is_stopped(push("origin", "main"))


def test_input_that_is_not_a_list_of_refs_is_an_error(pushed):
    assert moot("hook", "run", "pre-push", stdin="nonsense\n").returncode == 2
    assert moot("hook", "run", "pre-push", stdin=f"a {'1' * 40} b {'0' * 40}\n").returncode == 2


@pytest.mark.parametrize("squashed", [False, True])
def test_a_light_pass_does_not_satisfy_a_full_hook(pushed, provider, squashed):
    install("--light")
    install("--pre-push", "--full")
    pushed.git("switch", "-qc", "side")
    for name in ("a.py", "b.py"):
        pushed.stage({name: "GLANCED_AT = 1\n"})
        lands(commit())
    if squashed:
        pushed.git("switch", "-q", "main")
        pushed.git("merge", "--squash", "side")
        lands(commit())
    sent(provider)
    lands(push("origin", "HEAD"))
    assert len({asked.model for asked in provider.requests}) == 3
    assert "GLANCED_AT" in sent(provider)


def test_a_debate_or_the_users_word_satisfies_a_full_hook(pushed, provider):
    install("--pre-push", "--full")
    for name, route in (("a.py", "--full"), ("b.py", "--light")):
        install(route)
        pushed.stage({name: "A = 1\n"})
        lands(commit())
    moot("decide", "last", "approve", "--reason", "Read it myself.")
    sent(provider)
    lands(push("origin", "main"))
    assert sent(provider) == ""


def test_a_commit_that_reached_one_remote_unreviewed_is_reviewed_on_its_way_to_another(
    pushed, provider, tmp_path
):
    pushed.git("clone", "-q", "--bare", str(tmp_path / "origin.git"), str(tmp_path / "fork.git"))
    pushed.git("remote", "add", "-f", "fork", str(tmp_path / "fork.git"))
    pushed.commit({"theirs.py": "UPSTREAM = 1\n"})
    pushed.git("push", "-q", "--no-verify", "origin", "main")
    pushed.commit({"stats.py": BUGGY})
    is_stopped(push("fork", "main"))
    assert "UPSTREAM" in sent(provider)


def test_the_hooks_leave_no_commits_behind(pushed, provider):
    install()
    pushed.git("switch", "-qc", "side")
    pushed.commit({"stats.py": BUGGY}, "Trust me")
    pushed.stage({"seen.py": "SEEN_BEFORE = 1\n"})
    lands(commit())
    is_stopped(push("origin", "side"))
    assert moot("log", "--json").json[0]["title"] == "push to refs/heads/side"
    assert "Trust me" in sent(provider)
    pushed.git("switch", "-q", "main")
    pushed.git("merge", "--no-ff", "--no-commit", "side")
    is_stopped(commit())
    assert "commit" not in pushed.git("fsck", "--unreachable")
