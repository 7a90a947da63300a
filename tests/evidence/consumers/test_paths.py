import pytest

from tests.support.consumers import broken, impact, is_calm, severities


@pytest.mark.parametrize(
    ("path", "user", "use"),
    [
        ("scripts/deploy.sh", ".github/workflows/ci.yml", "- run: ./scripts/deploy.sh prod\n"),
        ("src/shop/tax.py", "cart.py", "import shop.tax\n"),
        ("src/shop/tax.py", "cart.py", "from shop import cart, tax\n"),
        ("src/shop/tax.py", "src/shop/cart.py", "from .tax import vat\n"),
        ("src/tax.ts", "src/ui/cart.ts", "import '../tax'\n"),
        ("src/tax.rs", "src/lib.rs", "pub mod tax;\n"),
        ("pkg/tax/a.go", "main.go", 'package main\nimport (\n\t"example.com/shop/pkg/tax"\n)\n'),
        ("assets/logo.png", "index.html", '<img src="assets/logo.png">\n'),
    ],
)
def test_a_deleted_file_that_is_still_named_stops_the_commit(repo, path, user, use):
    content = b"\x89PNG\r\n\x1a\n\0\0\0\xff" * 9 if path.endswith("png") else "\n"
    found = impact(repo, {path: content, user: use}, {path: None})
    assert (broken(found), severities(found)[0]) == ([user], "high")


@pytest.mark.parametrize(
    "bystander",
    [
        {"b/util.ts": "\n", "b/main.ts": "import './util'\n"},
        {"a/util.js": "\n", "a/main.ts": "import './util'\n"},
        {"main.ts": "import 'util'\n"},
        {"main.ts": "// a/util.ts did this\n"},
        {"run.sh": "node a/my-util.ts a/util.tsx\n"},
        {".gitignore": "a/util.ts\n"},
    ],
)
def test_other_things_of_the_same_name_are_left_alone(repo, bystander):
    assert is_calm(impact(repo, {"a/util.ts": "\n", "a/kept.ts": "\n"} | bystander, {"a/util.ts": None}))


def test_a_unit_file_gives_its_service_a_name(repo):
    before = {"units/photo-sync.service": "[Unit]\n", "health.sh": "systemctl is-active photo-sync\n"}
    assert broken(impact(repo, before, {"units/photo-sync.service": None})) == ["health.sh"]
