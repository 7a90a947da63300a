"""SARIF and annotations, which share their choice of level and place."""

import json

import pytest
from msgspec.structs import replace

from moot.report import annotations, sarif
from tests.support.results import REFUND, finding, hostile, review, samples


def run_of(result):
    log = json.loads(sarif.render(result))
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def places(run):
    return [result["locations"][0]["physicalLocation"] for result in run["results"]]


def test_sarif_has_a_result_for_each_standing_finding():
    run = run_of(review())
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [
        ("moot/high", "error"),
        ("moot/medium", "warning"),
        ("moot/low", "note"),
    ]
    assert {r["ruleId"] for r in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert [place.get("region") for place in places(run)] == [{"startLine": 42, "endLine": 42}, None, None]
    assert [aside.split(" · ")[1] for aside in run["properties"]["setAside"]] == ["refuted", "dismissed"]


def test_each_rule_has_the_texts_that_github_requires():
    for rule in run_of(review())["tool"]["driver"]["rules"]:
        assert all(rule[name]["text"] for name in ("shortDescription", "fullDescription", "help"))


@pytest.mark.parametrize("name", samples())
def test_only_a_complete_run_is_a_successful_one(name):
    result = samples()[name]
    assert run_of(result)["invocations"][0]["executionSuccessful"] == (result.status == "complete")


def test_what_went_unread_is_reported():
    for render in (sarif.render, annotations.render):
        assert "Not read: big.sql" in render(samples()["review-inconclusive"])


def test_a_path_becomes_a_uri_and_an_invented_one_is_not_used():
    odd = finding(spot=replace(REFUND, path="é dir/a:b#1.py"))
    outside = finding(spot=replace(REFUND, path="/plans/my plan.md"))
    invented = finding(path="//example.invalid/x", line=3, quote="x")
    uris = [p["artifactLocation"]["uri"] for p in places(run_of(review(findings=(odd, outside, invented))))]
    assert uris == ["%C3%A9%20dir/a%3Ab%231.py", "file:///plans/my%20plan.md", "billing/refund.py"]


def test_a_message_makes_no_link_or_placeholder():
    [result] = run_of(review(findings=(finding(claim="arr[i] {0} [a](b)"),)))["results"]
    assert result["message"]["text"].startswith("arr[i] {{0}} [a]\\(b)")


def test_a_fingerprint_survives_moved_lines_and_new_wording():
    first, moved = (
        finding(spot=REFUND, quote="a"),
        finding("F2", "Other.", spot=replace(REFUND, line=1), quote="a"),
    )
    one, two, other = run_of(review(findings=(first, moved, replace(first, quote="b"))))["results"]
    assert one["partialFingerprints"] == two["partialFingerprints"] != other["partialFingerprints"]


def test_githubs_own_fingerprint_is_given_only_where_its_upload_action_adds_none():
    results = run_of(review())["results"]
    lined, *unlined = (r["partialFingerprints"].get("primaryLocationLineHash") for r in results)
    assert lined is None
    assert len(set(unlined) - {None}) == 2


def test_annotations_open_with_the_verdict_and_follow_the_bar():
    lines = annotations.render(review(fail_on="medium")).splitlines()
    assert lines[0].startswith("::error title=moot::CHANGES REQUESTED: An order")
    assert [line.split("::")[1] for line in lines[1:]] == [
        "error title=moot F1 (high),file=billing/refund.py,line=42,endLine=42",
        "error title=moot F2 (medium),file=billing/refund.py",
        "notice title=moot F3 (low)",
    ]


def test_removed_code_is_not_pinned_to_a_line_of_the_new_file():
    line = annotations.render(review(findings=(finding(spot=replace(REFUND, side="base")),))).splitlines()[1]
    assert "line=" not in line
    assert "billing/refund.py:42 (before the change)" in line


def test_text_cannot_leave_its_annotation():
    odd = finding(claim="100%0A\nsure", spot=replace(REFUND, path="a,line=1::b.py"))
    line = annotations.render(review(findings=(odd,))).splitlines()[1]
    assert "file=a%2Cline=1%3A%3Ab.py,line=42,endLine=42::100%250A%0Asure" in line
    assert len(annotations.render(hostile(review())).splitlines()) == 4
