"""The share of real commits that the default route sends to a full debate. No model is called."""

import asyncio
from collections import Counter
from pathlib import Path

import click

import moot
from moot.subject.git import git

REASONS = ("large", "uses it", "touches", "alters", "plan", "escalated")


async def route_of(clone, commit):
    source = moot.Source(cwd=str(clone), git="commit", ref=commit)
    result = await moot.review(source, seats=["file:a", "file:b"], dry_run=True)
    if result.route != "full":
        return result.route, ""
    return result.route, next((reason for reason in REASONS if reason in result.route_reason), "other")


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
@click.option("--commits", default=10, help="From each clone, newest first, leaving out merges and bots.")
@click.option("--skip", default=0)
def main(clones, commits, skip):
    routes = Counter()
    for clone in sorted(clones.iterdir()):
        log = git(str(clone), "log", "--no-merges", "--format=%H %an", f"-{skip + 20 * commits}").decode()
        for line in [line for line in log.splitlines() if "[bot]" not in line][skip : skip + commits]:
            routes[asyncio.run(route_of(clone, line.split()[0]))] += 1
    debated = sum(count for (route, _), count in routes.items() if route == "full")
    click.echo(f"{debated} of {routes.total()} debated ({debated / routes.total():.0%})")
    for (route, reason), count in routes.most_common():
        click.echo(f"{count:5} {route} {reason}")


if __name__ == "__main__":
    main()
