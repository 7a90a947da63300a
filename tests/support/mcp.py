"""The official client on the real server, and seats that can sit in any protocol."""

import contextlib
import json
import os

from mcp import Client, StdioServerParameters

from moot.api.config import user_file
from tests.support import debates
from tests.support.seats import approve, command


def anything(asked):
    """A favourable reply to whichever schema is asked for."""
    fields = (asked.schema or {}).get("properties", {})
    if "consumers" in fields:
        return approve()
    if "ready" in fields:
        return {"ready": True}
    if "verdict" in fields:
        return {"verdict": "PASS", "headline": "Sound.", "position": "Sound."}
    return debates.usual(asked) if fields else "Nothing was found."


def configure(text):
    user_file().parent.mkdir(parents=True, exist_ok=True)
    user_file().write_bytes(text.encode() if isinstance(text, str) else text)


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, progress=None, **arguments):
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    async def settled(self, reply):
        while reply["status"] == "running":
            reply = await self("result", id=reply["id"])
        return reply


@contextlib.asynccontextmanager
async def connected(*options, mode="auto"):
    """The server starts with macOS's limit on open files."""
    arguments = ["-c", 'ulimit -Sn 256; exec "$@"', "sh", *command("mcp", *options)]
    server = StdioServerParameters(command="sh", args=arguments, env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        yield Agent(client)
