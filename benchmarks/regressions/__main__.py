"""Run, resume and score the regression benchmark.

Run it again to go on: finished calls are never repeated. With file seats, the prompts to answer are under
WORK/seats/, and --watch keeps resuming as replies arrive.
"""

import asyncio
import json
import os
from pathlib import Path

import click

from benchmarks.regressions import arms, score
from moot import api
from moot.engine.halt import Halt

FOLDER = click.Path(path_type=Path, file_okay=False, resolve_path=True)


async def advance(case, run_id, single, judge):
    """The case with its scored arms, or None while a file seat has a prompt to answer."""
    work = [arms.gate_arms(run_id), *([arms.single_arm(run_id, single)] if single else [])]
    try:
        outcomes = await asyncio.gather(*work, return_exceptions=True)
        for error in (outcome for outcome in outcomes if isinstance(outcome, BaseException)):
            raise error
        scored = {name: arm for outcome in outcomes for name, arm in outcome.items()}
        await arms.match(case, scored, judge)
    except Halt as halt:
        if not halt.waiting:
            raise click.ClickException(f"{case['id']}: {halt}") from None
        return None
    return {**case, "run": run_id, "arms": scored}


async def run_all(cases, runs, work, single, judge, watch):
    done, seen = {}, {}
    while True:
        for case in (case for case in cases if case["id"] not in done):
            folders = [*work.glob(f"seats/{runs[case['id']]}*"), *work.glob("seats/match-*")]
            replies = {path: path.stat().st_size for folder in folders for path in folder.glob("*/*.reply.*")}
            if seen.get(case["id"]) != replies:
                seen[case["id"]] = replies
                if scored := await advance(case, runs[case["id"]], single, judge):
                    done[case["id"]] = scored
        if len(done) == len(cases) or not watch:
            return [done[case["id"]] for case in cases if case["id"] in done]
        await asyncio.sleep(0.5)


@click.command(help=__doc__)
@click.argument("case_files", nargs=-1, required=True, type=click.File())
@click.option(
    "--clones", required=True, type=FOLDER, help="Holds a clone of each repository, as OWNER__NAME."
)
@click.option("--work", required=True, type=FOLDER, help="Where the runs and scored.json are kept.")
@click.option("--seat", "seats", multiple=True, help="The gate's roster. By default, what your keys reach.")
@click.option("--single", help="The model that reviews alone.")
@click.option("--judge", required=True, help="The model that matches findings to the known defects.")
@click.option("--split", type=click.Choice(["dev", "held", "all"]), default="dev", show_default=True)
@click.option("--route", type=click.Choice(["full", "auto"]), default="full", show_default=True)
@click.option("--watch", is_flag=True)
def main(case_files, clones, work, seats, single, judge, split, route, watch):
    os.environ["MOOT_HOME"] = str(work)
    cases = [
        case for file in case_files for case in json.load(file) if split in ("all", case.get("split", "dev"))
    ]
    index = work / "runs.json"
    runs = json.loads(index.read_text()) if index.exists() else {}
    for case in (case for case in cases if case["id"] not in runs):
        options = {"seats": seats, "route": route, "fail_on": "high"}
        runs[case["id"]] = api.prepare("review", arms.source(case, clones), "", options).id
        index.write_text(json.dumps(runs))
    scored = asyncio.run(run_all(cases, runs, work, single, judge, watch))
    (work / "scored.json").write_text(json.dumps(scored, indent=1))
    if len(scored) < len(cases):
        click.echo(
            f"{len(cases) - len(scored)} of {len(cases)} cases wait for replies under {work / 'seats'}."
        )
        raise SystemExit(4)
    click.echo(score.table(scored))


main()
