"""Running git."""

import io
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from moot.core.base import MootError


class GitError(MootError):
    pass


class Object(NamedTuple):
    oid: str
    kind: str
    data: bytes


def without_git_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """A hook's GIT_DIR and GIT_INDEX_FILE would aim a child at the commit in progress."""
    return {k: v for k, v in environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}


def git(
    cwd: str,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: tuple[int, ...] = (0,),
    config: Sequence[str] = (),
) -> bytes:
    """Git's output. It sees none of git's inherited variables, unless `env` passes them on."""
    try:
        done = subprocess.run(
            ["git", *(word for setting in config for word in ("-c", setting)), *args],
            cwd=cwd,
            input=stdin,
            capture_output=True,
            env={**without_git_variables(os.environ), "LC_ALL": "C", **(env or {})},
        )
    except OSError:
        raise GitError(
            f"Cannot run git in {cwd}. Check that git is installed and the folder exists."
        ) from None
    if done.returncode not in ok:
        problem = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {args[0]} failed: {problem}")
    return done.stdout


def objects(cwd: str, names: Iterable[str]) -> list[Object | None]:
    """Each named object or None, from one process. `TREE:PATH` follows links within TREE."""
    asked = [os.fsencode(name).replace(b"\n", b" ") + b"\n" for name in names]
    if not asked:
        return []
    output = io.BytesIO(git(cwd, "cat-file", "--batch", "--follow-symlinks", stdin=b"".join(asked)))
    found: list[Object | None] = []
    for _ in asked:
        *what, size = output.readline().decode(errors="replace").split()
        data = output.read(int(size) + 1)[:-1] if size.isdigit() else None
        found.append(Object(what[0], what[1], data) if data is not None and len(what) == 2 else None)
    return found


def resolve(cwd: str, *names: str) -> list[str | None]:
    """The id of each named object, or None if there is none, from one process."""
    asked = os.fsencode("".join(f"{name}\n" for name in names))
    rows = git(cwd, "cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
    return [None if b" " in row else row.decode() for row in rows]
