"""The folder in which a debate is saved. It appears whole or not at all, and never replaces another."""

import os
import re
import unicodedata
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from moot.core.base import MootError
from moot.engine.run import Run
from moot.subject import repository

LONGEST_TOPIC = 60


async def save(run: Run, proposition: str, files: Mapping[str, str]) -> str | None:
    """The folder, if one was wanted and could be written. The journal keeps a resume from saving again."""
    cwd, settings = run.spec.cwd, run.settings
    if cwd is None or not settings.save:
        return None
    name = f"{run.spec.created[:10]}-{topic(proposition)}"
    try:
        return await run.step("saved", str, lambda: str(write(shelf(cwd, settings.output_dir), name, files)))
    except (OSError, MootError) as error:
        run.note(f"The debate was not saved ({error}). `moot show {run.id} --json` has all of it.")
        return None


def topic(proposition: str) -> str:
    unaccented = "".join(
        c for c in unicodedata.normalize("NFKD", proposition) if not unicodedata.combining(c)
    )
    slug = "-".join(re.findall("[a-z0-9]+", unaccented.casefold())) or "debate"
    return slug if len(slug) <= LONGEST_TOPIC else slug[:LONGEST_TOPIC].rsplit("-", 1)[0]


def shelf(cwd: str, chosen: str | None) -> Path:
    """Where debates go. Only the user may choose a place outside the project: its own links may not."""
    if chosen:
        return Path(cwd, os.path.expanduser(chosen))  # noqa: PTH111
    repo = repository.find(cwd)
    root = os.path.realpath((repo and repo.work_tree) or cwd)
    folder = Path(os.path.realpath(Path(root, "docs", "debates")))
    if not folder.is_relative_to(root):
        raise MootError("docs/debates leads out of the project; choose a folder with --output-dir")
    return folder


def write(parent: Path, name: str, files: Mapping[str, str]) -> Path:
    """Rename a finished draft to the first free name. A rename cannot replace a folder that holds files."""
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".moot-", dir=parent) as scratch:
        draft = Path(scratch, name)
        for path, text in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_text(text, encoding="utf-8", newline="\n")
        for number in count(1):
            folder = parent / (name if number == 1 else f"{name}-{number}")
            try:
                draft.rename(folder)
                break
            except OSError:
                if not os.path.lexists(folder):
                    raise
    return folder
