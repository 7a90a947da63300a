"""`moot mcp`."""

from pathlib import Path

import click

from moot.api.setup import missing_extra
from moot.core.base import MootError


@click.command("mcp")
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The project that the agent may have reviewed.  [default: the current folder]",
)
def command(workspace: Path) -> None:
    """Serve review, ask and debate to a coding agent, over stdio."""
    if fix := missing_extra("mcp"):
        raise MootError(fix)
    import asyncio

    from moot.mcp.server import serve

    asyncio.run(serve(workspace))
