"""OpenAI's Codex CLI."""

import json
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from moot.core.seat import Completion, Request, Tokens
from moot.seats.cli.process import Program
from moot.seats.cli.prompt import conversation

ISOLATED = (
    "--sandbox=read-only",
    "--ignore-user-config",
    "--ignore-rules",
    "--ephemeral",
    "--skip-git-repo-check",
)
FEATURES = (
    "apps browser_use computer_use daemon_auto_start goals hooks image_generation multi_agent plugins "
    "remote_plugin shell_snapshot shell_tool sleep_tool tool_suggest unbounded_connection_retries "
    "unified_exec view_image"
)
SETTINGS: dict[str, object] = {
    **{f"features.{feature}": False for feature in FEATURES.split()},
    "agents.enabled": False,
    "analytics.enabled": False,
    "approval_policy": "never",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "web_search": "disabled",
}
WITHOUT_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
    "tool_mode": None,
}
"""No flag removes the tools that Codex's catalogue gives each model, so it gets a catalogue without them."""


class Catalogue(Struct, frozen=True):
    models: list[dict[str, Any]]


class Usage(Struct, frozen=True):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0

    def tokens(self) -> Tokens:
        cached, written = self.cached_input_tokens, self.cache_write_input_tokens
        return Tokens(
            input=self.input_tokens, cached=cached, cache_written=written, output=self.output_tokens
        )


class Item(Struct, frozen=True):
    type: str = ""
    text: str = ""
    message: str = ""


class Event(Struct, frozen=True):
    type: str
    item: Item = Item()
    error: Item = Item()
    message: str = ""
    usage: Usage | None = None


async def ask(program: Program, request: Request, options: list[str]) -> Completion:
    catalogue = (await program.run("debug", "models", "--bundled")).read(Catalogue)
    toolless = {"models": [model | WITHOUT_TOOLS for model in catalogue.models]}
    settings = SETTINGS | {
        "model_catalog_json": program.file("models.json", json.dumps(toolless)),
        "model_instructions_file": program.file("system.md", request.system),
        "model_reasoning_effort": request.effort,
    }
    if request.schema:
        options = [*options, f"--output-schema={program.file('schema.json', json.dumps(request.schema))}"]
    configured = (
        f"--config={key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()
    )
    done = await program.run(
        "exec", "--json", *ISOLATED, *configured, *options, "-", stdin=conversation(request)
    )
    text, last = "", Event("")
    for line in done.stdout.split("\n"):
        with suppress(msgspec.DecodeError):
            last = msgspec.json.decode(line, type=Event)
            if last.type == "item.completed" and last.item.type == "agent_message":
                text = last.item.text
    if done.status or last.type != "turn.completed":
        raise done.failure(last.error.message or last.message)
    if not text.strip():
        raise done.failure("the reply was empty")
    return Completion(text=text, tokens=last.usage.tokens() if last.usage else None)
