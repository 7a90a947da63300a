"""A seeded fault campaign: the real command, in its own process, against a provider that misbehaves.

Each run draws a protocol, a budget, a rate of provider faults, and perhaps a kill -9 or a full disk, after
which it is resumed. Every broken reply says that all is well, so that counting one would show.
"""

import sys

import click

from benchmarks.faults.campaign import campaign


@click.command(help=__doc__)
@click.option("--runs", default=1000, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
@click.option("--parallel", default=8, show_default=True)
def main(runs, first_seed, parallel):
    tally, breaches = campaign(range(first_seed, first_seed + runs), parallel)
    click.echo("\n".join([*(f"{count:6} {what}" for what, count in sorted(tally.items())), *breaches]))
    click.echo(f"{len(breaches)} breaches in {runs} runs")
    sys.exit(bool(breaches))


if __name__ == "__main__":
    main()
