import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.provider import Provider
from tests.support.repos import Repo
from tests.support.seats import BUGGY, CLEAN

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

KEPT = ("PATH", "LANG", "TMPDIR", "CI", "SSL_CERT_", "REQUESTS_CA_", "HF_HUB_", "PIP_", "PYTEST_")
CACHES = {  # Slow to fill, and hold nothing of the developer's that a test could see.
    "HF_HOME": os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface"),
    "KF_RULE_CACHE_DIR": str(Path.home() / ".cache/kingfisher/rule-cache"),
}


@pytest.fixture(autouse=True)
def bare_environment(tmp_path_factory, monkeypatch):
    """No test sees the developer's keys, configuration or stored runs."""
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name, folder in CACHES.items():
        monkeypatch.setenv(name, folder)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty git repository, which is also the working directory."""
    made = Repo(tmp_path / "project")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def staged(repo):
    """A repository with a one-line bug staged in stats.py."""
    repo.commit({"stats.py": CLEAN})
    repo.stage({"stats.py": BUGGY})
    return repo


@pytest.fixture
def serve(monkeypatch):
    """`serve(answer)` starts a stand-in provider, and points this test's environment at it."""
    with contextlib.ExitStack() as stack:

        def start(answer):
            provider = stack.enter_context(Provider(answer))
            for name, value in provider.env().items():
                monkeypatch.setenv(name, value)
            return provider

        yield start
