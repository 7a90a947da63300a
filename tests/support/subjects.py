"""Subjects made from real repositories."""

from moot.core.subject import Source, Text
from moot.subject import hunks
from moot.subject.freeze import freeze
from moot.subject.pin import pin


def staged(**options):
    return freeze(pin(Source(git="staged")), **options)


def piped(content, cwd="."):
    return freeze(pin(Source(cwd=cwd, texts=(Text("stdin", content),))))


def by_path(subject):
    return {file.path: file for file in subject.files}


def skipped(subject):
    return {entry.path: entry.reason for entry in subject.skipped}


def rows(file):
    return [row for hunk in hunks.parse(file.text) for row in hunk.rows]
