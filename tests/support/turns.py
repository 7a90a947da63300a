"""One call to a transport."""

from moot.core.seat import Message, Request


def request(*texts, schema=None, max_tokens=768):
    """A conversation in which the user speaks first, and the two sides take turns."""
    messages = tuple(Message(("user", "assistant")[at % 2], text) for at, text in enumerate(texts))
    return Request(
        key="k", system="You review code.", messages=messages, schema=schema, max_tokens=max_tokens
    )
