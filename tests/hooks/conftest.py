import pytest

from tests.support.hooks import careful, install
from tests.support.seats import CLEAN


@pytest.fixture
def provider(serve):
    return serve(careful)


@pytest.fixture
def hooked(repo, provider):
    """A repository with one commit, and the pre-commit hook."""
    repo.commit({"stats.py": CLEAN})
    install()
    return repo


@pytest.fixture
def origin(repo, tmp_path):
    """An empty remote."""
    repo.git("init", "-q", "--bare", str(tmp_path / "origin.git"))
    repo.git("remote", "add", "origin", str(tmp_path / "origin.git"))
