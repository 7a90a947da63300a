import pytest

import moot
from moot.api import config
from tests.support.seats import BUGGY, CLEAN, A, B, C, by_round


def user_config(content):
    config.user_file().parent.mkdir(parents=True)
    config.user_file().write_bytes(content.encode() if isinstance(content, str) else content)


def with_policy(repo, policy):
    repo.commit({"stats.py": CLEAN, "moot.toml": policy})
    repo.stage({"stats.py": BUGGY})


async def seated(**options):
    result = await moot.review(route="full", dry_run=True, **options)
    return [seat.model for seat in result.seats], " ".join(result.notes)


async def test_options_beat_the_repository_which_beats_the_user(repo):
    user_config(f'seats = ["{A}"]')
    with_policy(repo, f'seats = ["{B}"]')
    assert (await seated())[0] == [B]
    assert (await seated(seats=[C]))[0] == [C]


@pytest.mark.parametrize(("depth", "models"), [("quick", [A, B]), ("deep", [A, B, C, A, B])])
async def test_a_panel_takes_as_many_configured_seats_as_its_depth_calls_for(depth, models):
    user_config(f'seats = ["{A}", "{B}", "{C}"]')
    result = await moot.ask("Tabs or spaces?", depth=depth, dry_run=True)
    assert [seat.model for seat in result.seats] == models


async def test_a_role_that_the_user_adds_gets_a_configured_seat():
    user_config(f'seats = ["{A}", "{B}"]\n[roles.security]\nbrief = "Follow the input."')
    assert "security" in [seat.role for seat in (await moot.ask("Safe?", dry_run=True)).seats]


async def test_a_bare_question_in_a_subfolder_follows_the_repositorys_settings(repo):
    repo.commit(
        {"moot.toml": f'seats = ["{B}"]\nrules = "REVIEW.md"', "REVIEW.md": "Be kind.", "src/a.py": ""}
    )
    result = await moot.ask("Postgres or SQLite?", moot.Source(cwd=str(repo.root / "src")), dry_run=True)
    assert ({seat.model for seat in result.seats}, result.coverage.skipped) == ({B}, ())


async def test_a_review_needs_no_key_for_the_judge(repo, serve):
    with_policy(repo, 'judge = "xai:grok-4.7"')
    serve(by_round({}))
    assert (await moot.review(seats=[A])).verdict == "APPROVE"
    assert config.load(".", None, {"local": True})[0].judge is None


async def test_a_change_cannot_loosen_its_own_review(repo):
    with_policy(repo, f'seats = ["{A}", "{B}"]')
    repo.stage({"moot.toml": f'seats = ["{C}"]\nskip = ["*.py"]'})
    result = await moot.review(dry_run=True)
    assert [seat.model for seat in result.seats] == [A, B]
    assert "len(values) - 1" in result.preview.requests[0][1].messages[0].text


@pytest.mark.parametrize(
    "policy",
    [
        'seats = ["cli:claude"]',
        'seats = ["pro=local:x/y"]',
        'judge = "cli:codex"',
        "local = true",
        'checkouts = ["/"]',
        "budget = 1000",
        'output_dir = "/tmp"',
        "dry_run = true",
        'accept_majority = "always"',
    ],
)
async def test_what_only_the_user_may_choose_is_withheld_from_the_repository(repo, policy):
    user_config(f'seats = ["{A}"]')
    with_policy(repo, policy)
    seats, notes = await seated()
    assert seats == [A]
    assert "may not set" in notes


def test_a_repository_cannot_send_a_local_users_code_away(repo):
    user_config("local = true")
    repo.write({"moot.toml": f'seats = ["{A}"]'})
    settings, _ = config.load(".", None, {})
    assert (settings.local, settings.seats) == (True, ())


async def test_a_local_dry_run_downloads_nothing(staged, monkeypatch):
    monkeypatch.delattr("moot.seats.local.choose.fetch")
    seats, notes = await seated(local=True)
    assert len(set(seats)) == 3 and "downloads no model" in notes


async def test_local_refuses_a_remote_seat(staged):
    with pytest.raises(moot.MootError, match="--local keeps code on this machine"):
        await moot.review(local=True, seats=[A])


async def test_the_repositorys_env_file_is_never_loaded(staged, serve):
    staged.write({".env": "OPENAI_BASE_URL=http://127.0.0.1:1/v1\nOPENAI_API_KEY=other\n"})
    provider = serve(by_round({}))
    assert (await moot.review(seats=[A])).verdict == "APPROVE"
    assert provider.requests[0].headers["authorization"].endswith(provider.key)


async def test_an_uncommitted_file_is_not_silently_ignored(staged):
    staged.write({"moot.toml": "rounds = 2"})
    assert "once it is committed" in (await seated(seats=[A]))[1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_files_as_windows_saves_them(staged, encoding):
    user_config(f'# Café\r\nseats = ["{B}"]\r\n'.encode(encoding))
    assert (await seated())[0] == [B]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seets = []", "Did you mean 'seats'"),
        ("rounds = 0", "rounds"),
        ("seats = [", "Cannot parse"),
        ("budget = nan", "budget"),
    ],
)
async def test_a_bad_file_names_its_fault(staged, content, message):
    user_config(content)
    with pytest.raises(moot.MootError, match=message):
        await seated()


async def test_skip_brings_a_named_folder_under_the_size_limit(repo):
    repo.commit({"moot.toml": 'skip = ["*.csv"]\n'})
    repo.write({"app/a.py": "A = 1\n", "app/data.csv": b"1,2\n" * 2_000_000})
    result = await moot.review(moot.Source(paths=("app",)), seats=["file:alice"])
    assert (result.stopped_by, result.coverage.skipped[0].path) == ("file_seats", "app/data.csv")
