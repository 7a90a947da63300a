import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.subject import Source
from moot.evidence.consumers import find_consumers, plans
from moot.subject.freeze import freeze
from moot.subject.pin import pin


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rename `load()` to `fetch()`.", {"load": "renamed"}),
        ("Move data/notes/ into vault/daily/. It calls `sync`.", {"data/notes": "renamed"}),
        (
            "Files to delete:\n\n- `a/b.py`\n- OLD_KEY\n\n# Kept\n\n- `c.py`",
            {"a/b.py": "removed", "OLD_KEY": "removed"},
        ),
        ("We will not remove `load`.", {}),
        ("Drop `--fast`, but keep `--slow`.", {"--fast": "removed"}),
        ("Retire the mailer service.", {"mailer": "removed"}),
        ("Change what `load` returns, e.g. a list and/or a set.", {"load": "altered"}),
    ],
)
def test_what_a_plan_says_it_will_change(text, expected):
    assert {name.text: name.change for name in plans.changed(text)} == expected


@given(
    st.lists(st.sampled_from(["remove ", "to ", "`", "/", ".", "a_b", "é", "--", "\n", "- ", "(", "*", " "]))
)
def test_every_name_can_be_searched_for(pieces):
    text = "".join(pieces)
    assert all(name.needle and name.needle in text for name in plans.changed(text))


def test_a_plan_has_consumers_but_has_broken_nothing(repo):
    repo.commit({"plan.md": "Move `data/notes/` to `vault/`.\n", "backup.sh": "tar c data/notes\n"})
    found = find_consumers(freeze(pin(Source(paths=("plan.md",)))))
    assert [(c.path, c.change, c.status) for c in found.consumers] == [("backup.sh", "renamed", "unchecked")]
    assert not found.findings
