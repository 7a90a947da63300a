import json
import os
import pty
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from moot.api.config import user_file
from tests.support.mcp import anything, configure
from tests.support.provider import Answer
from tests.support.seats import SEATS, A, B, C, command, moot

CLAUDE, GPT, GEMINI = "anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "google:gemini-helium"
TOOLS = {name: shutil.which(name) for name in ("git", "env", "bash", "zsh", "fish")}


@pytest.fixture(autouse=True)
def programs(bare_environment, tmp_path, monkeypatch):
    """A PATH without the developer's agent CLIs."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name, path in {**TOOLS, "moot": Path(sys.executable).with_name("moot")}.items():
        if path:
            (folder / name).symlink_to(path)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def keys(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "made-up-value")


@pytest.fixture
def codex(programs):
    (programs / "codex").write_text("#!/bin/sh\nexit 1\n")
    (programs / "codex").chmod(0o755)


def written(path=None):
    return tomllib.loads((path or user_file()).read_text("utf-8"))


def test_init_writes_a_roster_and_prints_snippets_but_no_key(keys, codex):
    assert (moot("init", "--dry-run").returncode, user_file().exists()) == (0, False)
    done = moot("init")
    assert (done.returncode, written()) == (0, {"seats": [CLAUDE, GPT, GEMINI]})
    assert "--seat cli:codex" in done.stdout
    assert "claude mcp add" in done.stdout
    assert "made-up-value" not in done.stdout
    cursor = json.loads(done.stdout[done.stdout.index("{") : done.stdout.rindex("}") + 1])
    assert cursor["mcpServers"]["moot"]["env"]["GEMINI_API_KEY"] == "${env:GEMINI_API_KEY}"
    assert "already names" in moot("init").stdout


def test_an_agent_cli_sits_only_if_named(codex):
    done = moot("init")
    assert (done.returncode, "--seat cli:codex" in done.stderr, user_file().exists()) == (2, True, False)
    assert "single-lab" in moot("init", "--seat", "cli:codex").stdout
    assert written() == {"seats": ["cli:codex", "cli:codex"]}


def test_a_terminal_is_asked(keys, codex):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n\n")
    subprocess.run(command("init"), stdin=terminal, capture_output=True, check=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert written() == {"seats": ["cli:codex", CLAUDE, GEMINI]}


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_an_existing_file_loses_nothing(keys, encoding, end):
    lines = ["# café", "seats = [  # mine", '  "ollama:a", # fast', "]", "[roles.dba]", 'brief = "Indexes."']
    before = end.join(lines).encode(encoding)
    configure(before)
    assert "--force" in moot("init").stdout
    assert user_file().read_bytes() == before
    moot("init", "--force")
    assert written() == {"seats": [CLAUDE, GPT, GEMINI], "roles": {"dba": {"brief": "Indexes."}}}
    assert all(line in user_file().read_text("utf-8") for line in lines)


def test_seats_go_above_tables_and_through_a_link(keys, tmp_path):
    real = tmp_path / "dotfiles.toml"
    real.write_text('[roles.dba]\nbrief = "Indexes."')
    real.chmod(0o600)
    user_file().parent.mkdir(parents=True)
    user_file().symlink_to(real)
    moot("init")
    assert (written(real)["seats"], real.stat().st_mode & 0o777) == ([CLAUDE, GPT, GEMINI], 0o600)


def test_a_broken_file_is_left_alone(keys):
    configure("budjet = 1")
    done = moot("init", "--force")
    assert (done.returncode, "Did you mean 'budget'" in done.stderr) == (2, True)
    assert user_file().read_text() == "budjet = 1"


def test_a_project_gets_only_seats_that_it_may_choose(keys, repo):
    assert "may not choose cli:codex" in moot("init", "--project", "--seat", "cli:codex").stderr
    assert "once it is committed" in moot("init", "--project").stdout
    assert (written(repo.root / "moot.toml")["seats"], user_file().exists()) == ([CLAUDE, GPT, GEMINI], False)


def checks(done):
    return {check["name"]: (check["status"], check["detail"]) for check in done.json["checks"]}


def test_doctor_tries_each_model_once(serve):
    provider = serve(anything)
    configure(f'seats = ["{A}", "{A}", "{B}", "file:alice"]\njudge = "{C}"')
    done = moot("doctor", "--json")
    assert (done.returncode, done.json["ok"]) == (0, True)
    assert {checks(done)[name][0] for name in ("git", "store", "config", *SEATS)} == {"ok"}
    assert sorted(asked.model for asked in provider.requests if asked.schema) == sorted(SEATS)


def test_doctor_names_each_fix(serve):
    answers = {
        A: Answer(status=401, error="No."),
        B: Answer(status=404, error="Gone."),
        "chatty": "Hello!",
    }
    serve(lambda asked: answers[asked.model])
    fixes = {A: "Check OPENAI_API_KEY", B: "retired", "chatty": "schema"}
    fixes |= {"xai:grok-4.7": "Set XAI_API_KEY", "cli:codex": "not on PATH"}
    configure(f"seats = {json.dumps(list(fixes))}")
    done = moot("doctor", "--json")
    assert (done.returncode, done.json["ok"]) == (1, False)
    for seat, fix in fixes.items():
        assert checks(done)[seat][0] == "failed"
        assert fix in checks(done)[seat][1]


def test_doctor_gives_up_on_a_silent_seat(serve):
    serve(lambda asked: Answer(hang=True))
    done = moot("doctor", "--seat", A, "--timeout", 0.2)
    assert (done.returncode, "No answer in 0.2 s" in done.stdout) == (1, True)


def test_doctor_on_a_machine_with_nothing(programs):
    (programs / "git").unlink()
    Path("file").touch()
    found = checks(moot("doctor", "--json", env={"MOOT_HOME": "file"}))
    assert [found[name][0] for name in ("git", "store", "seats")] == ["failed"] * 3
    configure("budjet = 1")
    done = moot("doctor")
    assert (done.returncode, "Did you mean 'budget'" in done.stdout) == (1, True)


def test_doctor_fails_a_seat_whose_extra_is_missing():
    without = "import sys; sys.modules['xllamacpp'] = None; from moot.cli import main; main()"
    arguments = [sys.executable, "-c", without, "doctor", "--seat", "local:a/b"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 1
    assert "pip install '.[local]'" in done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("words", "expected"),
    [("do", ["doctor"]), ("review --fail-on c", ["critical"]), ("hook un", ["uninstall"])],
)
def test_completion_in_bash(words, expected):
    script = (
        f'eval "$(moot completion bash)"; COMP_WORDS=(moot {words}); COMP_CWORD={len(words.split())}\n'
        '_moot_completion moot; echo "${COMPREPLY[@]}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == expected


@pytest.mark.parametrize(
    ("shell", "script", "expected"),
    [
        ("fish", "moot completion fish | source; complete -C 'moot doc'", "doctor"),
        ("zsh", 'compdef() { echo $2; }; eval "$(moot completion zsh)"', "moot"),
    ],
)
def test_completion_in_other_shells(shell, script, expected):
    if not TOOLS[shell]:
        pytest.skip(f"{shell} is not installed")
    assert subprocess.check_output([shell, "-c", script], text=True).split()[0] == expected
