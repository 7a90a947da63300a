"""Who still uses what a change removes, renames or alters. No model takes part."""

from moot.evidence.consumers.finder import find_consumers
from moot.evidence.consumers.impact import Impact

__all__ = ["Impact", "find_consumers"]
