import subprocess
import sys

import pytest
from click import unstyle
from msgspec.structs import replace

from moot.core.finding import Consumer
from moot.core.result import Call, Coverage, Preview, Vote
from moot.core.seat import Message, Request, Waiting
from moot.report import terminal
from moot.report.escape import plain
from tests.support import results
from tests.support.results import FINDINGS, HOSTILE, REFUND, USAGE, ask, finding, review, samples


def screen(result, **options):
    return unstyle(terminal.render(result, **options))


def words(result, **options):
    return " ".join(screen(result, **options).split())


def test_a_review_shows_votes_dissent_and_findings():
    text = words(review())
    assert text.startswith("CHANGES REQUESTED staged changes An order can be refunded")
    for expected in (
        "Route full debate, 2 rounds: it touches payments",
        "openai:gpt APPROVE → CHANGES REQUESTED",
        "Dissent APPROVE google:gemini Gateways cap refunds",
        "F1 high p 0.86 billing/refund.py:42",
        "> 42 │ if amount > paid:",
        "Trigger: Call refund(order, 100) twice",
        "raised by anthropic:claude; upheld by openai:gpt",
        "billing/refund.py (not located)",
        "Consumers: 1 broken, 1 unchecked, 1 fine broken jobs/nightly.py:12",
        "Horizon: until the next nightly run",
        "uv.lock a lock file",
        "41.3 s · 7 calls · 48,210 tokens in (30,100 cached), 3,904 out · $0.14",
    ):
        assert expected in text


def test_set_aside_findings_fold_to_a_line_and_unfold_with_every_view():
    assert "Set aside: 1 refuted, 1 dismissed. See moot show 7c1e9a42" in screen(review())
    assert "never imported" not in screen(review())
    text = words(review(), everything=True)
    for expected in (
        "never imported",
        "It is imported above",
        "Dismissed: By design.",
        "billing/worker.py:18",
        "A tidy rename",
    ):
        assert expected in text


def test_findings_under_the_bar_take_one_line_each():
    doubtful = finding("F9", "Perhaps.\nOr not.", "critical", 0.499, REFUND)
    text = screen(review(fail_on="high", findings=(*FINDINGS, doubtful)))
    above, _, below = text.partition("Under the bar (high, p 0.50)\n")
    notes = below.split("\n\n")[0].splitlines()
    assert "F1  high" in above
    assert [note.split()[0] for note in notes] == ["F2", "F3", "F9"]
    assert notes[2].endswith("p 0.49  billing/refund.py:42  Perhaps. Or not.")


def test_a_verdict_that_passes_the_gate_says_so():
    assert "Gate passes with --fail-on critical" in words(review(fail_on="critical", exit_code=0))


def test_a_waiting_files_path_is_never_wrapped():
    path = "/a folder with spaces" * 9
    turn = Waiting(seat="file:a", prompt=path, turn="", reply="r")
    assert path in screen(review(status="waiting", waiting=(turn,)))


def test_a_long_list_folds_but_keeps_what_is_broken():
    users = [Consumer(name="f", path=f"{n}.py", status="fine") for n in range(40)]
    result = review(consumers=(*users, Consumer(name="f", path="last.py", status="broken")))
    assert "last.py uses f (altered) 40 more. See moot show" in words(result)
    assert "39.py" in screen(result, everything=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "review-inconclusive",
            ["openai:gpt APPROVE lost", "timed out after 300 s", "Not read big.sql too large"],
        ),
        ("review-waiting", ["/runs/a/prompt.md", "/runs/a/reply.json", "moot resume 7c1e9a42"]),
        (
            "review-undecided",
            ["Final positions", "F1 stands.", "F1 is real.", "Gateways cap", "moot decide 7c1e9a42"],
        ),
        (
            "review-decided",
            ["APPROVE by the user, in place of CHANGES REQUESTED: Fixed next.", "Gateways cap"],
        ),
        ("review-empty", ["NOTHING TO REVIEW"]),
        (
            "ask",
            [
                "Choice RabbitMQ",
                "RabbitMQ 2, Kafka 1",
                "Confidence 71%",
                "switched in round 2",
                "replay more",
            ],
        ),
        ("debate", ["con CI time grows", "Who owns the build?", "Saved to docs/debates/"]),
    ],
)
def test_each_outcome_says_what_matters(name, expected):
    text = words(samples()[name])
    assert [phrase for phrase in expected if phrase not in text] == []


