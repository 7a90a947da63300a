import json
from pathlib import Path

import pytest

from benchmarks.martian_export import main
from tests.support.provider import Answer
from tests.support.seats import BUGGY, SEAT_OPTIONS, approve, claim, reject, round_of, ruling

URL = "https://example.com/stats/pull/1"
DIFF = "diff --git a/stats.py b/stats.py\n--- /dev/null\n+++ b/stats.py\n@@ -0,0 +1,4 @@\n" + "".join(
    f"+{line}\n" for line in BUGGY.splitlines()
)
GOLDEN = "An answer that no seat may see."
OTHER = {"tool": "other", "review_comments": []}
PRS, INDEX = Path("prs.jsonl"), Path("results/benchmark_data.json")
CANDIDATES = Path("results/lab_judge/candidates.json")


def line(**fields):
    return json.dumps({"url": URL, "diff": DIFF, "goldens": [GOLDEN]} | fields) + "\n"


@pytest.fixture(autouse=True)
def benchmark(bare_environment):
    INDEX.parent.mkdir()
    INDEX.write_text(json.dumps({URL: {"golden_comments": [GOLDEN], "reviews": [OTHER]}}))
    PRS.write_text(line())


def export(*options):
    return main([str(PRS), "results", "--judge-model", "lab/judge", "--full", *SEAT_OPTIONS, *options])


def entry(path):
    return json.loads(path.read_text()).get(URL, {})


def finds_the_bug(asked):
    return reject(claim()) if round_of(asked) == 1 else reject(rulings=[ruling()])


def test_findings_are_merged_into_both_of_the_judges_files(serve):
    provider = serve(finds_the_bug)
    CANDIDATES.parent.mkdir()
    CANDIDATES.write_text(json.dumps({URL: {"other": [{"text": "Theirs."}]}}))
    assert export() == 0
    at, text = {"path": "stats.py", "line": 4}, claim()["claim"]
    assert entry(CANDIDATES) == {
        "other": [{"text": "Theirs."}],
        "moot": [{"text": text, **at, "source": "moot"}],
    }
    ours = {"tool": "moot", "pr_url": URL, "review_comments": [{**at, "body": text}]}
    assert entry(INDEX) == {"golden_comments": [GOLDEN], "reviews": [OTHER, ours]}
    assert not any(GOLDEN in asked.text for asked in provider.requests)


def test_another_threshold_costs_no_call_and_replaces_the_export(serve):
    provider = serve(finds_the_bug)
    assert export() == 0
    calls = len(provider.requests)
    assert export("--min-probability", "0.95") == 0
    assert len(provider.requests) == calls
    assert entry(CANDIDATES) == {"moot": []}
    assert [review["tool"] for review in entry(INDEX)["reviews"]] == ["other", "moot"]


def test_an_inconclusive_review_is_left_out_until_it_is_finished(serve, capsys):
    provider = serve(lambda _: Answer(status=401))
    assert export() == 1
    assert "is inconclusive" in capsys.readouterr().out
    assert (entry(CANDIDATES), entry(INDEX)["reviews"]) == ({}, [OTHER])
    provider.answer = lambda _: approve()
    assert export() == 0
    assert entry(CANDIDATES) == {"moot": []}


def test_a_waiting_review_withdraws_another_rosters_export(serve, capsys):
    serve(finds_the_bug)
    assert export() == 0
    assert main([str(PRS), "results", "--judge-model", "lab/judge", "--seat", "file:anthropic/a"]) == 1
    assert "is waiting" in capsys.readouterr().out
    assert (entry(CANDIDATES), entry(INDEX)["reviews"]) == ({}, [OTHER])


def test_an_empty_diff_is_not_a_clean_review():
    PRS.write_text(line(diff=""), encoding="utf-8-sig", newline="\r\n")
    assert export() == 1
    assert entry(INDEX)["reviews"] == [OTHER]


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (PRS, line() + '{"url": "x"}', "line 2 of prs.jsonl"),
        (PRS, line() + line(url="elsewhere"), "does not list elsewhere"),
        (PRS, "\n", "holds no pull request"),
        (CANDIDATES, "{broken", "Cannot parse"),
    ],
)
def test_bad_input_is_named_before_anything_is_spent(serve, capsys, path, content, message):
    provider = serve(finds_the_bug)
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    assert export() == 2
    assert message in capsys.readouterr().err
    assert (provider.requests, path.read_text()) == ([], content)
