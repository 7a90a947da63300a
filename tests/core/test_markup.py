import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.core.markup import code, escape, fence, visible

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"\\`*_[]()<>!&#|~$:@-+=.1a \t\n\r\x1b\u202e",
    "```",
    "    ",
    "&lt;",
    "<b>",
    "<!--",
    "1. ",
    "::",
    "://",
]
markup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text()


@given(markup)
def test_escaped_text_renders_as_paragraphs_of_the_same_words(text):
    page = re.sub("</?p>", "", MARKDOWN.render(escape(text)))
    assert "<" not in page
    assert unescape(page).replace("\u2060", "").split() == visible(text).replace("\u2060", "").split()


@given(markup)
def test_nothing_closes_a_fence_or_a_span(text):
    [block, *after] = MARKDOWN.parse(fence(text) + "\n\nafter")
    assert (block.content.rstrip(), after[1].content) == (visible(text).rstrip(), "after")
    assert [token.type for token in MARKDOWN.parseInline(code(f"a{text}"))[0].children] == ["code_inline"]


@given(markup)
def test_visible_text_is_left_alone(text):
    assert visible(visible(text)) == visible(text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("arr[i] [/x] std::max naïve 日本語 👩‍💻\n\tnext", "arr[i] [/x] std::max naïve 日本語 👩‍💻\n\tnext"),
        ("\x1b[2Ja\rb\r\nc\x9b", "\\x1b[2Ja\\rb\nc\\x9b"),
        ("a\u202eb\udc80", "a\\u202eb\\udc80"),
        ("a\n  ::error::x ##[error]y", "a\n  \\::error::x ##\\[error]y"),
    ],
)
def test_visible(text, shown):
    assert visible(text) == shown


@pytest.mark.parametrize(
    "live", ["@octocat", "#12", "GH-12", ":smile:", "https://example.com", "www.example.com"]
)
def test_what_github_would_link_is_broken_up(live):
    assert live not in escape(f"see {live} now")


def test_ordinary_prose_stays_readable_in_the_file():
    prose = "Don't call issue_refund (twice): it costs 1.5 times more - a lot!"
    assert escape(prose) == prose
