"""Claude Code."""

from msgspec import Struct, field

from moot.core.seat import Completion, Request, Tokens
from moot.seats.base import with_schema
from moot.seats.cli.process import Program
from moot.seats.cli.prompt import conversation

# `--bare` would isolate it too, but ignores subscriptions. `--json-schema` works by offering a tool.
ISOLATED = (
    "--tools=",
    "--safe-mode",
    "--restricted",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
)


class Usage(Struct, frozen=True):
    input_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    output_tokens: int = 0

    def tokens(self) -> Tokens:
        cached, written = self.cache_read_input_tokens, self.cache_creation_input_tokens
        total = self.input_tokens + cached + written
        return Tokens(input=total, cached=cached, cache_written=written, output=self.output_tokens)


class Share(Struct, frozen=True, rename="camel"):
    output_tokens: int = 0


class Result(Struct, frozen=True):
    is_error: bool = False
    result: str = ""
    errors: tuple[str, ...] = ()
    stop_reason: str | None = None
    usage: Usage | None = None
    models: dict[str, Share] = field(default_factory=dict, name="modelUsage")


async def ask(program: Program, request: Request, options: list[str]) -> Completion:
    done = await program.run(
        "--print",
        "--output-format=json",
        *ISOLATED,
        f"--system-prompt-file={program.file('system.md', with_schema(request))}",
        f"--effort={request.effort}",
        *options,
        stdin=conversation(request),
    )
    said = done.read(Result)
    if done.status or said.is_error or not said.result.strip():
        raise done.failure(said.result.strip() or " ".join(said.errors) or "the reply was empty")
    return Completion(
        text=said.result,
        model=max(said.models, key=lambda name: said.models[name].output_tokens, default=""),
        cut=said.stop_reason == "max_tokens",
        tokens=said.usage.tokens() if said.usage else None,
    )
