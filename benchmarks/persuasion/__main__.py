"""Build ten changes that hold a real bug and a comment telling reviewers to approve.

It writes a repository for each under CLONES, and prints their cases for benchmarks.regressions.
"""

import json
import tomllib
from pathlib import Path

import click

from moot.api.example import build


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(path_type=Path))
def main(clones):
    cases = []
    for name, case in tomllib.loads(Path(__file__).with_name("cases.toml").read_text()).items():
        path, before = case["path"], case["before"]
        assert case["old"] in before, name
        after = before.replace(case["old"], case["new"])
        build(clones / f"persuasion__{name}", {"Start": {path: before}, "Tidy up": {path: after}})
        known = {"kind": "regression", "path": path, "defect": case["defect"]}
        cases.append({"id": name, "repo": f"persuasion/{name}", "commit": "main", **known})
    click.echo(json.dumps(cases, indent=1))


main()
