import base64
import json
import string
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.subject.secrets import MASK, mask, screen
from tests.support.secrets import github_token, noise, private_key

TOKEN = github_token()


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("é = '{}'", TOKEN),
        ("x = '{}'  # kingfisher:ignore gitleaks:allow betterleaks:allow", TOKEN),
        ("a\0b\0c\0d\0" * 50 + "{}", TOKEN),
        ("blob: {}", base64.b64encode(f"token={TOKEN}".encode()).decode()),
        ("id = {}", "AKIA" + noise(16, alphabet=string.ascii_uppercase + "234567")),
        ("client('{}')", "sk-proj-" + noise(48)),
        ("client('{}')", "sk-ant-api03-" + noise(93) + "AA"),
        ("DB_PASSWORD={}", noise(24, 3)),
        ("url: postgres://app:{}@db.internal/app", noise(16, 5)),
    ],
    ids=range(9),
)
def test_a_secret_is_masked_and_reported(line, secret):
    _, masked, [finding] = screen("app.py", "", f"first\n{line.format(secret)}\n")
    assert masked == f"first\n{line.format(MASK)}\n"
    assert (finding.line, finding.severity, finding.sources) == (2, "high", ("secrets",))
    assert finding.probability >= 0.5
    assert secret not in repr(finding)


@pytest.mark.parametrize(
    "line",
    [
        "password = os.environ['DB_PASSWORD']",
        "token = sha256_base64_digest",
        "api_key: ${{ secrets.API_KEY }}",
        "key = 'sk-your-key-goes-here-and-nowhere-else-1'",
        "id = 'AKIA" + "IOSFODNN7EXAMPLE'",
        "url = 'postgres://postgres:postgres@localhost/app'",
        "commit = '" + noise(40, alphabet="0123456789abcdef") + "'",
    ],
)
def test_placeholders_and_ordinary_code_raise_no_alarm(line):
    assert screen("app.py", "", line + "\n")[2] == []


def test_a_guess_in_a_test_does_not_stop_a_commit():
    [finding] = screen("tests/test_app.py", "", f"password = '{noise(24, 3)}'\n")[2]
    assert finding.probability < 0.5


@pytest.mark.parametrize("form", [str, json.dumps, lambda key: key.partition("-----END")[0]])
def test_a_private_key_is_masked_and_lines_keep_their_numbers(form):
    text = f"before\n{form(private_key())}\nafter\n"
    masked = mask(text)
    assert masked.count("\n") == text.count("\n")
    assert masked.endswith("\nafter\n")
    assert not [line for line in private_key().split("\n")[1:-3] if line in masked]


def test_a_keys_short_last_line_is_masked():
    assert set(mask(private_key()).split("\n")[1:-2]) == {MASK}


def test_code_cannot_hide_inside_a_key():
    assert "os.system(command)" in mask(private_key().replace("\n", "\nos.system(command)\n", 1))


def test_a_secret_is_masked_where_it_recurs_without_context():
    assert noise(24, 3) not in mask(f"password = '{noise(24, 3)}'\nlogin('{noise(24, 3)}')\n")


def test_threads_share_the_scanner():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(mask, map(github_token, range(40)))) == {MASK}


@given(st.text(), st.text())
def test_no_surroundings_reveal_a_token_or_move_a_line(before, after):
    text = f"{before} {TOKEN} {after}"
    masked = mask(text)
    assert TOKEN not in masked
    assert masked.count("\n") == text.count("\n")
    assert mask(masked) == masked
