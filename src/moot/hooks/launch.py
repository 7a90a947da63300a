"""The shell that starts this installation of moot, whatever the PATH and the current folder hold."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

MARK = "-m moot hook run"


def command(hook: str, options: Sequence[str]) -> str:
    """-P and -E keep the reviewed repository off the import path, where `-m` or PYTHONPATH would put it."""
    return f"{shlex.quote(sys.executable)} -P -E {MARK} {shlex.join([hook, *options])}"


def guard(advice: str) -> str:
    """Exits with 2 if this installation has been removed."""
    python, entry = sys.executable, str(Path(__file__).parent.with_name("__main__.py"))
    message = shlex.quote(f"moot: this hook's moot is gone from {python}. {advice}")
    present = f"[ -x {shlex.quote(python)} ] && [ -f {shlex.quote(entry)} ]"
    return f"{present} || {{ printf '%s\\n' {message} >&2; exit 2; }}"