def test_the_confidence_is_a_score_whose_sums_show_on_request():
    assert "0.7 x 0.71" not in screen(ask())
    assert "0.7 x 0.71" in screen(ask(), arithmetic=True)
    assert "probab" not in screen(ask(), everything=True).lower()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"usage": replace(USAGE, estimated=True)}, "out, estimated · about $0.14"),
        ({"usage": replace(USAGE, unpriced=True)}, "$0.14 plus unpriced models"),
        ({"usage": replace(USAGE, unpriced=True, cost_usd=0)}, "cost unknown"),
        ({"usage": replace(USAGE, cost_usd=0.0004, seconds=125)}, "$0.0004"),
        ({"reused": True}, "Reused a stored verdict, at no cost"),
    ],
)
def test_the_cost_is_as_certain_as_it_is(changes, expected):
    assert expected in words(review(**changes))


def test_each_part_of_a_split_subject_has_its_own_row():
    votes = (Vote(round=1, part=1, verdict="APPROVE"), Vote(round=1, part=2, verdict="BLOCK"))
    seat = replace(results.seat("a:b"), votes=votes)
    assert "a:b, part 1 APPROVE a:b, part 2 BLOCK" in words(review(seats=(seat,), coverage=Coverage(parts=2)))


@pytest.mark.parametrize("width", [60, 80, 100])
def test_the_screen_fits_its_width(width):
    for name in ("review", "ask", "debate", "review-undecided"):
        assert max(map(len, screen(samples()[name], width=width).splitlines())) <= width


def test_wrapping_cannot_bring_a_command_to_the_start_of_a_line():
    text = screen(review(headline="word " * 20 + "::error::forged arr[i] [/x]"))
    assert "\n\\::error::forged arr[i] [/x]\n" in text


def test_the_transcript_shows_each_call_as_written():
    call = Call(
        key="r1",
        seat="a:b",
        model="b-2027",
        round=1,
        prompt_digest="d1g",
        prompt="Look.",
        reply=HOSTILE,
        cut=True,
    )
    text = unstyle(terminal.transcript([call, replace(call, reply="", error="timed out")]))
    for expected in (
        "model b-2027",
        "digest d1g",
        "│ Look.",
        "cut at the token limit",
        "│ arr[i] [/x]",
        "│ timed out",
    ):
        assert expected in text
    assert "\x1b" not in text


def test_a_dry_run_shows_the_cost_and_all_that_would_be_sent():
    def request(turn):
        messages = (Message("user", turn),)
        return Request(
            key="k", system="The rules.", messages=messages, schema={"type": "object"}, max_tokens=9
        )

    preview = Preview(
        requests=(("a", request("One.")), ("b", request("Two."))), estimate_usd=0.2, budget_usd=5
    )
    text = words(review(verdict=None, preview=preview))
    assert text.startswith("DRY RUN")
    for expected in ("about $0.20", "capped at $5.00", "│ One.", "│ Two.", "to b System │ (as for a)"):
        assert expected in text


def test_the_log_has_a_line_a_run():
    lines = unstyle(terminal.log([review(title="two\nlines"), ask()])).splitlines()
    assert (
        " ".join(lines[0].split()) == "7c1e9a42 2027-01-02 09:30 UTC review CHANGES REQUESTED $0.14 two lines"
    )
    assert len(lines) == 2
    assert terminal.log([]) == "No runs yet."


def test_plain_is_one_inert_line():
    assert plain("::a::\r\nb\x1b[0m arr[i]") == "\\::a:: b\\x1b[0m arr[i]"


def test_no_heavy_library_is_imported():
    script = "import sys, moot.report.terminal, moot.report.markdown; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rich", "jinja2", "asyncio", "pydantic"} & set(loaded)
