import pytest

from tests.support.consumers import broken, impact, is_calm, listed, severities

DEFINED = "def load_rates(path):\n    return path\n"
USER = "from shop.tax import load_rates\n\nload_rates(1)\n"


@pytest.mark.parametrize(
    ("path", "source", "user", "use"),
    [
        ("shop/tax.py", "def NAME(x):\n    return x\n", "cart.py", "from shop.tax import (\n    vat,\n)\n"),
        ("shop/tax.py", "def NAME(x):\n    return x\n", "shop/cart.py", "from . import tax\n\ntax.vat(1)\n"),
        (
            "src/tax.ts",
            "export const NAME = (x) => x\n",
            "src/ui/cart.ts",
            "import { vat } from '../tax.js'\n",
        ),
        ("tax/a.go", "package tax\nfunc NAME() {}\n", "tax/b.go", "package tax\nfunc f() { vat() }\n"),
        ("src/tax.rs", "pub fn NAME() {}\n", "src/cart.rs", "use crate::tax::{vat};\n"),
    ],
)
def test_a_renamed_function_that_is_still_used_stops_the_commit(repo, path, source, user, use):
    before = {path: source.replace("NAME", "vat"), user: use}
    found = impact(repo, before, {path: source.replace("NAME", "duty")})
    assert [(f.severity, f.path, f.sources) for f in found.findings] == [("high", user, ("consumers",))]
    assert {(c.change, c.status) for c in found.consumers} == {("renamed", "broken")}


def test_a_call_left_in_the_same_file(repo):
    caller = "def main():\n    load_rates(1)\n"
    assert severities(impact(repo, {"tax.py": DEFINED + caller}, {"tax.py": caller})) == ["high"]


@pytest.mark.parametrize(
    "after",
    [
        {"shop/tax.py": "from shop.rates import load_rates\n", "shop/rates.py": DEFINED},
        {"shop/tax.py": "from shop.rates import *\n", "shop/rates.py": DEFINED},
        {"shop/tax.py": "from library import load_rates\n"},
        {"shop/tax.py": "from library import *\n"},
        {"shop/tax.py": "from library import read as load_rates\n"},
        {"shop/tax.py": "def __getattr__(name):\n    return print\n"},
        {"shop/tax.py": None, "shop/tax/__init__.py": DEFINED},
    ],
)
def test_a_name_that_is_still_exported_is_not_broken(repo, after):
    assert is_calm(impact(repo, {"shop/tax.py": DEFINED, "cart.py": USER}, after))


def test_a_moved_name_breaks_only_those_who_import_it_from_its_old_home(repo):
    before = {"shop/tax.py": DEFINED, "stale.py": USER, "fresh.py": USER}
    change = {"shop/tax.py": "X = 1\n", "shop/rates.py": DEFINED, "fresh.py": USER.replace("tax", "rates")}
    assert broken(impact(repo, before, change)) == ["stale.py"]


@pytest.mark.parametrize(
    "bystander",
    [
        {"cart.py": "# load_rates used to do this\n"},
        {"cart.py": '"""Once:\n\nfrom shop.tax import load_rates\n"""\n'},
        {"cart.py": DEFINED + "load_rates(1)\n"},
        {"cart.py": "from library import load_rates\n"},
        {"cart.py": "reload_rates(load_rates_twice)\n"},
        {"CHANGELOG.md": "Added `load_rates`.\n"},
        {"vendor/lib.py": USER},
        {"tests/fixtures/old.py": USER},
    ],
)
def test_look_alikes_and_history_are_not_broken(repo, bystander):
    assert is_calm(impact(repo, {"shop/tax.py": DEFINED} | bystander, {"shop/tax.py": "X = 1\n"}))


def test_docs_are_a_low_finding_and_an_entry_point_a_medium_one(repo):
    before = {"shop/tax.py": DEFINED + "def main(): ...\n", "README.md": "Call `load_rates`.\n"}
    before["pyproject.toml"] = 'tax = "shop.tax:main"\n'
    found = impact(repo, before, {"shop/tax.py": "X = 1\n"})
    assert [(f.severity, f.path) for f in found.findings] == [
        ("medium", "pyproject.toml"),
        ("low", "README.md"),
    ]


def test_a_removed_method_is_reported_but_does_not_stop_the_commit(repo):
    before = {"cart.py": "class Cart:\n    def add_item(self): ...\n", "ui.py": "cart.add_item()\n"}
    assert severities(impact(repo, before, {"cart.py": "class Cart:\n    pass\n"})) == ["medium"]


def test_callers_rank_by_what_happened_to_the_function(repo):
    before = {"lib.py": "def body(): return 1\ndef signature(a): ...\ndef gone(): ...\ndef same(): ...\n"}
    before |= {
        f"{name}_user.py": f"from lib import {name}\n" for name in ("body", "signature", "gone", "same")
    }
    found = impact(
        repo, before, {"lib.py": "def body(): return 2\ndef signature(a, b): ...\ndef same(): ...\n"}
    )
    assert listed(found) == ["gone_user.py", "signature_user.py", "body_user.py"]
    assert [consumer.change for consumer in found.consumers] == ["removed", "altered", "altered"]


@pytest.mark.parametrize(
    ("path", "before", "after", "user", "use"),
    [
        ("a.py", "MAX_DEPTH = 4\n", "MIN_DEPTH, MAX_DEPTH = 1, 4\n", "b.py", "from a import MAX_DEPTH\n"),
        ("a.py", "MAX_DEPTH = 4\n", "(low, [MAX_DEPTH]) = load()\n", "b.py", "from a import MAX_DEPTH\n"),
        (
            "a.ts",
            "export const maxDepth = 4\n",
            "export const { low, maxDepth } = load()\n",
            "b.ts",
            "import { maxDepth } from './a'\n",
        ),
        (
            "a.go",
            "package a\nconst MaxDepth = 4\n",
            "package a\nconst MinDepth, MaxDepth = 1, 4\n",
            "b.go",
            "package a\nvar x = MaxDepth\n",
        ),
    ],
)
def test_a_name_that_is_now_defined_beside_others_is_not_removed(repo, path, before, after, user, use):
    assert is_calm(impact(repo, {path: before, user: use}, {path: after}))
