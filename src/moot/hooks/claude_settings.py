"""moot's entry in a project's Claude Code settings."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from moot.core.base import MootError
from moot.hooks import launch

HOOK = "claude-code"
TIMEOUT = 600
"""Seconds after which Claude Code gives up on the hook, and runs the tool."""


def install(project: str, options: Sequence[str]) -> Path:
    path = _path(project)
    settings = _read(path)
    _remove(settings)
    guard = launch.guard(f"Ask the user to install moot and run `moot hook install --{HOOK}`.")
    # Any exit code but 2 lets the tool run, and a crash would give one.
    command = f"{guard}; {launch.command(HOOK, options)} || exit 2"
    handler = {"type": "command", "command": command, "timeout": TIMEOUT}
    entry = {"matcher": "ExitPlanMode|Write|Edit|MultiEdit", "hooks": [handler]}
    settings.setdefault("hooks", {}).setdefault("PreToolUse", []).append(entry)
    _write(path, settings)
    return path


def uninstall(project: str) -> bool:
    path = _path(project)
    settings = _read(path)
    if not _remove(settings):
        return False
    if settings or path.is_symlink():
        _write(path, settings)
    else:
        path.unlink()
        with suppress(OSError):  # It holds other files.
            path.parent.rmdir()
    return True


def _path(project: str) -> Path:
    return Path(project, ".claude", "settings.local.json")


def _read(path: Path) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = json.loads(path.read_bytes().strip() or b"{}") if path.exists() else {}
    except ValueError as error:
        raise MootError(f"{path} is not valid JSON: {error}. Mend it, and try again.") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    entries = hooks.get("PreToolUse", []) if isinstance(hooks, dict) else None
    if not isinstance(entries, list):
        raise MootError(
            f"{path} must be an object in which hooks.PreToolUse is a list. Mend it, and try again."
        )
    return settings


def _remove(settings: dict[str, Any]) -> bool:
    """Take out moot's handler, and whatever that leaves empty."""
    entries = settings.get("hooks", {}).get("PreToolUse", [])
    removed = False
    for entry in list(entries):
        match entry:
            case {"hooks": [*handlers]} if any(map(_is_ours, handlers)):
                entry["hooks"], removed = [handler for handler in handlers if not _is_ours(handler)], True
                if not entry["hooks"]:
                    entries.remove(entry)
    if removed and not entries:
        del settings["hooks"]["PreToolUse"]
        if not settings["hooks"]:
            del settings["hooks"]
    return removed


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and f"{launch.MARK} {HOOK}" in str(handler.get("command"))


def _write(path: Path, settings: dict[str, Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    path.write_bytes(text.encode(errors="backslashreplace"))
