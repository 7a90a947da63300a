"""How much can be reviewed at once."""

from moot.core.base import MootError

MAX_BYTES = 8_000_000
"""Bytes of diff and documents in one review. It also bounds any one file."""


class TooLarge(MootError):
    pass


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(
            f"There is more than {MAX_BYTES // 1_000_000} MB to review, which is the limit.\n"
            "Review it in smaller pieces, or list data files under `skip` in moot.toml and commit that."
        )
