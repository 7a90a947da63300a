"""What a seat may look up in the repository."""

from moot.evidence.lookups.library import Library

__all__ = ["Library"]
