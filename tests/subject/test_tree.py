from moot.subject.git import without_git_variables
from moot.subject.tree import Hit, Tree
from tests.support.secrets import github_token


def test_search_finds_odd_names_whatever_the_attributes(repo):
    files = {
        ".gitattributes": "* binary\n",
        "a\nb:é.py": "x\r\nneedle\r\n",
        "caf\udce9": "needle\n",
        "b": b"\0needle",
    }
    tree = Tree(str(repo.root), repo.commit(files))
    assert tree.grep(["needle"]) == [Hit("a\nb:é.py", 2, "needle"), Hit("caf\\xe9", 1, "needle")]
    assert tree.read("caf\\xe9") == "needle\n"
    assert tree.grep([""]) == []


def test_reads_are_masked_and_follow_no_link(repo):
    (repo.root.parent / "outside").write_text("private")
    (repo.root / "link").symlink_to("../outside")
    tree = Tree(str(repo.root), repo.commit({"a.py": f"key = '{github_token()}'\n"}))
    assert tree.masked("a.py") == "key = '[secret masked]'\n"
    assert tree.read("link") == "../outside"
    assert tree.read("../outside") is None


def test_children_do_not_inherit_a_hooks_variables():
    assert without_git_variables({"GIT_INDEX_FILE": "x", "GIT_DIR": "y", "HOME": "z"}) == {"HOME": "z"}
