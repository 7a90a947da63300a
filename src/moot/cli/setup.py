"""`moot init`, `moot doctor` and `moot completion`."""

import json
import shlex
import sys
from collections.abc import Sequence

import click

from moot.api import config, setup
from moot.cli.history import json_option
from moot.cli.output import echo_json
from moot.core.base import MootError
from moot.core.tally import labs
from moot.report.escape import plain
from moot.seats import roster

COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}
NO_SEAT = (
    "No key was found. Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY,\n"
    "or name a seat that needs none: moot init --seat {}"
)


@click.command()
@click.option(
    "--seat", "chosen", metavar="MODEL", multiple=True, help="Seat it, such as cli:claude. Repeat it."
)
@click.option("--mini", is_flag=True, help="Propose the labs' cheap models.")
@click.option("--project", is_flag=True, help="Write the repository's moot.toml, not your own.")
@click.option("--force", is_flag=True, help="Replace the seats that the file already names.")
@click.option("-y", "--yes", is_flag=True, help="Ask nothing, as when there is no terminal.")
@click.option("--dry-run", is_flag=True, help="Write nothing.")
def init(chosen: tuple[str, ...], mini: bool, project: bool, force: bool, yes: bool, dry_run: bool) -> None:
    """Find your keys and agent CLIs, and write a roster from different labs. No key is ever written."""
    from moot.seats.cli import installed

    asks, agents = not yes and sys.stdin is not None and sys.stdin.isatty(), installed()
    click.echo(f"Keys:        {', '.join(setup.keys_found()) or 'none'}")
    click.echo(f"Agent CLIs:  {', '.join(agents) or 'none'}")
    if asks and not (chosen or project):
        chosen = tuple(a for a in agents if click.confirm(f"Seat {a}? Reviews would use your subscription."))
    if not (proposed := setup.propose(chosen, "mini" if mini else "full")):
        raise MootError(NO_SEAT.format(agents[0] if agents else "ollama:NAME"))
    seats = roster.parse(proposed)
    click.echo(plain(f"Roster:      {', '.join(proposed)}"))
    if labs(seats) < 2:
        click.echo("Results will say single-lab until you add another lab's key and run `moot init --force`.")
    if not (asks or chosen or project) and agents:
        click.echo(f"An agent CLI uses your subscription, so it sits only if named: --seat {agents[0]}")

    path = setup.project_file(proposed) if project else config.user_file()
    before = setup.seats_in(path)
    question = plain(f"Replace {', '.join(before)} in {path}?" if before else f"Write it to {path}?")
    if before == proposed:
        outcome = f"{path} already names these seats."
    elif dry_run:
        outcome = f"Dry run: {path} was not written."
    elif force or (click.confirm(question, default=not before) if asks else not before):
        setup.write_seats(path, proposed)
        outcome = f"Wrote {path}." + " It takes effect once it is committed." * project
    else:
        outcome = f"Left {path} as it is." + " To replace its seats, add --force." * bool(before)
        seats = roster.parse(before) or seats
    click.echo(f"\n{plain(outcome)}\n\n{_snippets(setup.variables_for(seats))}")
    click.echo("\nNext: `moot doctor` tries each seat, and `moot review --example` shows a review.")


def _snippets(variables: Sequence[str]) -> str:
    """-P and -E keep the agent's project off the import path."""
    arguments = ["-P", "-E", "-m", "moot", "mcp"]
    server = {
        "command": sys.executable,
        "args": [*arguments, "--workspace", "${workspaceFolder}"],
        "env": {name: f"${{env:{name}}}" for name in variables},
    }
    fields = ",\n".join(f'    "{name}": {json.dumps(value)}' for name, value in server.items())
    sections = [
        f"For Claude Code, run:\n  claude mcp add --scope user moot -- {shlex.join([sys.executable, *arguments])}",
        f'For Cursor, add this to .cursor/mcp.json:\n  {{"mcpServers": {{"moot": {{\n{fields}\n  }}}}}}',
        setup.missing_extra("mcp"),
    ]
    return "\n\n".join(filter(None, sections))


@click.command()
@click.option("--seat", "named", metavar="MODEL", multiple=True, help="Try it, not the configured seats.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="For each seat.",
)
@json_option
def doctor(named: tuple[str, ...], timeout: float, as_json: bool) -> int:
    """Check git, the store, the extras and the configuration, and try each seat with one tiny call.

    It exits with 1 if a check failed.
    """
    import asyncio

    from moot.api.doctor import examine

    checks = asyncio.run(examine(named, timeout))
    healthy = all(check.status != "failed" for check in checks)
    if as_json:
        echo_json({"ok": healthy, "checks": checks})
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            status = click.style(f"{check.status:6}", fg=COLOURS[check.status])
            click.echo(f"{status}  {plain(check.name):{width}}  {plain(check.detail)}")
    return 0 if healthy else 1


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print the completion script for a shell.

    \b
    bash, in ~/.bashrc:    eval "$(moot completion bash)"
    zsh, after compinit:   eval "$(moot completion zsh)"
    fish, in config.fish:  moot completion fish | source
    """
    from click.shell_completion import shell_complete

    return shell_complete(context.find_root().command, {}, "moot", "_MOOT_COMPLETE", f"{shell}_source")
