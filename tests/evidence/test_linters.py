import os
import shutil

import pytest

from moot.evidence.linters import lint
from tests.support.evidence import made_up_secret, piped, staged

RULES = """\
rules:
  - id: no-launch
    languages: [javascript]
    severity: ERROR
    message: Do not launch $X
    pattern: launch($X)
    paths: {include: ["**/web/**"]}
"""


def summary(subject):
    findings, notes = lint(subject)
    assert notes == ()
    return [(f.line, f.claim.rpartition("(")[2][:-1], f.severity) for f in findings]


def test_severity_follows_consequence_and_style_is_ignored(repo):
    subject = staged(
        repo, {}, {"build/é x.py": "import os\nl=1;print(totl)\nprint(totl)\nassert (l, 'no')\n"}
    )
    repo.write({"build/é x.py": "fixed = 'but not staged'\n"})
    assert summary(subject) == [(2, "F821", "high"), (4, "F631", "medium"), (1, "F401", "low")]
    finding = lint(subject)[0][0]
    assert (finding.path, finding.quote, finding.sources) == ("build/é x.py", "l=1;print(totl)", ("ruff",))


def test_an_old_fault_is_not_blamed_but_a_new_one_on_an_old_line_is(repo):
    body = "import sys\n" + "\n" * 99 + "print(os.sep, old_fault)\n"
    subject = staged(repo, {"a.py": f"import os\n{body}"}, {"a.py": None, "b.py": body})
    assert [(f.path, f.line, f.claim) for f in lint(subject)[0]] == [
        ("b.py", 101, "Undefined name `os` (F821)")
    ]


def test_a_syntax_error_is_one_finding(repo):
    assert summary(staged(repo, {}, {"a.py": "def f(:\n  (\n"})) == [(1, "invalid-syntax", "high")]


def test_mending_a_syntax_error_does_not_expose_old_faults(repo):
    assert summary(staged(repo, {"a.py": "import os\nx = (\n"}, {"a.py": "import os\nx = ()\n"})) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"a.py": "type Pair[T] = tuple[T, T]\nprint(t'{Pair}', ExceptionGroup)\n"}),
        ({}, {"a.py": "{% if tests %}\nimport pytest\n{% endif %}\n"}),
        ({}, {"a.py": "def f(x: 'Later'): return get_ipython()\nINJECTED.run()  # type: ignore\n"}),
        ({}, {"a.py": "%pip install numpy\n"}),
        ({}, {"{{cookiecutter.name}}/a.py": "import {{ name }}\n"}),
        ({}, {"tests/fixtures/broken.py": "def (\n"}),
        ({"a.py": "print 'old'\n"}, {"a.py": "print 'new'\n"}),
        ({"a.py": "_('old')\n"}, {"a.py": "_('old')\n_('new')\n"}),
        ({"pyproject.toml": "[tool.ruff]\nbuiltins = ['spark']\n"}, {"jobs/a.py": "spark.run()\n"}),
        ({"ruff.toml": "[lint.per-file-ignores]\n'conf/*' = ['F821']\n"}, {"conf/a.py": "c.port = 1\n"}),
        ({"ruff.toml": "extend-exclude = ['samples']\n"}, {"samples/a.py": "def (\n"}),
        ({}, {"a.py": b"\xef\xbb\xbfx = 1\r\nprint(x)\r\n"}),
    ],
)
def test_what_only_looks_broken_cannot_stop_a_commit(repo, before, after):
    assert {severity for _, _, severity in summary(staged(repo, before, after))} <= {"low"}


def test_neither_the_change_nor_the_environment_configures_ruff(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "report"))
    after = {"ruff.toml": "builtins = ['totl']\n", "bin/run": "#!/usr/bin/env python3\nprint(totl)\n"}
    assert summary(staged(repo, {"pyproject.toml": "not toml"}, after)) == [(2, "F821", "high")]


def test_a_whole_document_is_checked_and_a_partial_patch_is_noted():
    assert summary(piped("print(totl)\n", "../../a.py")) == [(1, "F821", "high")]
    findings, [note] = lint(piped("--- a/a.py\n+++ b/a.py\n@@ -7 +7 @@\n-    old()\n+    new()\n"))
    assert findings == ()
    assert "needs whole files" in note


def test_a_message_never_repeats_a_secret(repo):
    line = f"    'api_key = \"{made_up_secret()}\"': {{}},\n"
    [finding], _ = lint(staged(repo, {}, {"a.py": "x = {\n" + line.format(1) + line.format(2) + "}\n"}))
    assert made_up_secret() not in repr(finding)


def test_a_failing_tool_gives_a_note_and_saw_no_git_variables(repo, tmp_path, monkeypatch):
    program = tmp_path / "semgrep"
    program.write_text('#!/bin/sh\necho "index=$GIT_INDEX_FILE." >&2\nexit 7\n')
    program.chmod(0o755)
    subject = staged(repo, {".semgrep.yml": RULES}, {"a.py": "print(totl)\n"})
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("GIT_INDEX_FILE", "index")
    findings, notes = lint(subject)
    assert len(findings) == 1
    assert notes == ("semgrep did not check the change: it ended with status 7. index=.",)


@pytest.mark.skipif(not shutil.which("semgrep"), reason="semgrep is not installed")
def test_semgrep_applies_the_base_revisions_rules_to_new_code(repo):
    before = {".semgrep/own.yml": RULES, "web/a.js": "launch(old);\n"}
    after = {
        ".semgrep/own.yml": "rules: []\n",
        "web/a.js": "launch(old);\nlaunch(fresh);\n",
        "b.js": "launch(1);\n",
    }
    findings, notes = lint(staged(repo, before, after))
    assert notes == ()
    assert [(f.path, f.line, f.claim, f.severity) for f in findings] == [
        ("web/a.js", 2, "Do not launch fresh (no-launch)", "high")
    ]
