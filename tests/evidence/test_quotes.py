import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.subject import File, Subject
from moot.evidence.quotes import Locator
from tests.support.evidence import NONSENSE, made_up_secret, piped, staged

PATCH = """\
diff --git a/src/cart.py b/src/cart.py
--- a/src/cart.py
+++ b/src/cart.py
@@ -10,6 +10,7 @@
 def total(items):
-    price = sum(item.cost for item in items)
+    price = sum(item.price for item in items)
+    log.debug("totalled")
     if price < 0:
         raise ValueError(price)
     eval(x)
     return price
@@ -50,2 +51,4 @@
 def clear(items):
+    log.debug("totalled")
+    items.extend([*rest, ...])
     return price
"""


@pytest.fixture
def locate():
    return Locator(piped(PATCH)).locate


@pytest.mark.parametrize(
    ("quote", "lines"),
    [
        ("price = sum(item.price for item in items)", (11, 11)),
        ("price=sum( item.price\r\n\tfor item in items )", (11, 11)),
        ('+    log.debug("totalled")\n     if price < 0:', (12, 13)),
        ("-    price = sum(item.cost for item in items)\n+    price = sum(item.price for", (11, 11)),
        ("13|     if price < 0:\n14|         raise ValueError(price)", (13, 14)),
        ("src/cart.py:14: raise ValueError(price)", (14, 14)),
        ("11 +    price = sum(item.price for item in items)", (11, 11)),
        ("def total(items):\n    ...\n    raise ValueError(price)", (10, 14)),
        ("def total(items):\n    # ... the rest\n    raise ValueError(price)", (10, 14)),
        ("price = sum(… for item in items)", (11, 11)),
        ("items.extend([*rest, ...])", (53, 53)),
        ("```python\nraise ValueError(price)\n```", (14, 14)),
        ("`raise ValueError(price)`", (14, 14)),
        ("eval(x)", (15, 15)),
    ],
)
def test_a_quote_is_found_however_it_was_copied(locate, quote, lines):
    spot = locate("src/cart.py", quote, 999)
    assert (spot.line, spot.end_line, spot.side) == (*lines, "head")


@pytest.mark.parametrize(
    "quote",
    [
        *("price", "if", ")", "...", "rice = sum(item.price", "if ... price", "raise ValueError(cost)"),
        "raise ValueError(price) ... def total(items):",
        "return price\ndef clear(items):",
        "-    an_invented_line()\n+    price = sum(item.price for item in items)",
    ],
)
def test_trivial_and_invented_quotes_are_not_found(locate, quote):
    assert locate("src/cart.py", quote, 11) is None


def test_a_removed_line_is_on_the_base_side(locate):
    spot = locate("src/cart.py", "- price = sum(item.cost for item in items)")
    assert (spot.line, spot.side, spot.excerpt_line) == (11, "base", 10)
    assert spot.excerpt.startswith("def total(items):\n    price = sum(item.cost")


def test_the_line_chooses_between_repeats(locate):
    assert [locate("src/cart.py", 'log.debug("totalled")', n).line for n in (None, -4, 9, 60)] == [
        12,
        12,
        12,
        52,
    ]


@pytest.mark.parametrize(
    "path", ["b/src/cart.py", "./src/cart.py", "cart.py", "src\\cart.py", "cart.py:52", ""]
)
def test_a_path_may_be_spelt_loosely(locate, path):
    assert locate(path, 'log.debug("totalled")', 52).path == "src/cart.py"


def test_a_wrong_path_needs_a_unique_and_telling_quote(locate):
    assert locate("other.py", "raise ValueError(price)").path == "src/cart.py"
    assert locate("other.py", 'log.debug("totalled")') is None
    assert locate("other.py", "eval(x)") is None


def test_the_trees_answer_for_what_the_diff_leaves_out(repo):
    secret, filler = made_up_secret(), "".join(f"step_{n} = {n}\n" for n in range(300))
    before = {"old.py": filler, "lib.py": f'def helper(value):\n    api_key = "{secret}"\n'}
    locate = Locator(staged(repo, before, {"old.py": None, "new.py": filler + "done = True\n"})).locate
    repo.write({"lib.py": "only_in_the_working_tree = 1\n"})
    assert (locate("old.py", "step_10 = 10").path, locate("new.py", "step_10 = 10").line) == ("new.py", 11)
    assert secret not in locate("lib.py", "def helper(value):").excerpt
    assert locate("lib.py", secret) is None
    assert locate("lib.py", "only_in_the_working_tree = 1") is None


def test_the_subject_answers_when_its_repository_has_gone(repo):
    subject = staged(repo, {}, {"a.py": "answer = compute()\n"})
    shutil.rmtree(repo.root / ".git")
    assert Locator(subject).locate("b/a.py", "answer = compute()").line == 1


def test_a_piece_of_a_document_keeps_its_numbers():
    piece = File(path="plan.md", status="whole", text="- 我们将在周五迁移所有的数据库表。\n", first_line=40)
    assert Locator(Subject(title="", files=(piece,))).locate("plan.md", "在周五迁移所有的数据库").line == 40


def test_nonsense_is_not_found(repo):
    locate = Locator(staged(repo, {}, {"a.py": "answer = compute()\n"})).locate
    assert not any(locate(text, text, -1) or locate("a.py", text, 10**30) for text in NONSENSE)


LINES = st.lists(st.text(st.sampled_from("ab1 _+-.(|:`\té"), max_size=20), min_size=1, max_size=12)


@given(LINES, st.data(), st.sampled_from(["{1}", "+{1}", "{0}| {1}", "  {1} \r"]))
def test_any_run_of_lines_is_found_where_it_is(noise, data, style):
    lines = [f"first_{n} {text} last_{n}" for n, text in enumerate(noise, 1)]
    first = data.draw(st.integers(1, len(lines)))
    last = data.draw(st.integers(first, len(lines)))
    quote = "\n".join(style.format(n, lines[n - 1]) for n in range(first, last + 1))
    subject = Subject(title="", files=(File(path="f", status="whole", text="\n".join(lines)),))
    spot = Locator(subject).locate("f", quote, data.draw(st.none() | st.integers()))
    assert (spot.line, spot.end_line) == (first, last)
    assert spot.excerpt.split("\n")[first - spot.excerpt_line] == lines[first - 1]


@given(st.lists(st.tuples(st.sampled_from(" +-"), st.text("ab (", max_size=12)), min_size=1), st.data())
def test_whatever_is_found_lies_inside_its_excerpt(rows, data):
    body = "".join(f"{marker}{text}\n" for marker, text in rows)
    subject = Subject(title="", files=(File(path="f", status="modified", text=f"@@ -1,9 +1,9 @@\n{body}"),))
    quote = body[data.draw(st.slices(len(body)))]
    if spot := Locator(subject).locate("f", quote, data.draw(st.none() | st.integers())):
        assert spot.excerpt_line <= spot.line <= spot.end_line <= spot.excerpt_line + spot.excerpt.count("\n")
