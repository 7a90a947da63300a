"""Reading the files and folders that the user names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.core.base import MootError
from moot.core.subject import Skipped, Source, Text
from moot.subject import kinds, repository
from moot.subject.git import git
from moot.subject.limits import MAX_BYTES, check_size
from moot.subject.repository import Repository
from moot.subject.text import printable


def read_paths(
    source: Source, repo: Repository | None, skip: Sequence[str] = ()
) -> tuple[tuple[Text, ...], tuple[Skipped, ...]]:
    """Files go by their path in the repository, which is how look-ups know them. A folder's files that
    match `skip` are not opened."""
    cwd = Path(source.cwd or ".").resolve()
    top = Path(repo.work_tree) if repo and repo.work_tree else cwd
    found: dict[str, Text | Skipped] = {}
    size, skipper = 0, kinds.skipper(skip, builtin=False)
    for given in source.paths:
        try:
            for entry in _read(cwd / given, cwd, top, skipper, confined=source.confined):
                if isinstance(entry, Skipped):
                    found.setdefault(entry.path, entry)
                elif not isinstance(found.get(entry.name), Text):
                    found[entry.name] = entry
                    check_size(size := size + len(entry.content))
                elif not entry.in_folder:
                    found[entry.name] = entry
        except (OSError, ValueError) as error:
            problem = error.strerror if isinstance(error, OSError) else error
            raise MootError(f"Cannot read {printable(given)}: {problem}. Check the path.") from None
    texts = tuple(entry for entry in found.values() if isinstance(entry, Text))
    return texts, tuple(entry for entry in found.values() if isinstance(entry, Skipped))


def _read(
    path: Path, cwd: Path, top: Path, skip: kinds.Skipper, *, confined: bool
) -> Iterator[Text | Skipped]:
    real = Path(os.path.realpath(path))
    name = _name(real if real.is_relative_to(top) else path, top)
    if confined and not real.is_relative_to(cwd):
        raise MootError(f"{_name(path, cwd)} is outside the project. Name a path inside it.")
    if real.is_dir():
        files = _unignored(real, cwd)
        if not files and any(entry.is_file() for entry in real.iterdir()):
            raise MootError(f"Git ignores everything in {name}. Name the files to review.")
        yield from (_member(file, real, _name(file, top), skip) for file in files if os.path.lexists(file))
    elif confined and real.exists() and (kinds.is_env_file(name) or not _unignored(real, cwd)):
        raise MootError(f"{name} is ignored or private, so it cannot be read here. Name another file.")
    else:
        yield _load(path, name)


def _name(path: Path, top: Path) -> str:
    return printable((path.relative_to(top) if path.is_relative_to(top) else path).as_posix())


def _load(path: Path, name: str, *, in_folder: bool = False) -> Text | Skipped:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES // 8 and b"\0" in data and not (entry := kinds.not_text(name, data)).unread:
        return entry  # So that large binaries do not use up the limit.
    return Text(name, data, in_folder)


def _member(path: Path, folder: Path, name: str, skip: kinds.Skipper) -> Text | Skipped:
    if Path(os.path.realpath(path)) != path or path.is_symlink():
        return Skipped(path=name, reason="symbolic link, not followed")
    if not path.is_file():
        return Skipped(path=name, reason="another repository" if path.is_dir() else "not a regular file")
    if kinds.is_env_file(name):
        return Skipped(path=name, reason="environment file, which may hold secrets")
    if kinds.by_name(path.relative_to(folder).as_posix()) == "vendored":
        return Skipped(path=name, reason="vendored")
    if reason := skip(name, ""):
        return Skipped(path=name, reason=f"{reason}, and was not scanned for secrets")
    try:
        return _load(path, name, in_folder=True)
    except OSError as error:
        return Skipped(path=name, reason=f"cannot be read: {error.strerror}", unread=True)


def _unignored(path: Path, cwd: Path) -> list[Path]:
    """The files at or under `path`. Outside a repository, an empty stand-in lets git apply .gitignore."""
    folder = path if path.is_dir() else path.parent
    if repo := repository.find(str(folder)):
        return _list(path, repo.work_tree, repo.git_dir) if repo.work_tree else []
    with TemporaryDirectory(prefix="moot-") as stand_in:
        git(stand_in, "init", "--quiet", "--bare", "--template=")
        return _list(path, str(cwd if path.is_relative_to(cwd) else folder), stand_in)


def _list(path: Path, work_tree: str, git_dir: str) -> list[Path]:
    env = {"GIT_DIR": git_dir, "GIT_WORK_TREE": work_tree, "GIT_LITERAL_PATHSPECS": "1"}
    flags = ("-z", "--cached", "--others", "--exclude-standard")
    listing = git(work_tree, "ls-files", *flags, "--", str(path), env=env)
    return sorted({Path(work_tree, name) for name in os.fsdecode(listing).split("\0") if name})
