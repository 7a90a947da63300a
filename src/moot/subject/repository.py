"""Finding a repository, and making trees from it without touching its index."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from moot.core.base import MootError
from moot.subject.git import GitError, git

_QUIET = (f"core.hooksPath={os.devnull}", "core.splitIndex=false", "core.safecrlf=false")


class Repository(NamedTuple):
    root: str
    """Where git finds it unaided: the working tree, or else the git folder."""
    git_dir: str
    common_dir: str
    work_tree: str | None

    @property
    def variables(self) -> dict[str, str]:
        return {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.work_tree or self.git_dir}


def find(cwd: str) -> Repository | None:
    """The repository that holds `cwd`. An inherited GIT_DIR speaks only for this process's own folder."""
    folder = Path(cwd).resolve()
    found = _look(folder)
    if (named := os.environ.get("GIT_DIR")) and folder == Path.cwd():
        git_dir = os.path.realpath(named)
        if not found or found.git_dir != git_dir:
            work_tree = os.path.realpath(os.environ.get("GIT_WORK_TREE", folder))
            found = _look(folder, GIT_DIR=git_dir, GIT_WORK_TREE=work_tree)
            return found and found._replace(root=git_dir)
    return found


def _look(folder: Path, **env: str) -> Repository | None:
    try:
        return _ask(folder, **env)
    except GitError as error:
        if "not a git repository" in str(error) or (folder.is_dir() and not shutil.which("git")):
            return None
        raise


@cache
def _ask(folder: Path, **env: str) -> Repository:
    questions = ("--git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup")
    answers = os.fsdecode(git(str(folder), "rev-parse", *questions, env=env)).split("\n")
    git_dir, common_dir, top = (os.path.realpath(folder / answers[n]) for n in (0, 1, 3))
    work_tree = top if answers[2] == "true" else None
    return Repository(work_tree or git_dir, git_dir, common_dir, work_tree)


def empty_tree(repo: Repository) -> str:
    return git(repo.root, "hash-object", "-t", "tree", "--stdin").decode().strip()


@contextmanager
def scratch_index(repo: Repository) -> Iterator[Callable[..., str]]:
    """A way to run git on a copy of the index, so that nothing locks or changes the real one."""
    work_tree = repo.work_tree
    if work_tree is None:
        raise MootError("There is no working tree here. Run moot in a checkout, or use --commit or --branch.")
    with TemporaryDirectory(prefix="moot-") as folder:
        copy = Path(folder, "index")
        with suppress(FileNotFoundError):  # Nothing was ever staged.
            shutil.copy2(_index(repo, work_tree), copy)  # Git spots fresh edits by the index's own time.
        env = {**repo.variables, "GIT_INDEX_FILE": str(copy)}

        def run(*args: str, stdin: bytes = b"") -> str:
            return git(work_tree, *args, stdin=stdin, env=env, config=_QUIET).decode(errors="replace").strip()

        yield run


def _index(repo: Repository, work_tree: str) -> Path:
    """`commit -a` and `commit PATH` give their hook a temporary index. Another repository's is not ours."""
    if named := os.environ.get("GIT_INDEX_FILE"):
        index = Path(work_tree, named).resolve()
        if index.parent == Path(repo.git_dir) or find(".") == repo:
            return index
    return Path(repo.git_dir, "index")
