import pytest

from moot.core.result import ReviewResult
from moot.hooks.gate import ways_on


@pytest.mark.parametrize(
    ("code", "headline", "offered"),
    [("budget", "In other words.", True), ("unread", "Could not read moot resume.py.", False)],
)
def test_resuming_is_offered_by_the_code_and_not_the_wording(code, headline, offered):
    result = ReviewResult(id="1a", status="inconclusive", stopped_by=code, headline=headline)
    assert any("moot resume 1a" in way for way in ways_on(result)) == offered
