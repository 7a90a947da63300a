import pytest

from moot.core.base import MootError
from moot.core.subject import Source, Subject, Text
from moot.evidence.consumers import find_consumers
from moot.subject.freeze import freeze
from moot.subject.pin import pin
from tests.support.consumers import broken, impact, listed, severities
from tests.support.repos import Repo

TAX = {"shop/tax.py": "def vat(x):\n    return x\n"}
RENAMED = {"shop/tax.py": "def sales_tax(x):\n    return x\n"}
USER = "from shop.tax import vat\n"


@pytest.fixture
def other(tmp_path):
    return Repo(tmp_path / "other")


@pytest.mark.parametrize(
    "check",
    [
        {"ops/health.sh": "for service in api mailer; do\n  probe $service\ndone\n"},
        {"ops/health.py": 'SERVICES = ["api", "mailer"]\n'},
    ],
)
def test_a_health_check_with_a_hard_coded_list_of_services(repo, check):
    compose = "services:\n  api:\n    image: a\n  {}:\n    image: b\n"
    before = {"compose.yml": compose.format("mailer"), "notes.py": "mailer = object()\n"} | check
    found = impact(repo, before, {"compose.yml": compose.format("outbox")})
    assert listed(found) == broken(found) == list(check)
    assert "`mailer`" in found.findings[0].claim


def test_a_phone_app_in_another_checkout_expects_the_old_paths(repo, other):
    other.commit({"App/Sync.swift": 'let url = "\\(base)/data/notes/\\(day).md"\nlet notes = 1\n'})
    change = {"data/notes/monday.md": None, "vault/daily/monday.md": "Milk\n"}
    found = impact(repo, {"data/notes/monday.md": "Milk\n"}, change, [other])
    (consumer,) = found.consumers
    assert (consumer.checkout, consumer.path, consumer.line) == (str(other.root), "App/Sync.swift", 1)
    assert (consumer.change, consumer.status) == ("renamed", "broken")
    assert found.findings[0].path == f"{other.root}/App/Sync.swift"


def test_a_patch_without_a_repository_is_checked_against_the_checkouts(other):
    other.commit({"cart.py": USER})
    patch = (
        "--- a/shop/tax.py\n+++ b/shop/tax.py\n@@ -1,2 +1,2 @@\n-def vat(x):\n+def duty(x):\n     return x\n"
    )
    subject = freeze(pin(Source(cwd=None, texts=(Text("stdin", patch),))))
    assert not find_consumers(subject).consumers
    assert broken(find_consumers(subject, [str(other.root)])) == ["cart.py"]


@pytest.mark.parametrize("checkout", ["absent", "plain", "project/untracked", "project/a.txt"])
def test_a_checkout_that_cannot_be_searched_is_an_error(repo, tmp_path, checkout):
    repo.commit({"a.txt": "a\n"})
    (tmp_path / "plain").mkdir()
    (repo.root / "untracked").mkdir()
    with pytest.raises(MootError, match=checkout):
        find_consumers(Subject(title=""), [str(tmp_path / checkout)])


def test_the_list_is_cut_at_twenty_files_and_the_rest_are_counted(repo):
    found = impact(repo, TAX | {f"u{n}.py": USER + "vat(1)\n" * 9 for n in range(25)}, RENAMED)
    assert (len(listed(found)), found.omitted) == (20, 5)
    assert [consumer.id for consumer in found.consumers] == [f"C{n}" for n in range(1, 61)]
    assert severities(found) == ["high"]
    assert "`sales_tax`" in found.findings[0].claim
    assert "22 more" in found.findings[0].claim


def test_an_unstaged_fix_does_not_count(repo):
    impact(repo, TAX | {"cart.py": USER}, RENAMED)
    repo.write({"cart.py": "from shop.tax import sales_tax\n"})
    assert broken(find_consumers(freeze(pin(Source(git="staged"))))) == ["cart.py"]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("latin-1", "\n")])
def test_files_as_people_save_them(repo, encoding, end):
    text = f"{USER}# Le café est déjà prêt, à côté de la fenêtre\n".replace("\n", end)
    found = impact(repo, TAX | {"pa nier é.py": text.encode(encoding)}, RENAMED)
    assert [(f.severity, f.path, f.quote) for f in found.findings] == [("high", "pa nier é.py", USER.strip())]


def test_secrets_are_masked(repo):
    token = "ghp_" + "".join(chr(97 + n * 7 % 26) + str(n * 3 % 10) for n in range(18))
    before = TAX | {"cart.py": f'{USER}vat(github_token="{token}")\n', ".env": "SHOP_PIN=tulip\n"}
    before["pin.py"] = 'import os\nos.environ["SHOP_PIN"]\n'
    found = impact(repo, before, RENAMED | {"pin.py": "import os\n"})
    assert broken(found) == [".env", "cart.py"]
    assert token not in repr(found)
    assert "tulip" not in repr(found)
