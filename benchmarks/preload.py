"""What the fault campaign's processes inherit, so that a thousand of them start quickly."""

import pydantic_ai.models.anthropic
import pydantic_ai.models.google
import pydantic_ai.models.openai  # noqa: F401

import moot.api.execute
import moot.cli.runs
import moot.protocols.debate
import moot.protocols.panel
import moot.protocols.review
import moot.seats.sdk.client  # noqa: F401
from moot.subject import secrets

secrets.warm()
