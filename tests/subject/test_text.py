import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.subject.text import decode
from moot.subject.tree import Tree
from tests.support.subjects import by_path, staged


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("text", ["# café\nx = 1\n", "naïve façade à la crème, señor\n"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_text_as_people_save_it(text, encoding, ending):
    assert decode(text.replace("\n", ending).encode(encoding)) == text


def test_a_lone_cr_ends_a_line_only_where_no_lf_does():
    assert decode(b"a\rb\n") == "a\nb\n"
    assert decode(b"a\rb\nc\n") == "a\rb\nc\n"


def test_a_change_to_a_file_with_cr_endings_reads_like_a_clean_one(repo):
    repo.commit({"lf.py": "a\nb\nc\n", "cr.py": "a\rb\rc\r"})
    repo.stage({"lf.py": "a\nB\nc\n", "cr.py": "a\rB\rc\r"})
    files = by_path(staged())
    assert files["cr.py"].text == files["lf.py"].text


@pytest.mark.parametrize(
    "data", [b"\0\1\2\3", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", bytes(range(256)) * 8, bytes(64)]
)
def test_binary_is_none(data):
    assert decode(data) is None


def test_a_switch_to_cr_endings_is_stated_and_a_search_numbers_its_lines(repo):
    repo.commit({"run.sh": "one\ntwo\n"})
    repo.stage({"run.sh": "one\rthree\r"})
    subject = staged()
    assert "line endings changed to CR)" in subject.files[0].text
    assert ("run.sh", 2, "three") in Tree(subject.trees.root, subject.trees.head).grep(["three"])
