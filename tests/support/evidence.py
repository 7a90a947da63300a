"""Frozen subjects for the evidence tests."""

import hashlib

from moot.core.subject import Source, Text
from moot.subject.freeze import freeze
from moot.subject.pin import pin

NONSENSE = [
    "",
    " ",
    "\0",
    "a\0b",
    "\n",
    "a\nb",
    "\ud800x",
    "../../etc/passwd",
    "/etc/passwd",
    ":(glob)**",
    ":!x",
]
NONSENSE += [
    "-e",
    "--open-files-in-pager=x",
    "[",
    "(",
    "*" * 300,
    "\\",
    "x" * 200_000,
    "...",
    "()",
    "9" * 5000,
]


def staged(repo, before, after):
    repo.commit(before or {"README": "Hello\n"})
    repo.stage(after)
    return freeze(pin(Source(cwd=str(repo.root), git="staged")))


def piped(text, name="stdin"):
    return freeze(pin(Source(cwd=None, texts=(Text(name, text),))))


def made_up_secret():
    return hashlib.sha256(b"evidence").hexdigest()[:32]
