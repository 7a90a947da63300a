"""Embedded seats: open models that run on this machine, with no key and no server to start."""

from moot.seats.local.choose import preferred, prepare
from moot.seats.local.transport import LocalTransport

__all__ = ["LocalTransport", "preferred", "prepare"]
