import re

import pytest
from markdown_it import MarkdownIt

from moot.report import markdown
from tests.support.results import FINDINGS, hostile, review, samples

RENDERER = MarkdownIt("commonmark").enable("table")
OWN_TAGS = {
    "h2",
    "h3",
    "h4",
    "p",
    "ul",
    "li",
    "strong",
    "code",
    "pre",
    "sub",
    "details",
    "summary",
    "blockquote",
}
OWN_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


def tags(text):
    return re.findall(r"<(/?[^\s>]*)", RENDERER.render(text))


def test_the_findings_show_and_the_details_fold():
    text = markdown.render(review())
    unfolded = re.sub(r"<details>.*?</details>", "", text, flags=re.DOTALL)
    assert text.startswith("## moot: CHANGES REQUESTED\n")
    assert "| openai:gpt | APPROVE | → CHANGES REQUESTED |" in unfolded
    assert "`billing/refund.py:42`" in unfolded
    for detail in ("never imported", "A tidy rename", "The gateway may refuse"):
        assert detail in text
        assert detail not in unfolded


@pytest.mark.parametrize("name", samples())
def test_markup_in_any_field_adds_no_element_and_pings_nobody(name):
    text = markdown.render(hostile(samples()[name]))
    found = tags(text)
    assert {tag.lstrip("/") for tag in found} <= OWN_TAGS
    assert found.count("details") == found.count("/details")
    assert found.count("h2") == 1
    prose = re.sub(r"<code>.*?</code>", "", RENDERER.render(text), flags=re.DOTALL)
    assert "arr[i] [/x] &lt;script&gt;" in prose
    assert not re.search("@octocat|#12", prose)


def test_a_limit_drops_whole_blocks_and_says_so():
    result = review(findings=FINDINGS * 60, single_lab=True)
    text = markdown.render(result, limit=5000)
    assert 4000 < len(text.encode()) <= 5000
    for expected in ("CHANGES REQUESTED", "single-lab", "F1 · high", "<strong>Shortened to fit."):
        assert expected in RENDERER.render(text)
    assert tags(text).count("details") == tags(text).count("/details")
    assert markdown.render(review(), limit=60_000) == markdown.render(review())
