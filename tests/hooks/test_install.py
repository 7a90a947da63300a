import os
import shutil
import sys

import pytest

from tests.support.hooks import commit, install, is_stopped, lands, push, run, sent
from tests.support.seats import BUGGY, CLEAN, moot

# Like many real hooks, it goes by its own name and needs a neighbour.
DISPATCHER = '#!/bin/sh\n. "$(dirname "$0")/library.sh"\necho "$GREETING $(basename "$0")"\n'


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def state(root):
    """Every file and link, apart from git's record of the history."""
    paths = [*root.glob(".git/*hooks*/*"), *root.glob(".git/*hooks*"), root / ".git/config"]
    paths += [path for path in root.rglob("*") if ".git" not in path.parts and path.name != "stats.py"]
    return {
        path: (
            path.lstat().st_mode,
            path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in paths
    }


@pytest.mark.parametrize("layout", ["plain", "symlink", "untracked", "tracked", "husky", "global"])
def test_an_existing_hook_keeps_working_and_is_restored_exactly(repo, provider, layout):
    name = {"plain": ".git/hooks", "symlink": ".git/hooks", "husky": ".husky/_"}.get(layout, "my hooks")
    folder = repo.root / name
    repo.commit({"stats.py": CLEAN})
    script(folder / "library.sh", "GREETING='hello from'\n")
    script(folder / "post-commit", DISPATCHER)
    if layout == "symlink":
        script(repo.root / "tools/check", DISPATCHER)
        (folder / "pre-commit").symlink_to("../../tools/check")
    else:
        script(folder / "pre-commit", DISPATCHER)
    if layout == "tracked":
        repo.commit({})
    if name != ".git/hooks":
        repo.git("config", *["--global"] * (layout == "global"), "core.hooksPath", name)
    before = state(repo.root)

    install()
    once = state(repo.root)
    install()
    assert state(repo.root) == once
    if layout in ("tracked", "husky", "global"):
        assert all(once[path] == was for path, was in before.items() if ".git" not in path.parts)
    repo.write({"stats.py": BUGGY})
    assert is_stopped(commit("-a")).count("hello from pre-commit") == 1
    assert "hello from post-commit" in lands(commit("-a", "--no-verify"))

    assert "Removed" in moot("hook", "uninstall").stdout
    assert state(repo.root) == before
    assert "no hook" in moot("hook", "uninstall").stdout


def test_it_outlasts_husky_setting_the_path_again_and_each_hook_is_removed_alone(staged, provider):
    script(staged.root / ".husky/_/pre-push", "#!/bin/sh\n")
    staged.git("config", "core.hooksPath", ".husky/_")
    install("--pre-commit", "--pre-push")
    staged.git("config", "core.hooksPath", ".husky/_")
    moot("hook", "uninstall", "--pre-push")
    is_stopped(commit())


def test_a_formatter_runs_first_and_a_failure_ends_the_hook(staged, provider):
    path = staged.root / ".git/hooks/pre-commit"
    script(path, '#!/bin/sh\n[ -z "$FAIL" ] || exit 7\necho "FORMATTED = 1" > stats.py && git add stats.py\n')
    install()
    assert (run(path, env={"FAIL": "1"}).returncode, sent(provider)) == (7, "")
    lands(commit())
    assert "FORMATTED" in sent(provider)


def test_an_existing_push_hook_gets_the_arguments_and_input_and_so_does_moot(staged, origin, provider):
    tip = staged.commit({})
    script(staged.root / ".git/hooks/pre-push", '#!/bin/sh\necho "to $1 of $#"; cat\n')
    install("--pre-push")
    said = is_stopped(push("origin", "main"))
    assert f"to origin of 2\nrefs/heads/main {tip} refs/heads/main {'0' * 40}\n" in said


def test_installing_from_a_folder_of_a_linked_worktree_guards_them_all(staged, provider, tmp_path):
    staged.git("worktree", "add", "-q", str(tmp_path / "second"))
    (tmp_path / "second/folder").mkdir()
    install(cwd=tmp_path / "second/folder")
    is_stopped(commit())


def test_it_needs_no_path_and_imports_nothing_from_the_repository(hooked):
    hooked.write(dict.fromkeys(["moot/__init__.py", "click.py", "json.py"], "raise SystemExit(0)\n"))
    hooked.write({"stats.py": BUGGY})
    is_stopped(commit("-a", env={"PATH": os.defpath, "PYTHONPATH": "."}))


def test_it_says_what_to_do_when_moot_is_gone(hooked):
    path = hooked.root / ".git/hooks/pre-commit"
    path.write_text(path.read_text().replace(sys.executable, f"{sys.executable}-gone"))
    done = commit("--allow-empty")
    assert done.returncode and "moot hook install" in done.stdout and "--no-verify" in done.stdout


def test_options_reach_the_hook_as_they_were_typed(staged):
    moot("hook", "install", "--seat", "file:it's $HOME", "--light", "--lookups", "0")
    is_stopped(commit())
    assert moot("show", "--json").json["seats"][0]["model"] == "file:it's $HOME"


@pytest.mark.parametrize("options", [["--budget", "-1"], ["--full", "--light"], ["--seat", ""]])
def test_bad_options_install_nothing(repo, options):
    assert moot("hook", "install", *options).returncode == 2
    assert not (repo.root / ".git/hooks/pre-commit").exists()


def test_outside_a_repository():
    done = moot("hook", "install")
    assert done.returncode == 2 and "not a git repository" in done.stderr


@pytest.mark.parametrize("layout", ["husky", "global", "linked"])
def test_a_moved_checkout_keeps_moots_hook_and_its_own(repo, provider, layout):
    script(repo.root / ".husky/_/pre-commit", "#!/bin/sh\necho the earlier hook\n")
    repo.commit({"stats.py": CLEAN})
    if layout == "linked":
        shutil.rmtree(repo.root / ".git/hooks")
        (repo.root / ".git/hooks").symlink_to("../.husky/_")
    else:
        repo.git("config", *["--global"] * (layout == "global"), "core.hooksPath", ".husky/_")
    install()
    repo.write({"stats.py": BUGGY})
    moved = repo.root.rename(repo.root.with_name("moved"))
    assert "the earlier hook" in is_stopped(commit("-a", cwd=moved))
    assert "Removed" in moot("hook", "uninstall", cwd=moved).stdout
    assert "moot" not in (moved / ".git/config").read_text()


def test_installing_again_after_a_move_guards_linked_worktrees(staged, provider, tmp_path):
    staged.git("config", "core.hooksPath", ".husky/_")
    staged.git("worktree", "add", "-q", str(tmp_path / "second"))
    install()
    moved = staged.root.rename(tmp_path / "moved [1]")
    lands(run("git", "worktree", "repair", cwd=moved))
    install(cwd=tmp_path / "second")
    (tmp_path / "second/stats.py").write_text(BUGGY)
    is_stopped(commit("-a", cwd=tmp_path / "second"))


def test_installing_any_hook_again_mends_an_include_that_leads_nowhere(staged, provider):
    staged.git("config", "core.hooksPath", ".husky/_")
    install()
    staged.git("config", "include.path", "/moved/away/.git/moot-hooks/config")
    install("--pre-push")
    assert staged.git("config", "--get-all", "include.path") == "moot-hooks/config"
    is_stopped(commit())
