from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.reply import Lookup
from moot.core.subject import File, Subject
from moot.evidence.lookups import Library
from tests.support.evidence import NONSENSE, made_up_secret, piped, staged

KINDS = ("read", "before", "search", "definition", "callers")
STORE = """\
class Cache:
    def save(self):
        return "cached"


class Store:
    @retry
    def save(self, item):
        checked = item.check()

        return write(checked)

    def other(self):
        return saved
"""
BEFORE = {
    ".gitignore": "ignored.txt\n",
    "src/store.py": STORE,
    "src/app.py": "def main():\n    store.save(1)\n    return 0\n",
    "src/gone.py": "def legacy():\n    return 1\n",
    "a_tests/test_store.py": "def test_it():\n    store.save(2)\n",
    "README.md": "Call save.\n",
    "vendor/lib.py": "store.save(3)\n",
    "yarn.lock": "save\n",
    "bundle.js": "x();" * 1000 + "save()\n",
    "logo.png": b"\x89PNG\0\0\0",
    "long.txt": "".join(f"line {n} of a long file\n" for n in range(1, 2001)),
    "deploy.yml": "retries: 3\nlimits:\n  cpu: 2\nother: 1\n",
    ".env": "DOOR=private words\n",
    "settings.py": f'api_key = "{made_up_secret()}"\n',
}
AFTER = {"src/app.py": "def main():\n    store.save(5)\n    return 0\n", "src/gone.py": None}


@pytest.fixture
def library(repo):
    return Library(staged(repo, BEFORE, AFTER))


@pytest.fixture
def ask(library):
    return lambda kind, query="", **rest: library.answer([Lookup(kind=kind, query=query, **rest)])


def test_reads_come_from_the_frozen_trees(repo, ask):
    repo.write({"src/app.py": "unstaged\n"})
    assert ask("read", path="src/app.py", start=2, end=2) == (
        "## read src/app.py lines 2-2\nsrc/app.py (3 lines)\n2|     store.save(5)"
    )
    assert "2|     store.save(1)" in ask("before", path="app.py")
    assert ask("read", path="long.txt", start=3, end=2).endswith(
        "2| line 2 of a long file\n3| line 3 of a long file"
    )


def test_no_answer_says_why(ask):
    assert "deletes it" in ask("read", path="src/gone.py")
    assert "binary" in ask("read", path="logo.png")
    assert "no such lines (3 lines)" in ask("read", path="src/app.py", start=9)
    assert "Near: src/store.py" in ask("read", path="lib/stores.py")
    assert ask("read", path="src").endswith("app.py\ngone.py\nstore.py")
    assert "No match" in ask("search", "sa.e")


def test_a_definition_is_whole(ask):
    answer = ask("definition", "Store.save()")
    assert answer.split("\n")[1:3] == ["src/store.py, Store.save (lines 8-11)", "7|     @retry"]
    assert answer.endswith("11|         return write(checked)")
    assert "Cache.save" in ask("definition", "save")
    assert ask("definition", "limits").endswith("2| limits:\n3|   cpu: 2")
    assert "Before the change it was:\nsrc/gone.py" in ask("definition", "legacy")
    assert "No definition" in ask("definition", "write")


def test_callers_are_named_with_source_first_and_no_noise(ask):
    titles = [line for line in ask("callers", "Store.save").split("\n")[1:] if "|" not in line]
    assert titles == [
        "src/app.py, in main (lines 1-3)",
        "a_tests/test_store.py, in test_it (lines 1-2)",
        "README.md",
    ]


def test_callers_that_spell_out_the_owner_come_first(repo):
    library = Library(
        staged(repo, {"a.rs": "fn a() { Vec::new(); }\n"}, {"b.rs": "fn b() { Cart::new(); }\n"})
    )
    answer = library.answer([Lookup(kind="callers", query="Cart::new")])
    assert answer.index("b.rs, in b") < answer.index("a.rs, in a")


@pytest.mark.parametrize(
    ("path", "found"),
    [("vendor", "save(3)"), ("**/test_*.py", "save(2)"), ("src/", "save(5)"), ("app.py", "save(5)")],
)
def test_a_search_narrows_to_a_folder_glob_or_file(ask, path, found):
    answer = ask("search", "store.save", path=path)
    assert found in answer
    assert answer.count("| ") < 4


def test_a_search_says_what_it_left_out(ask):
    assert "[1960 more in this file, at lines 41, 42" in ask("search", "of a long")


def test_a_secret_can_be_neither_read_nor_guessed(ask):
    secret = made_up_secret()
    assert secret not in ask("read", path="settings.py") + ask("search", "api_key") + ask(
        "definition", "api_key"
    )
    for kind in ("search", "callers", "definition"):
        for right in (secret[:8], secret, f'api_key = "{secret[:2]}'):
            wrong = right[:-1] + "z"
            assert len(ask(kind, right)) == len(ask(kind, wrong))


def test_ignored_files_environment_files_and_links_are_out_of_reach(repo, tmp_path):
    (tmp_path / "outside.txt").write_text("private words\n")
    (repo.root / "link").symlink_to(tmp_path / "outside.txt")
    library = Library(staged(repo, {**BEFORE, "ignored.txt": "private words\n"}, AFTER))
    paths = ["", ".env", "ignored.txt", "link", "../outside.txt", str(tmp_path / "outside.txt")]
    asked = [Lookup(kind=kind, query="private", path=path) for kind in ("read", "search") for path in paths]
    assert "words" not in library.answer(asked)


def test_a_batch_shares_its_room_and_holds_ten(library):
    asked = [Lookup(kind="read", path="long.txt", start=n) for n in (1, 1000)]
    asked += [Lookup(kind="read", path="src/store.py", start=n, end=n) for n in range(1, 11)]
    first, second, *short, last = library.answer(asked, 4000).split("\n\n")
    assert 1400 < len(first) < 1800 > len(second) > 1400
    assert "[Cut to fit" in first
    assert len(short) == 8
    assert not any("Cut" in section for section in short)
    assert "2 more not answered" in last


def test_without_a_repository_the_subject_answers():
    library = Library(piped("--- a/a.py\n+++ b/a.py\n@@ -7,2 +7,2 @@\n def run():\n-    old()\n+    new()\n"))
    assert "8|     new()" in library.answer([Lookup(kind="definition", query="run")])
    assert "8|     old()" in library.answer([Lookup(kind="before", path="a.py")])
    assert "no repository" in library.answer([Lookup(kind="read", path="b.py")])


def test_nonsense_gets_an_answer_under_one_heading(ask):
    for kind in KINDS:
        for text in NONSENSE:
            for answer in (ask(kind, text), ask(kind, "save", path=text, start=-5, end=-(10**30))):
                assert answer.startswith(f"## {kind}")
                assert b"\0" not in answer.encode()
                assert "\n## " not in answer


def test_threads_get_the_same_answers(library):
    asked = [Lookup(kind=kind, query="save", path="src") for kind in KINDS]
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(library.answer, [asked] * 8)) == {library.answer(asked)}


WORDS = st.sampled_from(["", "save", "store.py"]) | st.text()
NUMBERS = st.none() | st.integers()
LOOKUPS = st.builds(Lookup, kind=st.sampled_from(KINDS), query=WORDS, path=WORDS, start=NUMBERS, end=NUMBERS)


@given(st.lists(LOOKUPS, max_size=14), st.integers(0, 3000))
def test_the_limit_always_holds(asked, limit):
    library = Library(Subject(title="", files=(File(path="store.py", status="whole", text=STORE * 9),)))
    assert len(library.answer(asked, limit)) <= limit
