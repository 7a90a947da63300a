import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.subject import Source
from moot.subject.freeze import freeze
from moot.subject.pin import pin
from moot.subject.tree import Tree
from tests.support.secrets import github_token
from tests.support.subjects import by_path, piped

PATCH = "--- a/a.py\n+++ b/a.py\n@@ -10,2 +10,2 @@\n keep\n-old\n+new\n"


@pytest.fixture
def changed(repo):
    repo.commit({"a.py": "1\n", "old name.py": "same\n" * 9, "gone.py": "bye\n"})
    files = {"a.py": "2\n", "old name.py": None, "é new.py": "same\n" * 9, "gone.py": None, "é.py": "hi\n"}
    repo.commit(files, "Reassuring words\n\n- A list")
    return repo


@pytest.mark.parametrize("cwd", [".", None])
@pytest.mark.parametrize("command", ["show", "show --color=always", "format-patch -1 --stdout"])
def test_a_commit_as_text(changed, command, cwd):
    subject = piped(changed.git(*command.split()), cwd)
    assert {path: (file.status, file.old_path) for path, file in by_path(subject).items()} == {
        "a.py": ("modified", ""),
        "é new.py": ("renamed", "old name.py"),
        "gone.py": ("deleted", ""),
        "é.py": ("added", ""),
    }
    assert "Reassuring words" in subject.message
    assert (subject.trees is None) == (cwd is None)


@pytest.mark.parametrize("applied", [True, False])
def test_a_patch_that_fits_gets_real_trees(changed, applied):
    patch = changed.git("show") + "\n"
    if not applied:
        changed.git("revert", "--no-edit", "HEAD")
    trees = piped(patch).trees
    assert [Tree(trees.root, t).read("a.py") for t in (trees.policy, trees.base, trees.head)] == [
        "1\n",
        "1\n",
        "2\n",
    ]
    assert changed.git("status", "--short") == ""


def test_an_applied_patch_takes_no_policy_from_the_working_tree(repo):
    repo.commit({"a.py": "1\n", "moot.toml": ""})
    repo.write({"a.py": "2\n", "new file.py": "3\n", "moot.toml": 'skip = ["*.py"]\n'})
    repo.git("add", "-A")
    trees = piped(repo.git("diff", "--cached", "--", "*.py") + "\n").trees
    assert (trees.base != trees.head, trees.policy) == (True, repo.git("rev-parse", "HEAD^{tree}"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_patch_that_does_not_fit_gets_none(changed, encoding):
    subject = piped(PATCH.replace("new", github_token()).replace("\n", "\r\n").encode(encoding))
    assert subject.trees is None
    assert subject.files[0].text == "@@ -10,2 +10,2 @@\n keep\n-old\n+[secret masked]\n"
    assert [finding.line for finding in subject.secrets] == [11]


@pytest.mark.parametrize(
    "text",
    [PATCH + "+uncounted\n", PATCH.replace("+new\n", ""), f"# Plan\n{PATCH}", PATCH + "diff --cc b.py\n"],
)
def test_anything_else_is_reviewed_whole(text):
    [file] = piped(text).files
    assert (file.status, file.text) == ("whole", text)


PIECES = [
    *PATCH.splitlines(),
    "",
    "diff --git a/a.py b/a.py",
    "@@ -0,0 +1 @@",
    "@@ -1,0 +1,0 @@",
    "\\ No newline",
]


@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from([*PIECES, "+marker", "\r"])), max_size=4))
def test_a_damaged_patch_loses_no_added_line(insertions):
    lines = PATCH.splitlines()
    for at, line in insertions:
        lines.insert(at, line)
    subject = piped("\n".join(lines) + "\n", None)
    assert "".join([subject.message, *(file.text for file in subject.files)]).count("+marker") == lines.count(
        "+marker"
    )


def test_a_missing_final_newline_is_kept():
    text = PATCH + "\\ No newline at end of file\n"
    assert piped(text).files[0].text == text[text.index("@@") :]


@pytest.mark.parametrize("target", ["keep\nold\n", "something else\n"])
def test_in_a_folder_a_patch_is_just_a_file_unless_it_is_named_too(repo, target):
    repo.commit({"a.py": target, "patches/fix.patch": PATCH})
    subject = freeze(pin(Source(paths=("patches",))))
    assert [(file.path, file.text) for file in subject.files] == [("patches/fix.patch", PATCH)]
    assert subject.trees.base == subject.trees.head
    for paths in (("patches", "patches/fix.patch"), ("patches/fix.patch", "patches")):
        assert list(by_path(freeze(pin(Source(paths=paths))))) == ["a.py"]
