import pytest

from moot.core.finding import Finding
from moot.core.result import AskResult, ReviewResult
from moot.mcp.replies import LONGEST_LIST, outcome


@pytest.mark.parametrize(
    "result",
    [
        ReviewResult(id="1", status="inconclusive", verdict="APPROVE"),
        ReviewResult(id="1", status="waiting"),
        ReviewResult(id="1", status="complete", verdict="APPROVE", smoke_test=True),
        ReviewResult(id="1", status="complete", verdict="BLOCK"),
        AskResult(id="1", status="complete", verdict="ANSWERED"),
    ],
)
def test_what_is_no_approval(result):
    reply = outcome(result, "", False)
    assert (reply["approved"], reply["smoke_test"]) == (False, result.smoke_test)
    assert "Go ahead" not in reply["next"]


def test_a_long_list_says_what_it_left_out():
    findings = tuple(Finding(id=f"F{n}", claim="Bad.", severity="low", probability=0.5) for n in range(25))
    result = ReviewResult(id="1", status="complete", verdict="APPROVE", findings=findings)
    short, whole = outcome(result, "", False), outcome(result, "", True)
    assert (len(short["findings"]), short["omitted"]) == (LONGEST_LIST, {"findings": 25 - LONGEST_LIST})
    assert (len(whole["findings"]), "omitted" in whole) == (25, False)
