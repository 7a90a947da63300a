"""Google's Gemini CLI."""

import re

from msgspec import Struct

from moot.core.seat import Completion, Request, Tokens
from moot.seats.base import with_schema
from moot.seats.cli.process import Program
from moot.seats.cli.prompt import conversation

ISOLATED = ("--skip-trust", "--extensions=none", "--allowed-mcp-server-names=none")
DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
MENTION = re.compile(r"@(?![@\s])")
"""Even with no tools, Gemini CLI replaces `@name` with that file, unless a backslash comes first."""
ESCAPED = "\n\nThe conversation writes @ as \\@. Read it, and quote it, without that backslash."


class Counts(Struct, frozen=True):
    prompt: int = 0
    cached: int = 0
    candidates: int = 0
    thoughts: int = 0


class Share(Struct, frozen=True):
    tokens: Counts = Counts()
    roles: dict[str, object] = {}


class Stats(Struct, frozen=True):
    models: dict[str, Share] = {}

    def tokens(self) -> Tokens:
        """Its router's calls are counted too."""
        counts = [share.tokens for share in self.models.values()]
        return Tokens(
            input=sum(count.prompt for count in counts),
            cached=sum(count.cached for count in counts),
            output=sum(count.candidates + count.thoughts for count in counts),
        )


class Problem(Struct, frozen=True):
    message: str = ""


class Result(Struct, frozen=True):
    response: str = ""
    error: Problem | None = None
    stats: Stats | None = None


async def ask(program: Program, request: Request, options: list[str]) -> Completion:
    done = await program.run(
        "--output-format=json",
        *ISOLATED,
        f"--policy={program.file('deny.toml', DENY_ALL)}",
        *options,
        "--prompt=",
        stdin=MENTION.sub(r"\\@", conversation(request)),
        GEMINI_SYSTEM_MD=program.file("system.md", with_schema(request) + ESCAPED),
    )
    said = done.read(Result)
    if done.status or said.error or not said.response.strip():
        raise done.failure(said.error.message if said.error else "the reply was empty")
    models = said.stats.models if said.stats else {}
    return Completion(
        text=said.response,
        model=next((name for name, share in models.items() if "main" in share.roles), ""),
        tokens=said.stats.tokens() if said.stats else None,
    )
