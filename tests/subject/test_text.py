import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.subject.text import decode


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("text", ["# café\nx = 1\n", "naïve façade à la crème, señor\n"])
def test_text_as_people_save_it(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize(
    "data", [b"\0\1\2\3", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", bytes(range(256)) * 8, bytes(64)]
)
def test_binary_is_none(data):
    assert decode(data) is None
