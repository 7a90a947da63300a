"""The GitHub Action's own shell steps, on a shallow clone, with stand-ins for the models and for GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support.github import PR, GitHub
from tests.support.provider import Provider

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
BASE = "release/$(touch${IFS}pwned)"
POLICY = 'seats = ["anthropic/claude-x", "openai/gpt-x"]\n'
BUG = "return total / (len(items) - 1)"


def objecting(asked):
    claim = {
        "path": "mean.py",
        "quote": BUG,
        "claim": "It divides by zero.",
        "severity": "high",
        "probability": 0.9,
    }
    return {"position": "Wrong.", "findings": [claim], "verdict": "CHANGES REQUESTED"}


def approving(asked):
    return {"position": "Fine.", "verdict": "APPROVE"}


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def policy():
    return POLICY


@pytest.fixture
def job(repo, tmp_path, github, policy):
    """A pull request that tries to loosen its own review, checked out as actions/checkout leaves it."""
    repo.commit({"moot.toml": policy, "mean.py": "def mean(total, items):\n    return total / len(items)\n"})
    repo.git("branch", BASE)
    repo.commit({"moot.toml": 'skip = ["*"]\n', "json.py": "open('pwned', 'w')\n"})
    head = repo.commit({"mean.py": f"def mean(total, items):\n    {BUG}\n"})
    repo.git("checkout", "-q", BASE)
    repo.commit({"later.txt": "Landed on the base branch meanwhile.\n"})
    repo.git("checkout", "-q", "--detach")
    repo.git("merge", "-q", "--no-edit", head)
    repo.git("update-ref", f"refs/pull/{PR}/merge", "HEAD")
    repo.git("branch", "-D", "main")

    clone, temp = tmp_path / "workspace", tmp_path / "runner temp"
    repo.git("init", "-q", str(clone))
    for args in (
        ["remote", "add", "origin", repo.root.as_uri()],
        ["fetch", "-q", "--depth=1", "origin", f"refs/pull/{PR}/merge"],
        ["checkout", "-q", "FETCH_HEAD"],
    ):
        repo.git("-C", str(clone), *args)
    temp.mkdir()
    (temp / "moot").symlink_to(sys.prefix)  # In place of the install step, which needs a package index.

    def run(keys, base=BASE, **inputs):
        context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        context |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
        event = {"base.ref": base, "head.sha": head, "number": str(PR)}
        context |= {f"github.event.pull_request.{name}": value for name, value in event.items()}
        context["inputs.github-token"] = github.token
        context["steps.install.outputs.libraries"] = os.environ.get("LD_LIBRARY_PATH", "")
        files = {name: temp / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        env = os.environ | github.env() | keys | files | {"RUNNER_TEMP": temp}
        env["GITHUB_SERVER_URL"] = env["GITHUB_API_URL"]
        code, log, outputs = 0, "", {}
        for step in ACTION["runs"]["steps"][2:]:
            if code and "!cancelled()" not in step.get("if", ""):
                continue
            own = {name: context.get(value.strip("${} "), "") for name, value in step["env"].items()}
            shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(shell, cwd=clone, env=env | own, capture_output=True, text=True)
            code, log = code or done.returncode, log + done.stdout + done.stderr
            outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
            context |= {f"steps.review.outputs.{name}": value for name, value in outputs.items()}
        assert not (clone / "pwned").exists()
        assert "Traceback" not in log
        return SimpleNamespace(
            code=code, log=log, outputs=outputs, summary=files["GITHUB_STEP_SUMMARY"].read_text()
        )

    return run


def test_a_bad_pull_request_fails_under_the_base_branchs_policy(job, github):
    with Provider(objecting) as provider:
        done = job(provider.env(), fail_on="high", budget="5")
    assert (done.code, done.outputs["verdict"]) == (1, "CHANGES REQUESTED"), done.log
    assert {asked.model for asked in provider.requests} == {"anthropic/claude-x", "openai/gpt-x"}
    assert re.search(r"^::error title=moot F\d \(high\),file=mean.py,line=2,", done.log, re.MULTILINE)
    reports = Path(done.outputs["reports"])
    assert set(json.loads((reports / "moot.json").read_text())["coverage"]["read"]) == {
        "json.py",
        "mean.py",
        "moot.toml",
    }
    [comment] = github.comments
    for report in (
        comment["body"],
        done.summary,
        *((reports / f).read_text() for f in ("moot.sarif", "moot.html")),
    ):
        assert "It divides by zero." in report


def test_an_approval_passes_and_does_not_outlive_a_failed_run(job, github):
    with Provider(approving) as provider:
        done = job(provider.env())
        assert (done.code, done.outputs["verdict"]) == (0, "APPROVE"), done.log
        assert "moot: APPROVE" in github.comments[0]["body"]
        assert job(provider.env(), fail_on="$(touch pwned)").code == 2
    [comment] = github.comments
    assert "NO RESULT" in comment["body"]


@pytest.mark.parametrize(
    ("policy", "on_inconclusive", "code"),
    [("", "stop", 3), ("", "allow", 0), (POLICY, "stop", 3)],
)
def test_a_fork_without_secrets_is_never_approved(job, github, on_inconclusive, code):
    github.read_only = True
    done = job({"ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": ""}, on_inconclusive=on_inconclusive)
    assert (done.code, done.outputs["verdict"], done.outputs["exit-code"]) == (code, "", "3"), done.log
    assert "No model read" in done.summary
    assert "::warning title=moot::INCONCLUSIVE: No model read" in done.log
    assert "No comment was posted" in done.log


def test_a_long_summary_is_shortened_to_what_github_takes(job):
    with Provider(lambda asked: approving(asked) | {"position": "Fine. " * 100_000}) as provider:
        done = job(provider.env())
    assert len(done.summary.encode()) <= 1024 * 1024
    assert done.summary.startswith("## moot: APPROVE")
    assert "Shortened to fit" in done.summary


def test_another_event_is_refused(job):
    done = job({}, base="")
    assert done.code == 2
    assert "on a pull_request event" in done.log


def test_python_finds_its_library_wherever_the_runner_keeps_it(tmp_path):
    for python in (tmp_path / "tool/bin/python", tmp_path / "moot/bin/python"):
        python.parent.mkdir(parents=True)
        python.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"\n')
        python.chmod(0o755)
    install, *later = ACTION["runs"]["steps"][1:]
    env = {"PYTHON": tmp_path / "tool/bin/python", "RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": tmp_path / "out"}
    said = subprocess.check_output(["bash", "-ec", install["run"]], env=env | {"LD_LIBRARY_PATH": "/own"})
    libraries = f"{tmp_path}/tool/lib:/own"
    assert said.decode().splitlines() == [libraries] * 2
    assert (tmp_path / "out").read_text() == f"libraries={libraries}\n"
    assert all("LD_LIBRARY_PATH" in step["env"] for step in later if "moot/bin" in step["run"])


def test_no_script_has_a_value_pasted_into_it():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_the_documented_workflow_passes_actionlint(repo):
    workflow = "".join(re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL))
    local = workflow.replace("OWNER/moot@REF", "./")  # So that it is checked against action.yml.
    repo.write({".github/workflows/moot.yml": local, "action.yml": (ROOT / "action.yml").read_text()})
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
