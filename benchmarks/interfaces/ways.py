"""The four ways in. Python and MCP keep one process for all their steps, as their users do."""

import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.interfaces import python
from benchmarks.interfaces.python import QUESTION
from benchmarks.peer.lab import MOOT, Lab
from tests.support.mcp import Agent

Step = Callable[[str], Awaitable[bool]]
"""Does the named step, or says False if this way in has no such thing."""

COMMANDS = {
    "start": ("--version",),
    "light": ("review", "--staged"),
    **dict.fromkeys(("full", "stored", "re-review"), ("review", "--staged", "--full")),
    "show": ("show",),
    "html": ("show", "--html"),
    "ask": ("ask", QUESTION, "--staged"),
    "debate": ("debate", QUESTION, "--staged", "--no-save"),
    "log": ("log",),
    "stats": ("stats",),
}
TOOLS = {
    "light": ("review", {}),
    **dict.fromkeys(("full", "stored", "re-review"), ("review", {"full": True})),
    "ask": ("ask", {"question": QUESTION, "git": "staged"}),
    "debate": ("debate", {"proposition": QUESTION, "git": "staged", "save": False}),
}


class Way:
    """One way in, on one repository. `peaks` gathers the peak memory of each of its processes."""

    def __init__(self, lab: Lab, root: Path) -> None:
        self.lab, self.root = lab, root
        self.peaks: list[float] = []

    def call(self, *command: str) -> bool:
        ok = (0, 3) if "debate" in command else (0, 1)
        self.peaks.append(self.lab.measure(self.root, *command, ok=ok).megabytes)
        return True


@asynccontextmanager
async def command_line(way: Way) -> AsyncIterator[Step]:
    async def step(name: str) -> bool:
        return way.call(MOOT, *COMMANDS[name])

    yield step


@asynccontextmanager
async def hook(way: Way) -> AsyncIterator[Step]:
    """The full review's hook is installed beside the light one, so that no step has to install anything."""
    way.call("git", "config", "core.hooksPath", ".git/full")
    way.call(MOOT, "hook", "install", "--full")
    way.call("git", "config", "core.hooksPath", ".git/light")
    way.call(MOOT, "hook", "install")

    async def step(name: str) -> bool:
        folder = ".git/light" if name == "light" else ".git/full"
        reviews = name in ("light", "full", "stored", "re-review")
        return reviews and way.call("git", "-c", f"core.hooksPath={folder}", "hook", "run", "pre-commit")

    yield step


@asynccontextmanager
async def python_api(way: Way) -> AsyncIterator[Step]:
    command, read = way.lab.metered(sys.executable, "-P", python.__file__)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, cwd=way.root, env=way.lab.env, **pipes) as program:

        async def step(name: str) -> bool:
            if name != "start":
                print(name, file=program.stdin)
            if not program.stdout.readline():
                raise SystemExit(f"The Python API failed at {name}.")
            return True

        yield step
    way.peaks.append(read().megabytes)


@asynccontextmanager
async def mcp(way: Way) -> AsyncIterator[Step]:
    (program, *arguments), read = way.lab.metered(MOOT, "mcp")
    server = StdioServerParameters(command=program, args=arguments, env=way.lab.env, cwd=way.root)
    async with AsyncExitStack() as stack:
        agent, last = None, ""

        async def step(name: str) -> bool:
            nonlocal agent, last
            if name == "start":
                agent = Agent(await stack.enter_async_context(Client(server)))
            elif name == "show":
                await agent("result", id=last, all=True)
            elif name in TOOLS:
                tool, given = TOOLS[name]
                reply = await agent.settled(await agent(tool, **given))
                if reply["status"] != "complete" and name != "debate":
                    raise SystemExit(f"MCP failed at {name}: {reply}")
                last = reply["id"]
            return name in ("start", "show", *TOOLS)

        yield step
    way.peaks.append(read().megabytes)


WAYS = {"command line": command_line, "Python": python_api, "MCP": mcp, "hook": hook}
