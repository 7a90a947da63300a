"""A program that uses the Python API: it does the step on each line of stdin, and answers with a line."""

import asyncio
import sys

import moot
from moot import api
from moot.report import html, terminal

STAGED = moot.Source(git="staged")
QUESTION = "This change is safe to commit."


async def do(step: str) -> object:
    match step:
        case "light" | "full":
            return (await moot.review(route=step)).route
        case "stored":
            return (await moot.review(route="full")).reused
        case "re-review":
            return (await moot.review(route="full")).route
        case "ask":
            return (await moot.ask(QUESTION, STAGED)).status
        case "debate":
            return (await moot.debate(QUESTION, STAGED, save=False)).status
        case "show":
            return len(terminal.render(moot.load("last"), width=100, everything=True))
        case "html":
            return len(html.render(moot.load("last")))
        case "log":
            return len(api.log())
        case "stats":
            return api.stats().runs
    raise ValueError(step)


async def main() -> None:
    print("ready", flush=True)
    for line in sys.stdin:
        print(await do(line.strip()), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
