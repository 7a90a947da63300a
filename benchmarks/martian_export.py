"""Review pull requests with moot, and hand the findings to the Martian Code Review Bench's judge.

python -m benchmarks.martian_export PRS RESULTS --judge-model MODEL

The judge reads findings from RESULTS/MODEL/candidates.json, but only for the tools that
RESULTS/benchmark_data.json lists, so moot is merged into both. Other tools' entries are kept.
Run it again to go on: stored verdicts are reused. It exits with 1 if any review is unfinished.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import msgspec

import moot
from moot import Finding, MootError, ReviewResult, Source, Text
from moot.core.settings import Overrides
from moot.core.tally import LIKELY
from moot.subject.text import decode

TOOL = "moot"
ByUrl = dict[str, dict[str, Any]]


class PullRequest(msgspec.Struct, frozen=True):
    """Only these fields are read, so golden comments in the same record never reach a seat."""

    url: str
    diff: str


def read(path: Path) -> str:
    return decode(path.read_bytes()) or ""


def parse(text: str, shape: Any, where: object) -> Any:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError as error:
        raise MootError(f"Cannot parse {where}: {error}. See --help for the form.") from None


def pull_requests(path: Path) -> list[PullRequest]:
    lines = enumerate(read(path).split("\n"), 1)
    prs = [parse(line, PullRequest, f"line {n} of {path}") for n, line in lines if line.strip()]
    if not prs:
        raise MootError(f"{path} holds no pull request. See --help for the form.")
    return prs


class JudgeFiles:
    """The two files that the judge reads, both keyed by a pull request's URL."""

    def __init__(self, results: Path, model: str) -> None:
        self.index_path = results / "benchmark_data.json"
        self.path = results / model.strip().replace("/", "_") / "candidates.json"
        if not self.index_path.is_file():
            raise MootError(f"There is no {self.index_path}. Give the benchmark's offline/results folder.")
        self.index: ByUrl = parse(read(self.index_path), ByUrl, self.index_path)
        self.candidates: ByUrl = parse(read(self.path), ByUrl, self.path) if self.path.exists() else {}

    def withdraw(self, url: str) -> None:
        """The judge scores a listed tool that has no candidates as having found nothing."""
        entry = self.index[url]
        entry["reviews"] = [review for review in entry.get("reviews", []) if review["tool"] != TOOL]
        self.candidates.get(url, {}).pop(TOOL, None)

    def enter(self, url: str, findings: list[Finding]) -> None:
        self.withdraw(url)
        said = [({"path": f.path or None, "line": f.line}, f.claim) for f in findings]
        self.candidates.setdefault(url, {})[TOOL] = [{"text": t, **at, "source": TOOL} for at, t in said]
        # A judge model with no candidates file of its own falls back on these comments.
        comments = [{**at, "body": text} for at, text in said]
        self.index[url]["reviews"].append({"tool": TOOL, "pr_url": url, "review_comments": comments})

    def save(self) -> None:
        self.path.parent.mkdir(exist_ok=True)
        for path, content in ((self.path, self.candidates), (self.index_path, self.index)):
            draft = path.with_suffix(".draft")
            draft.write_text(json.dumps(content, indent=2), "utf-8")
            draft.replace(path)


def unfinished(result: ReviewResult) -> str | None:
    if result.status != "complete":
        return f"run {result.id} is {result.status}. {result.headline}"
    return None if result.coverage.read else "no seat read any of the diff."


async def export(prs: list[PullRequest], files: JudgeFiles, options: Overrides, least: float) -> int:
    """Returns how many pull requests were left out."""
    if unknown := [pr.url for pr in prs if pr.url not in files.index]:
        raise MootError(f"{files.index_path} does not list {unknown[0]}. Use that file's keys as URLs.")
    left_out = 0
    for pr in prs:
        result = await moot.review(Source(cwd=None, texts=(Text("stdin", pr.diff),)), **options)
        if reason := unfinished(result):
            left_out += 1
            files.withdraw(pr.url)
            print(f"{pr.url}: not exported: {reason}", flush=True)
        else:
            findings = [f for f in result.findings if f.status == "standing" and f.probability >= least]
            files.enter(pr.url, findings)
            labels = ", single-lab" * result.single_lab + ", smoke test" * result.smoke_test
            cost = "stored verdict" if result.reused else f"${result.usage.cost_usd:.2f}"
            print(f"{pr.url}: {len(findings)} exported (run {result.id}, {cost}{labels})", flush=True)
        files.save()
    print(f"{len(prs) - left_out} of {len(prs)} pull requests exported to {files.path}")
    if left_out:
        print("The judge will skip the rest, so its score is partial. Run this again to go on.")
    return left_out


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("give a number from 0 to 1")
    return float(text)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("prs", type=Path, help="JSONL: a pull request a line, with its `url` and its unified `diff`")
    add("results", type=Path, help="the offline/results folder of withmartian/code-review-benchmark")
    add("--judge-model", required=True, metavar="MODEL", help="the judge's MARTIAN_MODEL")
    add("--seat", action="append", help="a seat; repeat it for a roster (default: your own roster)")
    add("--full", action="store_true", help="debate every diff, however small")
    add(
        "--min-probability",
        type=probability,
        default=LIKELY,
        metavar="P",
        help="export the standing findings at or above this (default: %(default)s)",
    )
    args = parser.parse_args(argv)
    options: Overrides = {}
    if args.seat:
        options["seats"] = args.seat
    if args.full:
        options["route"] = "full"
    try:
        prs, files = pull_requests(args.prs), JudgeFiles(args.results, args.judge_model)
        return int(asyncio.run(export(prs, files, options, args.min_probability)) > 0)
    except (MootError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    raise SystemExit(main())
