"""Models from different labs debate a change, a plan or a decision. See docs/python.md."""

from moot.api import ask, debate, decide, load, resume, review
from moot.core.base import MootError
from moot.core.finding import Finding
from moot.core.result import AskResult, DebateResult, Event, Result, ReviewResult
from moot.core.subject import Source, Text

__all__ = [
    "AskResult",
    "DebateResult",
    "Event",
    "Finding",
    "MootError",
    "Result",
    "ReviewResult",
    "Source",
    "Text",
    "ask",
    "debate",
    "decide",
    "load",
    "resume",
    "review",
]
