import pytest

from tests.support.consumers import broken, impact, is_calm


@pytest.mark.parametrize(
    ("kind", "path", "source", "old", "user", "use"),
    [
        ("environment variable", "db.py", 'os.environ["{}"]', "DB_URL", "ci.yml", "env:\n  DB_URL: x"),
        ("flag", "cli.py", 'parser.add_argument("-n", "{}")', "--dry-run", "Makefile", "\tapp --dry-run"),
        ("flag", "cli.go", 'cmd.Flags().Bool("{}", false)', "no-cache", "run.sh", "app --no-cache"),
        ("route", "api.py", '@app.get("{}")', "/v1/users", "web.ts", "fetch(`${host}/v1/users/1`)"),
        ("config key", "settings.toml", "{} = 3", "retry_limit", "job.py", 'config["retry_limit"]'),
        ("column", "schema.sql", "  {} text,", "full_name", "q.py", 'run("select full_name from t")'),
        (
            "label",
            "a.plist",
            "<key>Label</key><string>{}</string>",
            "org.home.sync",
            "h.sh",
            "up org.home.sync",
        ),
    ],
)
def test_an_outward_name_that_changes(repo, kind, path, source, old, user, use):
    before = {path: source.format(old) + "\n", user: use + "\n"}
    found = impact(repo, before, {path: source.format(old[:-1] + "2") + "\n"})
    assert [(c.kind, c.change, c.status, c.path) for c in found.consumers] == [
        (kind, "renamed", "broken", user)
    ]


def test_a_migration_drops_a_column_by_adding_a_line(repo):
    before = {"migrations/001.sql": "create table t (\n  full_name text\n);\n", "q.py": 'row["full_name"]\n'}
    change = {"migrations/002.sql": "alter table t drop column full_name;\n"}
    assert broken(impact(repo, before, change)) == ["q.py"]


def test_the_way_back_of_a_migration_drops_nothing(repo):
    migration = 'def upgrade(): ...\ndef downgrade():\n    op.drop_column("t", "full_name")\n'
    assert is_calm(impact(repo, {"q.py": 'row["full_name"]\n'}, {"migrations/002.py": migration}))


def test_a_variable_that_other_code_still_reads_is_not_removed(repo):
    read = 'os.getenv("DB_URL")\n'
    assert is_calm(impact(repo, {"a.py": read, "b.py": read, "ci.yml": "DB_URL: x\n"}, {"a.py": "\n"}))


def test_a_longer_flag_is_another_flag(repo):
    before = {"cli.py": 'add_argument("--dry-run")\n', "run.sh": "app --dry-run-only\n"}
    assert not impact(repo, before, {"cli.py": "\n"}).consumers
