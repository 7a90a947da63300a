from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from moot.core.subject import File, Subject
from moot.subject.split import split
from tests.support.subjects import rows

LINES = st.builds(lambda text, times: text * times, st.text("ab@+- \f", max_size=8), st.integers(1, 40))
LIMITS = st.integers(100, 600)


def pieces(file, limit):
    parts = split(Subject(title="t", files=(file,)), limit)
    assert all(0 < part.size <= limit for part in parts)
    return [piece for part in parts for piece in part.files]


def numbered(files):
    text = defaultdict(str)
    for row in (row for file in files for row in rows(file)):
        text[row.text[0], row.old * (row.text[0] != "+"), row.new * (row.text[0] != "-")] += row.text[1:-1]
    return list(text.items())


def test_what_fits_is_left_alone():
    subject = Subject(title="t", files=(File(path="a", status="whole", text="x"),))
    assert split(subject, 1) == [subject]


def test_related_files_stay_together():
    paths = ["src/api/a.py", "src/db/b.py", "src/db/c.py", "tests/test_a.py", "web/d.test.ts", "web/d.ts"]
    subject = Subject(
        title="t", files=tuple(File(path=path, status="whole", text="x" * 100) for path in paths)
    )
    assert [[file.path for file in part.files] for part in split(subject, 300)] == [
        ["src/api/a.py", "tests/test_a.py"],
        ["src/db/b.py", "src/db/c.py"],
        ["web/d.test.ts", "web/d.ts"],
    ]


@given(
    st.lists(st.from_regex(r"([ab]/){0,2}(test_)?[xy]\.py", fullmatch=True), min_size=1, unique=True), LIMITS
)
def test_no_file_is_lost(paths, limit):
    subject = Subject(
        title="t", files=tuple(File(path=path, status="whole", text="x" * 90) for path in paths)
    )
    parts = split(subject, limit)
    assert max(part.size for part in parts) <= limit
    assert sorted(file.path for part in parts for file in part.files) == sorted(paths)


@given(st.lists(LINES, min_size=2), LIMITS)
def test_a_document_loses_nothing(lines, limit):
    seen = ""
    for piece in pieces(File(path="a", status="whole", text="\n".join(lines)), limit):
        assert piece.first_line == seen.count("\n") + 1
        seen += piece.text
    assert seen == "\n".join(lines)


@given(
    st.lists(st.lists(st.tuples(st.sampled_from(" +-"), LINES), min_size=1), min_size=1, max_size=4), LIMITS
)
def test_a_diff_loses_nothing_and_keeps_its_numbers(hunks, limit):
    text = ""
    for number, hunk in enumerate(hunks, 1):
        old, new = (sum(mark in marks for mark, _ in hunk) for marks in (" -", " +"))
        text += f"@@ -{number}000,{old} +{number}500,{new} @@ def f():\n"
        text += "".join(f"{mark}{line}\n" for mark, line in hunk)
    file = File(path="a", status="modified", text=text)
    assert numbered(pieces(file, limit)) == numbered([file])
