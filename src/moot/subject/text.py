"""Bytes to text."""


def decode(data: bytes) -> str | None:
    """The text with LF line ends, or None if it is binary."""
    import charset_normalizer

    match = charset_normalizer.from_bytes(data).best()
    return None if match is None else str(match).replace("\r\n", "\n")
