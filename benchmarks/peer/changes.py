"""Real changes, staged in a scratch copy of a clone. Only the index is filled, which is all that is read."""

import random
import re
from pathlib import Path
from typing import NamedTuple

from moot.subject.git import git
from moot.subject.kinds import by_name

SOURCES = ("*.py", "*.go", "*.rs", "*.ts", "*.js")


class Line(NamedTuple):
    path: str
    quote: str


def _git(root: Path, *args: str, stdin: bytes = b"") -> str:
    return git(str(root), *args, stdin=stdin).decode(errors="replace").strip()


def copy(clone: Path, root: Path) -> Path:
    _git(root.parent, "clone", "--shared", "--no-checkout", str(clone.resolve()), str(root))
    _git(root, "config", "user.name", "Bench")
    _git(root, "config", "user.email", "bench@example.com")
    return root


def stage(root: Path, base: str, tree: str) -> None:
    _git(root, "update-ref", "--no-deref", "HEAD", base)
    _git(root, "read-tree", tree)


def sample(clones: Path, count: int, seed: int) -> list[tuple[Path, str]]:
    """Commits drawn from the latest hundred of each clone, whatever they hold."""
    latest = [
        (clone, commit)
        for clone in sorted(clones.iterdir())
        for commit in _git(clone, "rev-list", "--min-parents=1", "--max-parents=1", "-100", "HEAD").split()
    ]
    return random.Random(seed).sample(latest, count)


def stage_of_size(root: Path, size: int, seed: int = 0) -> None:
    """Stage what some source files went through over the last half of the history, to a diff of `size`."""
    history = _git(root, "rev-list", "--first-parent", "origin/HEAD").split()
    head, base = history[0], history[len(history) // 2]
    diff = git(str(root), "diff", "--no-renames", "--diff-filter=AM", base, head, "--", *SOURCES)
    patches = re.split(rb"^(?=diff --git )", diff, flags=re.MULTILINE)[1:]
    random.Random(seed).shuffle(patches)
    chosen, room = [], size
    for patch in patches:
        path = patch.partition(b"\n")[0].decode().rpartition(" b/")[2]
        if not by_name(path) and len(patch) <= min(room, size // 4):
            chosen.append(patch)
            room -= len(patch)
    if room > size // 10:
        raise SystemExit(f"This history is too short for a change of {size:,} bytes. Name a larger project.")
    stage(root, base, base)
    _git(root, "apply", "--cached", stdin=b"".join(chosen))


def staged_size(root: Path) -> int:
    return len(git(str(root), "diff", "--cached"))


def long_sources(root: Path, count: int) -> dict[str, str]:
    """The text of the staged source files that are nearest to 20 KB."""
    listing = _git(root, "ls-files", "--format=%(objectname) %(path)", "--", *SOURCES)
    rows = _git(root, "cat-file", "--batch-check=%(objectsize)\t%(rest)", stdin=listing.encode())
    sizes = {path: int(size) for size, path in re.findall(r"(\d+)\t(.+)", rows) if not by_name(path)}
    paths = sorted(sizes, key=lambda path: abs(sizes[path] - 20_000))[:count]
    return {path: _git(root, "show", f":{path}") for path in paths}


def added_line(root: Path) -> Line | None:
    """A line of source that the staged change adds, and that its file holds once."""
    for path in _git(
        root, "diff", "--cached", "--name-only", "--diff-filter=AM", "--", *SOURCES
    ).splitlines():
        if not by_name(path):
            text, diff = _git(root, "show", f":{path}"), _git(root, "diff", "--cached", "--", path)
            for line in re.findall(r"^\+[ \t]*(\w\S* .{25,120}\S)$", diff, re.MULTILINE):
                if text.count(line) == 1:
                    return Line(path, line)
    return None


def fix(root: Path, line: Line) -> Line:
    """Stage an edit to that one line."""
    fixed = line._replace(quote=f"{line.quote}  {'#' if line.path.endswith('.py') else '//'} fixed")
    text = git(str(root), "show", f":{line.path}").replace(line.quote.encode(), fixed.quote.encode())
    mode = _git(root, "ls-files", "--stage", "--", line.path).split()[0]
    blob = _git(root, "hash-object", "-w", "--stdin", stdin=text)
    _git(root, "update-index", "--cacheinfo", mode, blob, line.path)
    return fixed
