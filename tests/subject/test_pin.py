import subprocess
import sys

import pytest

from moot.core.base import MootError
from moot.core.subject import Source, Text
from moot.subject.limits import MAX_BYTES
from moot.subject.pin import patch_id, pin, policy_file, repo_id
from moot.subject.tree import Tree
from tests.support.repos import Repo
from tests.support.subjects import skipped

STAGED = Source(git="staged")
HOOK = f"""#!{sys.executable}
import sys
from moot.core.subject import Source
from moot.subject.pin import pin
head = pin(Source(git="staged")).trees.head
assert not {{"kingfisher_sdk", "unidiff", "charset_normalizer", "pathspec"}} & set(sys.modules)
open(sys.argv[0] + ".saw", "w").write(head)
"""


def names(pinned):
    return [text.name for text in pinned.texts]


@pytest.mark.parametrize("worktree", [False, True])
@pytest.mark.parametrize("how", [(), ("-a",), ("b.py",)])
def test_a_hook_pins_exactly_what_is_committed(repo, how, worktree):
    repo.commit({"a.py": "1\n", "b.py": "1\n"})
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text(HOOK)
    hook.chmod(0o755)
    if worktree:
        repo.git("worktree", "add", "../linked")
        repo.root = repo.root.parent / "linked"
    repo.stage({"a.py": "bug\n"})
    repo.write({"a.py": "fix\n", "b.py": "2\n"})
    repo.git("commit", "-m", "Change", *how)
    assert hook.with_suffix(".saw").read_text() == repo.git("rev-parse", "HEAD^{tree}")


def test_a_first_commit_from_a_subfolder_with_the_index_locked(repo):
    assert pin(STAGED).empty
    repo.stage({"a.py": "1\n", "sub/b.py": "2\n"})
    index = (repo.root / ".git/index").read_bytes()
    (repo.root / ".git/index.lock").touch()
    trees = pin(Source(cwd="sub", git="staged")).trees
    assert list(Tree(trees.root, trees.head).blobs) == ["a.py", "sub/b.py"]
    assert policy_file(trees, "a.py") is None
    assert (repo.root / ".git/index").read_bytes() == index


