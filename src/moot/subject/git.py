"""Running git."""

import os
import subprocess
from collections.abc import Mapping

from moot.core.base import MootError


class GitError(MootError):
    pass


def without_git_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """A hook's GIT_DIR and GIT_INDEX_FILE would aim a child at the commit in progress."""
    return {k: v for k, v in environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}


def git(
    cwd: str,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: tuple[int, ...] = (0,),
) -> bytes:
    """Git's output. It sees none of git's inherited variables, unless `env` passes them on."""
    try:
        done = subprocess.run(
            ["git", *args],
            cwd=cwd,
            input=stdin,
            capture_output=True,
            env={**without_git_variables(os.environ), **(env or {})},
        )
    except FileNotFoundError:
        raise GitError(
            f"Cannot run git in {cwd}. Check that git is installed and the folder exists."
        ) from None
    if done.returncode not in ok:
        problem = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {args[0]} failed: {problem}")
    return done.stdout
