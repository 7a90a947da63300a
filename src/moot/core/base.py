"""The one error that users see, and fingerprints."""

import hashlib

import msgspec


class MootError(Exception):
    """Bad usage, configuration or input. The message is one or two lines, and names the fix."""


def digest(*values: object) -> str:
    """A short, stable fingerprint of any records, text or bytes."""
    return hashlib.sha256(msgspec.msgpack.encode(values, order="deterministic")).hexdigest()[:24]
