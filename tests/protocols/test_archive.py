import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot import api
from moot.core.subject import Source
from moot.protocols.archive import topic, write
from tests.support.debates import CLAIM, debated, script
from tests.support.seats import SEAT_OPTIONS, moot


@pytest.fixture
def provider(serve):
    return serve(script())


async def test_debates_are_saved_at_the_repositorys_root_and_never_overwritten(provider, repo):
    repo.commit({"src/a.py": "a = 1\n"})
    first, second = [await debated(CLAIM, Source(cwd="src"), rounds=1) for _ in range(2)]
    assert Path(first.saved_to).parent == repo.root / "docs/debates"
    assert second.saved_to == f"{first.saved_to}-2"
    assert first.id in Path(first.saved_to, "transcript.md").read_text()


def test_output_dir_and_no_save(provider):
    assert moot("debate", CLAIM, *SEAT_OPTIONS, "--no-save", "--json").json["saved_to"] is None
    assert not list(Path().iterdir())
    saved = moot("debate", CLAIM, *SEAT_OPTIONS, "--output-dir", "a b", "--json").json["saved_to"]
    assert Path(saved).parent == Path.cwd() / "a b"


async def test_nothing_is_saved_without_a_working_folder(provider, tmp_path):
    result = await debated(CLAIM, Source(cwd=None), rounds=1, output_dir=str(tmp_path))
    assert (result.exit_code, result.saved_to, list(tmp_path.iterdir())) == (0, None, [])


async def test_a_link_out_of_the_repository_is_not_followed(provider, repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / "docs").symlink_to(tmp_path / "outside")
    result = await debated(rounds=1)
    assert (result.exit_code, result.saved_to, list((tmp_path / "outside").iterdir())) == (0, None, [])
    assert "--output-dir" in result.notes[0]


async def test_a_folder_that_cannot_be_written_gives_a_note_and_loses_nothing(provider):
    Path("docs").write_text("A file.")
    result = await debated(rounds=1)
    assert (result.exit_code, result.saved_to) == (0, None)
    assert "was not saved" in result.notes[0]
    assert "## Round 1" in api.load(result.id).transcript_md


async def test_a_run_that_is_cut_off_after_saving_does_not_save_again(provider, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("moot.engine.store.Store.finish", lambda *_: None)
        first = await debated(rounds=1)
    again = await api.resume(first.id)
    assert (again.synthesis_md, again.transcript_md) == (first.synthesis_md, first.transcript_md)
    assert list(Path("docs/debates").absolute().iterdir()) == [Path(again.saved_to)]


def test_debates_saved_at_once_each_get_a_whole_folder(tmp_path):
    (tmp_path / "x").symlink_to("nowhere")
    with ThreadPoolExecutor(8) as pool:
        folders = list(pool.map(lambda n: write(tmp_path, "x", {"a/b.md": str(n)}), range(16)))
    assert [(folder / "a/b.md").read_text() for folder in folders] == list(map(str, range(16)))
    assert len(list(tmp_path.iterdir())) == 17


def test_topics():
    assert topic("../../Café: naïve?") == "cafe-naive"
    assert topic("移行") == "debate"
    assert topic("word " * 50) == "-".join(["word"] * 12)


@given(st.text(max_size=300))
def test_a_topic_is_always_a_safe_name(proposition):
    assert re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}", topic(proposition))