def test_another_repositorys_hook_variables_are_ignored(repo, tmp_path, monkeypatch):
    repo.stage({"a.py": "1\n"})
    other = Repo(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(repo.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/index"))
    assert pin(Source(cwd=str(other.root), git="staged")).empty


def test_a_git_folder_kept_elsewhere(repo, tmp_path, monkeypatch):
    repo.stage({"a.py": "1\n"})
    monkeypatch.setenv("GIT_DIR", str((repo.root / ".git").rename(tmp_path / "elsewhere")))
    trees = pin(STAGED).trees
    assert Tree(trees.root, trees.head).read("a.py") == "1\n"


def test_unstaged_is_measured_from_the_index(repo):
    repo.commit({"a.py": "1\n"})
    repo.stage({"a.py": "2\n"})
    repo.write({"a.py": "3\n"})
    trees = pin(Source(git="unstaged")).trees
    assert [Tree(trees.root, t).read("a.py") for t in (trees.policy, trees.base, trees.head)] == [
        "1\n",
        "2\n",
        "3\n",
    ]


@pytest.fixture
def forked(repo):
    repo.commit({"a.py": "1\n", "moot.toml": "old"})
    repo.git("switch", "-c", "topic")
    repo.commit({"a.py": "2\n", "moot.toml": "loosened"}, "Why it changed")
    repo.git("switch", "main")
    repo.commit({"b.py": "1\n", "moot.toml": "newest"})
    return repo


def test_a_branch_starts_at_the_merge_base_and_takes_policy_from_its_target(forked):
    pinned = pin(Source(git="branch", ref="main", head="topic"))
    assert pinned.trees.base == forked.git("rev-parse", "main~^{tree}")
    assert policy_file(pinned.trees, "moot.toml") == b"newest"
    assert pinned.message == "Why it changed"


def test_root_and_merge_commits(forked):
    root = pin(Source(git="commit", ref="main~")).trees
    assert Tree(root.root, root.base).blobs == {}
    forked.git("merge", "-X", "ours", "topic", "-m", "Merge")
    assert pin(Source(git="commit", ref="HEAD")).trees.base == forked.git("rev-parse", "HEAD^1^{tree}")


def test_an_unmerged_index_is_refused(forked):
    with pytest.raises(subprocess.CalledProcessError):
        forked.git("merge", "topic")
    with pytest.raises(MootError, match="Resolve the conflicts"):
        pin(STAGED)


@pytest.mark.parametrize("kind", ["branch", "commit"])
def test_a_shallow_clone_is_named(forked, kind):
    forked.git("clone", "--depth=1", "--no-single-branch", forked.root.as_uri(), "../shallow")
    with pytest.raises(MootError, match="--unshallow"):
        pin(Source(cwd="../shallow", git=kind, ref="origin/topic"))


@pytest.mark.parametrize("ref", ["--output=x", "nowhere", "main\nmain", "", "main..topic"])
def test_bad_refs_are_refused(forked, ref):
    with pytest.raises(MootError, match=r"not a revision|No commit"):
        pin(Source(git="branch", ref=ref))


def test_outside_a_repository():
    assert repo_id(".") == ""
    with pytest.raises(MootError, match="not a git repository"):
        pin(STAGED)
    with pytest.raises(MootError, match=r"Cannot read gone\.py"):
        pin(Source(paths=("gone.py",)))
    assert pin(Source(texts=(Text("stdin", b" \n"),))).empty


def test_no_cwd_means_no_access(repo):
    repo.commit({"a.py": "1\n"})
    assert pin(Source(cwd=None, texts=(Text("chat", "hello"),))).trees is None
    for source in (Source(cwd=None, paths=("a.py",)), Source(cwd=None, git="staged")):
        with pytest.raises(MootError, match="cannot be read here"):
            pin(source)


def test_a_document_comes_with_the_working_tree(repo):
    repo.commit({"a.py": "1\n", "docs/plan.md": "Plan\n"})
    source = Source(cwd="docs", paths=("plan.md",))
    first = pin(source)
    assert first.digest == pin(source).digest
    repo.write({"a.py": "2\n"})
    second = pin(source)
    assert names(second) == ["docs/plan.md"]
    assert second.trees.base == second.trees.head
    assert Tree(second.trees.root, second.trees.head).read("a.py") == "2\n"
    assert policy_file(second.trees, "a.py") == b"1\n"
    assert first.digest != second.digest


@pytest.mark.parametrize("in_repository", [True, False])
def test_a_folder_respects_gitignore_and_follows_no_link(repo, in_repository):
    repo.write(
        {".gitignore": "*.log\n", "app/a.py": "1\n", "app/x.log": "x", "app/.env": "A=1", "../outside": "x"}
    )
    (repo.root / "app/link").symlink_to("../../outside")
    if not in_repository:
        (repo.root / ".git").rename(repo.root.parent / "gone")
    pinned = pin(Source(paths=("app",)))
    assert names(pinned) == ["app/a.py"]
    assert list(skipped(pinned)) == ["app/.env", "app/link"]


@pytest.mark.parametrize("path", ["../outside", "link", "x.log", ".git/config", ".git", ".env"])
def test_confinement(repo, path):
    repo.write({".gitignore": "*.log\n", "x.log": "x", ".env": "A=1", "../outside": "x", "a.py": "1\n"})
    (repo.root / "link").symlink_to("../outside")
    assert names(pin(Source(paths=("a.py",), confined=True))) == ["a.py"]
    with pytest.raises(MootError, match=r"outside the project|ignore"):
        pin(Source(paths=(path,), confined=True))


def test_too_much_is_refused():
    with pytest.raises(MootError, match="8 MB"):
        pin(Source(texts=(Text("stdin", b"x" * (MAX_BYTES + 1)),)))


def test_skip_brings_a_folder_under_the_limit(repo):
    repo.write({"app/a.py": "1\n", "app/small.csv": "1,2\n"})
    source = Source(paths=("app",))
    assert names(pin(source, lambda _: ["*.csv"])) == ["app/a.py", "app/small.csv"]  # To scan for secrets.
    repo.write({"app/large.csv": b"x" * MAX_BYTES})
    pinned = pin(source, lambda _: ["*.csv"])
    assert (names(pinned), list(skipped(pinned))) == (["app/a.py"], ["app/large.csv", "app/small.csv"])
    with pytest.raises(MootError, match="8 MB"):
        pin(source, lambda _: ["*.json"])


def test_repo_id_is_shared_by_worktrees_and_folders(repo, tmp_path):
    repo.commit({"sub/a.py": "1\n"})
    repo.git("worktree", "add", "../linked")
    assert (
        repo_id(".")
        == repo_id("sub")
        == repo_id("../linked/sub")
        != repo_id(str(Repo(tmp_path / "other").root))
    )


def test_patch_id_survives_a_rebase_but_no_edit(repo):
    def patched(head, line, image=b"\0a"):
        text = head + "def f():\n" + "    pass\n" * 9
        repo.commit({"a.py": text, "a.png": b"\0", "other": head + line + repr(image)})
        repo.stage({"a.py": text + line, "a.png": image})
        return patch_id(pin(STAGED).trees)

    first = patched("", "    go()\n")
    assert first == patched("import os\n\n", "    go()\n")
    assert first != patched("", "go()\n")
    assert first != patched("", "    go()\n", b"\0b")
