import pytest

from moot.core.finding import Finding
from moot.evidence.lookups import Library
from moot.evidence.undefined import definition_of
from tests.support.evidence import NONSENSE, staged

FILES = {
    "app.py": """\
import os.path
from lib import (
    fetch,
    original as alias,
)
if TYPE_CHECKING:
    from lib import Typed
LIMIT = 3
early = late()
def late(): ...
def helper(): ...
class Store:
    def flush(self): ...
    def run(self):
        return 0
class Other:
    def close(self): ...
""",
    "app.ts": """\
import { render, type Props } from "lib";
let user;
function format() {}
function main() {
  return 0;
}
""",
    "pkg/a.go": "package pkg\nfunc (s *Server) Run() {\n\treturn\n}\n",
    "pkg/b.go": "package pkg\nfunc parse() {}\nfunc (s *Server) stop() {}\n",
    "pkg/b_test.go": "package pkg\nfunc fixture() {}\n",
    "other/c.go": "package other\nfunc distant() {}\n",
}
LINES = {"app.py": 15, "app.ts": 5, "pkg/a.go": 3}


@pytest.fixture
def check(repo):
    library = Library(staged(repo, FILES, {"notes.txt": "A change\n"}))

    def where(path, quote, claim, line=None):
        line = line or LINES.get(path)
        finding = Finding(path=path, line=line, quote=quote, claim=claim, severity="high", probability=0.9)
        spot = definition_of(finding, library)
        return spot and f"{spot.path}:{spot.line}"

    return where


def test_a_name_that_is_in_reach_is_found(check):
    cases = [
        ("app.py", "helper()", "`helper` is not defined, so this raises NameError.", "app.py:11"),
        ("app.py", "helper()", "helper() is undefined and will fail when called.", "app.py:11"),
        ("app.py", "helper()", "Calls `helper`, which does not exist in this module.", "app.py:11"),
        ("app.py", "helper()", "Call to undefined function 'helper'.", "app.py:11"),
        ("app.py", "helper()", "The helper function isn't defined anywhere.", "app.py:11"),
        ("app.py", "helper(LIMIT)", "`LIMIT` and `helper` are never defined or imported.", "app.py:8"),
        ("app.py", "fetch()", "fetch is used but never imported.", "app.py:3"),
        ("app.py", "alias()", "Missing import for `alias`.", "app.py:4"),
        ("app.py", "os.getcwd()", "os is not imported.", "app.py:1"),
        ("app.py", "self.flush()", "The method `flush` does not exist.", "app.py:13"),
        ("app.ts", "format()", "format is undefined.", "app.ts:3"),
        ("app.ts", "render()", "`render` is not imported.", "app.ts:1"),
        ("pkg/a.go", "parse()", "parse is undefined, so the package does not compile.", "pkg/b.go:2"),
        ("pkg/a.go", "s.stop()", "s.stop is not defined.", "pkg/b.go:3"),
    ]
    assert [(*case[:3], check(*case[:3])) for case in cases] == cases


def test_true_and_other_claims_are_left_alone(check):
    cases = [
        ("app.py", "missing()", "`missing` is not defined."),
        ("app.py", "helper(missing)", "`helper` and `missing` are not defined."),
        ("app.py", "helper(missing)", "`helper` is not defined, and `missing` is not defined."),
        ("app.py", "helper()", "`helper` is undefined when the list is empty."),
        ("app.py", "helper()", "`helper` is not defined for negative numbers."),
        ("app.py", "helper()", "The result of helper is undefined."),
        ("app.py", "helper()", "`helper` is used before it is defined."),
        ("app.py", "early = late()", "`late` is not defined.", 9),
        ("app.py", "Typed()", "`Typed` is not imported."),
        ("app.py", "original()", "`original` is not imported."),
        ("app.py", "path.join()", "`path` is not imported."),
        ("app.py", "fetch,", "`fetch` is not defined.", 3),
        ("app.py", "fetch()", "`fetch` does not exist."),
        ("app.py", "fetch()", "`fetch` is not defined in lib."),
        ("app.py", "flush()", "`flush` is not defined."),
        ("app.py", "self.helper()", "`helper` is not defined."),
        ("app.py", "self.close()", "`close` does not exist."),
        ("app.py", "peer.flush()", "`flush` does not exist."),
        ("app.ts", "user.name", "`user` is undefined."),
        ("app.ts", "format().length", "format() is undefined."),
        ("pkg/a.go", "fixture()", "fixture is undefined."),
        ("pkg/a.go", "distant()", "distant is undefined."),
        *((text, text, f"{text} is not defined") for text in NONSENSE),
    ]
    assert [case for case in cases if check(*case)] == []
