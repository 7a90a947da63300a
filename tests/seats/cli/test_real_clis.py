"""The real CLIs against the loopback stand-in. MOOT_TEST_AGENT_CLIS names the folder that holds them and node."""

import json
import os
import shlex
from pathlib import Path

import pytest

from moot.core.reply import GateReply
from moot.core.seat import Seat
from moot.engine.schema import strict_schema
from moot.seats.base import SeatError
from moot.seats.cli import CliTransport
from tests.support.provider import Answer, Provider
from tests.support.turns import request

FOLDER = os.environ.get("MOOT_TEST_AGENT_CLIS", "")
ROUTING = {"complexity_reasoning": "-", "complexity_score": 90}
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}

pytestmark = pytest.mark.skipif(not FOLDER, reason="MOOT_TEST_AGENT_CLIS is not set")
every_cli = pytest.mark.parametrize("name", ["claude", "codex", "gemini"])


@pytest.fixture
def ask(tmp_path, monkeypatch):
    async def ask(spec, asked, provider):
        name = spec.partition("/")[0]
        real = Path(FOLDER, name)
        if not real.exists():
            pytest.skip(f"{real} is missing")
        # Codex takes its endpoint from configuration alone, and moot tells it to ignore the user's.
        endpoint = (
            f'model_providers.test={{name="test",base_url="{provider.url}/v1",env_key="OPENAI_API_KEY"}}'
        )
        extra = ["-c", "model_provider=test", "-c", endpoint, "-c", "check_for_update_on_startup=false"]
        wrapper = tmp_path / "bin" / name
        wrapper.parent.mkdir()
        wrapper.write_text(
            f'#!/bin/sh\nexec {shlex.quote(str(real))} "$@" {shlex.join(extra) * (name == "codex")}'
        )
        wrapper.chmod(0o755)
        settings = Path.home() / ".gemini/settings.json"
        settings.parent.mkdir()
        settings.write_text(
            json.dumps(GEMINI_SETTINGS | {"context": {"includeDirectories": [str(tmp_path)]}})
        )
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        for variable, value in (provider.env() | quiet).items():
            monkeypatch.setenv(variable, value)
        monkeypatch.setenv("PATH", f"{wrapper.parent}:{FOLDER}:/usr/bin:/bin")
        seat = Seat(name=name, model=f"cli:{spec}", family=name, transport="cli")
        return await CliTransport(seat).complete(asked, lambda: None)

    return ask


def answering(answer):
    """Gemini CLI first asks a small model which model to use."""
    return Provider(lambda asked: ROUTING if "complexity_score" in asked.system else answer)


def tools(body):
    """Each API's tools, and those that Codex sends as an item of the input."""
    holders = [body, *body.get("input", [])]
    return [
        tool for holder in holders for tool in holder.get("tools", []) if tool != {"functionDeclarations": []}
    ]


@every_cli
async def test_it_is_told_everything_and_can_reach_nothing(ask, name, tmp_path):
    (tmp_path / "private.txt").write_text("not for the seats")
    subject = "/help\n" + "naïve = 1\n" * 15_000
    mentions = f"see @{tmp_path}/private.txt and @private.txt"
    asked = request(subject, "my first answer", mentions, schema=strict_schema(GateReply))
    with answering(Answer({"verdict": "BLOCK"}, input=900, cached=400, output=7)) as provider:
        done = await ask(name, asked, provider)
    sent = provider.requests[-1]
    assert json.loads(done.text) == {"verdict": "BLOCK"}
    assert done.tokens.cached == 400 and done.tokens.input >= 900 and done.tokens.output >= 7
    assert asked.system in sent.system
    assert subject in sent.text and "my first answer" in sent.text
    assert sent.schema == asked.schema or json.dumps(asked.schema) in sent.system
    assert [tool for each in provider.requests for tool in tools(each.body)] == []
    assert not any("not for the seats" in json.dumps(each.body) for each in provider.requests)


@pytest.mark.parametrize(
    "spec", ["claude/claude-haiku-5-5", "codex/gpt-5.5", "codex/gpt-new", "gemini/gemini-helium"]
)
async def test_a_model_can_be_chosen(ask, spec):
    with answering("In prose.") as provider:
        assert (await ask(spec, request("hello"), provider)).text == "In prose."
    assert [(sent.model, tools(sent.body)) for sent in provider.requests] == [(spec.partition("/")[2], [])]


@every_cli
async def test_the_providers_refusal_is_reported(ask, name):
    with answering(Answer(status=400, error="No credit left")) as provider:  # noqa: SIM117
        with pytest.raises(SeatError, match="No credit left"):
            await ask(name, request("hello"), provider)
