"""The Claude Code hook, run as that program runs it: the command in the settings, through a shell."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from moot import api
from tests.support.hooks import install, sent
from tests.support.provider import Answer
from tests.support.seats import BUG_LINE, BUGGY, CLEAN, approve, claim, moot, reject

SETTINGS = Path(".claude/settings.local.json")
FILLER = "".join(f"VALUE_{n} = {n}\n" for n in range(25))
BUG = {"old_string": "return sum(values) / len(values)\n", "new_string": f"{BUG_LINE}\n"}


def handler():
    return json.loads(SETTINGS.read_text())["hooks"]["PreToolUse"][-1]["hooks"][0]


def shell(stdin):
    return subprocess.run(["sh", "-c", handler()["command"]], input=stdin, capture_output=True, text=True)


def call(tool, path=None, **given):
    given |= {"file_path": str(Path.cwd() / path)} if path else {}
    event = {"hook_event_name": "PreToolUse", "cwd": str(Path.cwd()), "tool_name": tool, "tool_input": given}
    done = shell(json.dumps(event))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "{}")


def denial(answer):
    specific = answer["hookSpecificOutput"]
    assert (specific["hookEventName"], specific["permissionDecision"]) == ("PreToolUse", "deny")
    return specific["permissionDecisionReason"]


@pytest.fixture
def project(repo, provider):
    repo.commit({"stats.py": CLEAN, ".gitignore": "private/\n.claude/\n"})
    install("--claude-code")
    return repo


def test_installing_keeps_the_other_settings_and_uninstalling_removes_only_ours(repo):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo é"}]}
    before = {"permissions": {"deny": ["Bash"]}, "hooks": {"PreToolUse": [theirs], "Stop": []}}
    repo.write({SETTINGS: "\ufeff" + json.dumps(before)})
    install("--claude-code")
    install("--claude-code")
    assert json.loads(SETTINGS.read_text())["hooks"]["PreToolUse"][:-1] == [theirs]
    assert not (repo.root / ".git/hooks/pre-commit").exists()
    moot("hook", "uninstall", "--claude-code")
    assert json.loads(SETTINGS.read_text()) == before


def test_a_file_of_our_own_making_is_removed(project):
    moot("hook", "uninstall")
    assert not SETTINGS.parent.exists()


@pytest.mark.parametrize("text", ["{broken", "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}'])
def test_malformed_settings_are_left_alone(repo, text):
    repo.write({SETTINGS: text})
    assert moot("hook", "install", "--claude-code").returncode == 2
    assert SETTINGS.read_text() == text


def test_a_bad_plan_is_denied_with_the_findings_and_within_the_time_out(project, serve):
    serve(lambda _: reject(claim(path="plan.md", quote="Drop the table.", claim="There is no backup.")))
    assert "There is no backup." in denial(call("ExitPlanMode", plan="# Plan\n\nDrop the table.\n"))
    assert api.reopen("last", {}).settings.deadline < handler()["timeout"]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Write", {"content": FILLER + BUGGY}),
        ("Edit", {**BUG, "new_string": BUG["new_string"] + FILLER}),
        ("MultiEdit", {"edits": [BUG, {"old_string": "def ", "new_string": f"{FILLER}def "}]}),
        ("Edit", {"old_string": "not in the file", "new_string": BUG["new_string"] + FILLER}),
    ],
)
def test_a_significant_write_with_a_bug_is_denied(project, tool, given):
    assert "ZeroDivisionError" in denial(call(tool, "stats.py", **given))
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "before"), [('new/é "x".py', None), ("a b.py", CLEAN.replace("\n", "\r\n")), ("end.py", "A = 1")]
)
def test_a_write_is_reviewed_as_a_change_to_the_repository(project, name, before):
    if before:
        project.commit({name: before})
    call("Write", name, content=(before or "") + "\n" + FILLER)
    subject = api.reopen("last", {}).subject
    assert [(file.path, file.status) for file in subject.files] == [(name, "modified" if before else "added")]
    assert subject.trees.base != subject.trees.head and subject.files[0].removed <= 1


def test_a_pass_gives_notes_and_leaves_permission_to_the_user(project, serve):
    serve(lambda _: approve(findings=[claim("low")]))
    answer = call("Write", "stats.py", content=FILLER + BUGGY)
    assert "ZeroDivisionError" in answer["hookSpecificOutput"]["additionalContext"]
    assert "permissionDecision" not in json.dumps(answer)


def test_a_small_edit_is_reviewed_only_where_it_is_risky(project, provider):
    assert (call("Edit", "stats.py", **BUG), sent(provider)) == ({}, "")
    call("Write", "auth.py", content="OPEN_TO_ALL = True\n")
    assert "OPEN_TO_ALL" in sent(provider)


@pytest.mark.parametrize("path", [".env", "private/notes.py", "../outside.py", "link.py", ".git/config"])
def test_private_and_outside_files_are_never_sent(project, provider, path):
    (project.root / "link.py").symlink_to("../outside.py")
    assert (call("Write", path, content=FILLER), sent(provider)) == ({}, "")


def test_no_verdict_is_a_denial_unless_the_user_allows_it(project, serve):
    serve(lambda _: Answer(status=401))
    assert "moot resume" in denial(call("Write", "more.py", content=FILLER))
    install("--claude-code", "--on-inconclusive", "allow")
    answer = call("Write", "more.py", content=FILLER)
    assert "NOT REVIEWED" in answer["systemMessage"] and "permissionDecision" not in json.dumps(answer)


def test_every_failure_denies(project):
    denial(json.loads(shell("not json").stdout))
    denial(call("Write", "more.py"))
    denial(call("ExitPlanMode", plan=" "))
    project.commit({"moot.toml": "seats = ["})
    assert "Cannot parse" in denial(call("Write", "more.py", content=FILLER))
    SETTINGS.write_text(SETTINGS.read_text().replace("-P -E", "-P -E -S"))  # Python itself exits with 1.
    assert shell("{}").returncode == 2
    SETTINGS.write_text(SETTINGS.read_text().replace(sys.executable, f"{sys.executable}-gone"))
    done = shell("{}")
    assert done.returncode == 2 and "moot hook install" in done.stderr
