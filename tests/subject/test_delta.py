from msgspec.structs import replace

from moot.subject.delta import delta
from tests.support.subjects import by_path, skipped, staged


def test_the_delta_is_the_fix_alone(repo):
    repo.commit({"a.py": "1\n", "AGENTS.md": "Be strict."})
    repo.stage({"a.py": "# @generated\nbug\n", "b.py": "fine\n"})
    before = staged(skip=["*.csv"])
    repo.stage({"a.py": "# @generated\nfix\n", "data.csv": "1\n"})
    after = staged(skip=["*.csv"])
    fix = delta(before, after)
    assert list(by_path(fix)) == ["a.py"]
    assert fix.files[0].text.endswith("-bug\n+fix\n")
    assert list(skipped(fix)) == ["data.csv"]
    assert fix.rules == "Be strict."
    assert fix.trees == replace(after.trees, base=before.trees.head)


def test_there_is_none_once_objects_are_pruned_or_the_base_moves(repo):
    repo.commit({"a.py": "1\n"})
    repo.stage({"a.py": "2\n"})
    first = staged()
    repo.stage({"a.py": "3\n"})
    second = staged()
    repo.git("commit", "-m", "Change")
    repo.git("prune", "--expire=now")
    assert delta(first, second) is None
    assert delta(second, staged()) is None
