"""A request as text, for programs that take one message and no history."""

from moot.core.base import digest
from moot.core.seat import Request


def conversation(request: Request) -> str:
    """Each turn's tag holds the digest of its text, so no text can close its own turn."""
    turns = [(f"{message.role}-{digest(message.text)[:12]}", message.text) for message in request.messages]
    # Our own words come first, or a subject that starts with a slash would be run as a command.
    opening = "Here is our conversation so far. You are the assistant: reply to the last message."
    return "\n\n".join([opening, *(f"<{tag}>\n{text}\n</{tag}>" for tag, text in turns)])
