"""The real pre-commit tool. The hooks run from this installation, so that nothing is downloaded."""

import os
import sysconfig
from pathlib import Path

import pytest

from tests.support.hooks import commit, install, is_stopped, lands, pre_commit_tool, push, sent
from tests.support.repos import Repo
from tests.support.seats import BUGGY, CLEAN, SEAT_OPTIONS, moot

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


@pytest.fixture
def configured(repo, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    source = Repo(tmp_path / "moot")
    revision = source.commit({MANIFEST.name: MANIFEST.read_text()})
    hooks = [{"id": id, "language": "system", "args": SEAT_OPTIONS} for id in ("moot", "moot-push")]
    config = {"repos": [{"repo": str(source.root), "rev": revision, "hooks": hooks}]}
    repo.commit({".pre-commit-config.yaml": str(config), "stats.py": CLEAN})
    return repo


def test_the_manifest_is_valid(repo):
    lands(pre_commit_tool("validate-manifest", str(MANIFEST)))


def test_the_commit_hook(configured, provider):
    lands(pre_commit_tool("install"))
    configured.stage({"stats.py": BUGGY})
    is_stopped(commit())
    sent(provider)
    configured.stage({"stats.py": None})
    lands(commit())
    assert "def mean" in sent(provider)


@pytest.mark.parametrize("first", [True, False])
def test_the_push_hook(configured, origin, provider, first):
    if not first:
        configured.git("push", "-q", "origin", "main")
    lands(pre_commit_tool("install", "--hook-type", "pre-push"))
    configured.commit({"stats.py": BUGGY})
    is_stopped(push("origin", "main"))
    assert ("moot-push" in sent(provider)) == first


def test_moots_own_hook_lives_beside_the_tool_even_when_that_is_installed_again(staged, provider):
    hook = {"id": "greet", "name": "greet", "entry": "true", "language": "system"}
    staged.stage({".pre-commit-config.yaml": str({"repos": [{"repo": "local", "hooks": [hook]}]})})
    lands(pre_commit_tool("install"))
    install()
    assert is_stopped(commit()).count("greet...") == 1
    lands(pre_commit_tool("install"))
    assert is_stopped(commit()).count("greet...") == 1
    moot("hook", "uninstall")
    assert "moot" not in lands(commit())
