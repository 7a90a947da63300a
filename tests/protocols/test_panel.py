import json
import re
from pathlib import Path

import pytest

from moot import api
from moot.core.subject import Source, Text
from tests.support.provider import Answer
from tests.support.seats import BUG_LINE, BUGGY, CLEAN, SEATS, A, B, C, claim, moot, round_of, ruling
from tests.support.secrets import github_token

D, JUDGE = "deepseek/deepseek-v4-pro", "x-ai/grok-4.7"
PANEL = [*SEATS, D]
CODE = Source(cwd=None, texts=(Text("stats.py", BUGGY),))
WHICH = "Kafka or RabbitMQ for our event pipeline?"
PASS, FAIL = {"verdict": "PASS"}, {"verdict": "FAIL"}
RULED = {"verdict": "PASS", "headline": "Sound.", "evidence_rating": 0.5}
PICKED = {"verdict": "ANSWERED", "choice": "Kafka", "conditions": ["Nobody needs replay."]}
DOWN = Answer(status=401, error="Bad key.")


def judging(asked):
    return "headline" in (asked.schema or {}).get("properties", {})


def script(seats=None, *, others=PASS, judge=RULED, research=None):
    """`seats` is {model: [reply for round 1, round 2, ...]}, where the last repeats."""

    def answer(asked):
        replies = [judge] if judging(asked) else (seats or {}).get(asked.model, [others])
        reply = replies[min(round_of(asked), len(replies)) - 1] if asked.schema else research
        return reply(asked) if callable(reply) else reply

    return answer


def then(first, mended):
    """A reply, and the one that follows if moot sends it back."""
    return lambda asked: mended if "could not use that reply" in asked.messages[-1][1] else first


async def ask(question="is this safe?", source=CODE, **options):
    return await api.ask(question, source, **{"seats": PANEL, "judge": JUDGE, **options})


def seat(result, name):
    return next(report for report in result.seats if report.name == name)


async def test_a_blind_round_a_cross_examination_and_a_judge(serve):
    words = {
        "strengths": ["Short."],
        "issues": ["Off by one."],
        "fixes": ["Divide by n."],
        "dissent": "None.",
    }
    found = {**FAIL, "position": "It divides wrongly.", "findings": [claim()]}
    provider = serve(script({C: [found, FAIL]}, judge={**RULED, **FAIL, **words}))
    result = await ask()

    assert (result.status, result.verdict, result.exit_code, result.judge) == ("complete", "FAIL", 1, JUDGE)
    assert result.votes == {"PASS": 3, "FAIL": 1}  # The judge sided with the lone dissenter.
    assert result.confidence == pytest.approx(0.7 * 1.2 / 4 + 0.3 * 0.5)
    assert (result.strengths, result.issues, result.fixes) == (
        ("Short.",),
        ("Off by one.",),
        ("Divide by n.",),
    )
    assert (result.headline, result.dissent) == ("Sound.", "None.")
    assert seat(result, C).unique_catches == ("F1",)
    assert result.coverage.read == ("stats.py",)

    blind, crossed, [judged] = provider.requests[:4], provider.requests[4:8], provider.requests[8:]
    assert all(BUG_LINE in asked.messages[0][1] for asked in provider.requests)
    assert len({(a.system, a.messages[0][1].partition("This is the blind")[0]) for a in blind + crossed}) == 1
    assert all(asked.schema == blind[0].schema for asked in crossed)
    assert not any("It divides wrongly." in asked.text for asked in blind)
    assert all("It divides wrongly." in asked.text for asked in crossed)
    assert re.search(
        r"<(positions-\w+)>.*\(logic checker\), round 1, FAIL: It divides.*</\1>", judged.text, re.S
    )
    assert not any(re.search("claude|gpt|gemini|deepseek|grok", asked.text) for asked in provider.requests)


@pytest.mark.parametrize(
    ("options", "moving", "rounds"),
    [
        ({"depth": "quick"}, True, 1),
        ({}, True, 2),
        ({"depth": "deep"}, True, 3),
        ({"depth": "deep"}, False, 2),
        ({"rounds": 1}, True, 1),
        ({"rounds": 9}, True, 3),
    ],
)
async def test_rounds_go_on_to_the_cap_only_while_something_moves(serve, options, moving, rounds):
    serve(script({A: [FAIL, PASS] if moving else [PASS]}))
    assert len(seat(await ask(**options), A).votes) == rounds


async def test_a_new_finding_is_movement_too(serve):
    serve(script({A: [PASS, {**PASS, "findings": [claim("low")]}, PASS]}))
    assert len(seat(await ask(rounds=5), A).votes) == 3


@pytest.mark.parametrize(
    ("reason", "doubted", "conformity"),
    [("", [], True), ("The guard returns early on empty input.", [], False), ("See F9.", [1, 2, 3, 4], True)],
)
async def test_a_switch_that_cites_nothing_is_flagged_and_adds_no_confidence(
    serve, reason, doubted, conformity
):
    serve(script({A: [FAIL, {**PASS, "changed_because": reason}]}, judge={**RULED, "conformists": doubted}))
    result = await ask()
    assert [vote.conformity for vote in seat(result, A).votes] == [False, conformity]
    assert result.confidence == pytest.approx(0.7 * (3 if conformity else 4) / 4 + 0.15)


async def test_moot_counts_the_votes_whatever_the_judge_lists(serve):
    invented = {"votes": {"PASS": 9}, "model_votes": {"ghost": "PASS"}, "confidence": 0.93}
    serve(script({A: [PASS]}, others=FAIL, judge={**RULED, **invented}))
    result = await ask()
    assert (result.votes, result.confidence) == ({"FAIL": 3, "PASS": 1}, 0.325)


async def test_a_pass_that_no_seat_voted_for_is_uncertain(serve):
    serve(script(others=FAIL))
    result = await ask()
    assert (result.verdict, result.exit_code, result.votes) == ("UNCERTAIN", 3, {"FAIL": 4})


async def test_a_pass_over_a_serious_finding_fails_unless_that_was_refuted(serve):
    raised = {A: [{**PASS, "position": "No issues found.", "findings": [claim()]}, PASS]}
    serve(script(raised))
    result = await ask()
    assert (result.verdict, result.exit_code) == ("FAIL", 1)
    assert "F1 stands" in result.headline

    serve(
        script({**raised, B: [PASS, {**PASS, "rulings": [ruling(ruling="refuted", quote="if not values:")]}]})
    )
    assert (await ask(fresh=True)).verdict == "PASS"


async def test_a_secret_is_masked_and_rules_out_a_pass(serve):
    provider, token = serve(script()), github_token()
    result = await ask(source=Source(cwd=None, texts=(Text("ci.py", f'TOKEN = "{token}"\n'),)))
    assert (result.verdict, result.findings[0].sources) == ("FAIL", ("secrets",))
    assert not any(token in asked.text for asked in provider.requests)


async def test_uncertain_is_inconclusive(serve):
    serve(script(judge={"verdict": "UNCERTAIN"}))
    result = await ask()
    assert (result.status, result.verdict, result.exit_code) == ("inconclusive", "UNCERTAIN", 3)


@pytest.mark.parametrize("failure", [DOWN, "not JSON", Answer(PASS, cut=True), Answer(hang=True)])
async def test_a_lost_seat_is_named_and_lowers_the_confidence(serve, failure):
    serve(script({A: [failure]}))
    result = await ask(patience=0.2, rounds=1)
    assert (result.verdict, result.votes, result.confidence) == ("PASS", {"PASS": 3}, 0.675)
    assert seat(result, A).status == "lost"
    assert f"Went on without {A}" in result.headline


@pytest.mark.parametrize("replies", [[DOWN], [PASS, DOWN]])
async def test_three_of_four_lost_is_inconclusive(serve, replies):
    provider = serve(script(dict.fromkeys(SEATS, replies)))
    result = await ask()
    assert (result.status, result.verdict, result.exit_code, result.confidence) == (
        "inconclusive",
        None,
        3,
        0,
    )
    assert not any(map(judging, provider.requests))


async def test_seats_of_one_lab_are_not_independent(serve):
    serve(script())
    result = await ask(seats=[A] * 4, judge=A)
    assert result.single_lab
    assert result.confidence == pytest.approx(0.7 * (1.2 + 2.8 / 2) / 4 + 0.15)


@pytest.mark.parametrize(
    ("judge", "ruled_by"),
    [
        (then("PASS!", FAIL), JUDGE),
        (lambda asked: {"verdict": "fine"} if asked.model == JUDGE else FAIL, f"{A}#2"),
        (lambda asked: DOWN if asked.model == JUDGE else FAIL, f"{A}#2"),
        ("PASS!", None),
    ],
)
async def test_a_failing_judge_is_repaired_then_replaced_or_there_is_no_verdict(serve, judge, ruled_by):
    serve(script(judge=judge))
    result = await ask(rounds=1)
    assert (result.judge, result.verdict, result.exit_code) == (
        (ruled_by, "FAIL", 1) if ruled_by else (None, None, 3)
    )


async def test_a_model_that_was_lost_is_not_the_first_choice_of_judge(serve):
    serve(script({A: [DOWN]}))
    assert (await api.ask("is this safe?", CODE, seats=PANEL, rounds=1)).judge == f"{B}#2"


async def test_a_choice_is_named_and_counted_per_option(serve):
    def picks(choice, **more):
        return {"verdict": "ANSWERED", "choice": choice, **more}

    seats = {
        A: [picks("Apache Kafka"), picks("Kafka")],
        B: [picks("RabbitMQ", findings=[claim()])],
        C: [then(picks("It depends"), picks("kafka."))],
        D: [{**PASS, "choice": "Kafka"}],
    }
    serve(
        script(seats, judge=then({**PICKED, "choice": "it depends on load"}, {**PICKED, "choice": "KAFKA"}))
    )
    result = await ask(WHICH)
    assert (result.verdict, result.choice, result.exit_code) == ("ANSWERED", "Kafka", 0)
    assert (result.votes, result.conditions) == ({"Kafka": 3, "RabbitMQ": 1}, ("Nobody needs replay.",))
    assert result.confidence == pytest.approx(0.7 * 3.2 / 4 + 0.15)
    assert "An answer is not an approval: see F1." in result.notes


@pytest.mark.parametrize("question", ["can this be bypassed?", "is this safe?"])
async def test_the_wording_cannot_turn_a_fail_into_an_answer(serve, question):
    provider = serve(script(others=FAIL, judge=then({"verdict": "ANSWERED", "headline": "Yes."}, FAIL)))
    result = await ask(question, rounds=1)
    assert (result.verdict, result.exit_code) == ("FAIL", 1)
    assert all("never the yes or no of the wording" in asked.system for asked in provider.requests)


async def test_the_fact_checker_searches_and_only_real_citations_are_sources(serve):
    notes = Answer("Confirmed, see https://invented.example", citations=("https://docs.example/mean",))
    provider = serve(script(research=notes))
    result = await ask(seats=[B, C, "anthropic:claude-sonnet-5-6"], depth="deep")
    search, *rest = provider.requests
    assert "web_search" in json.dumps(search.body["tools"])
    assert result.sources == ("https://docs.example/mean",)
    assert {asked.model for asked in rest if "Confirmed" in asked.text} == {"claude-sonnet-5-6", JUDGE}


async def test_a_failed_search_costs_no_vote_and_is_reported(serve):
    serve(script(research=Answer(status=403, error="Search is switched off.")))
    result = await ask(seats=[B, "anthropic:claude-sonnet-5-6"], depth="deep")
    assert (result.verdict, result.votes) == ("PASS", {"PASS": 2})
    assert any("gave no sources" in note for note in result.notes)


async def test_if_no_seat_can_search_the_result_says_so(serve):
    serve(script())
    assert any("No seat can search" in note for note in (await ask(depth="deep")).notes)


async def test_a_large_subject_is_read_whole_and_the_result_says_what_the_judge_saw(serve):
    text = "".join(f"value_{n} = {n}\n" for n in range(12_000)) + BUGGY

    def reader(asked):
        return {**FAIL, "findings": [claim()]} if BUG_LINE in asked.text else PASS

    provider = serve(script(others=reader))
    result = await ask(source=Source(cwd=None, texts=(Text("stats.py", text),)), seats=[A, B], rounds=1)
    read = {line for asked in provider.requests if asked.model == A for line in asked.text.splitlines()}
    assert read >= set(text.splitlines())
    assert (result.verdict, result.votes, result.coverage.parts) == ("FAIL", {"FAIL": 2}, 2)
    assert any("not the subject itself" in note for note in result.notes)
    assert "The debate on part 2" in provider.requests[-1].text


@pytest.mark.parametrize("content", [b"\x00\x01\x02\xff" * 50, b""])
async def test_there_is_no_verdict_on_context_that_holds_nothing_to_read(serve, content):
    provider = serve(script())
    Path("auth.py").write_bytes(content)
    result = await ask(source=Source(paths=("auth.py",)))
    assert (result.verdict, result.exit_code, provider.requests) == (None, 3, [])


async def test_seats_can_look_things_up(serve, staged):
    def curious(asked):
        return (
            PASS if len(asked.messages) > 1 else {**PASS, "lookups": [{"kind": "before", "path": "stats.py"}]}
        )

    provider = serve(script({A: [curious]}))
    await ask(source=Source(git="staged"), rounds=1)
    assert any("<lookups-" in asked.messages[-1][1] for asked in provider.requests)


async def test_a_run_stopped_by_its_budget_resumes(serve):
    provider = serve(script())
    stopped = await ask(budget=0)
    assert (stopped.exit_code, provider.requests) == (3, [])
    assert (await api.resume(stopped.id, budget=5)).verdict == "PASS"


async def test_file_seats_resume_after_every_turn_and_see_the_same_prompts():
    result, prompts = await ask(seats=["file:ann", "file:bo", "file:cy"], judge="file:ann"), {}
    while result.waiting:
        for turn in result.waiting:
            text = Path(turn.prompt).read_text()
            assert prompts.setdefault(turn.prompt, text) == text
        turn = result.waiting[0]
        Path(turn.reply).write_text(json.dumps({**FAIL, "position": turn.reply[-20:], "findings": [claim()]}))
        result = await api.resume(result.id)
    assert (result.verdict, result.judge, result.usage.calls, len(prompts)) == ("FAIL", "file:ann#2", 7, 7)


async def test_a_dry_run_shows_every_first_prompt_and_sends_nothing(serve):
    provider = serve(script())
    result = await api.ask("is this safe?", CODE, depth="deep", dry_run=True)
    assert (result.verdict, result.exit_code, provider.requests) == (None, 0, [])
    assert [request.search for _, request in result.preview.requests] == [True] + [False] * 5
    assert result.preview.estimate_usd > 0


@pytest.fixture
def project(repo, serve):
    """A branch with a change of each kind, and a provider with default seats."""
    files = {"auth.py": "AUTH = 1\n", "middleware.py": "MIDDLE = 1\n", "architecture.md": "EVENTS flow.\n"}
    repo.commit({**files, "stats.py": CLEAN, ".gitignore": "*.log\n", "src/app.py": "APP = 1\n"})
    repo.git("checkout", "-q", "-b", "topic")
    repo.commit({"branch.py": "BRANCH = 1\n"})
    repo.stage({"staged.py": "STAGED = 1\n"})
    repo.write({"stats.py": CLEAN + "UNSTAGED = 1\n", "src/debug.log": "IGNORED\n"})
    return serve(script(judge=FAIL, research="Nothing to check."))


MARKS = r"\b(AUTH|MIDDLE|EVENTS|APP|BRANCH|STAGED|UNSTAGED|IGNORED|PIPED|TYPED)\b"


@pytest.mark.parametrize(
    ("args", "stdin", "shown", "votes"),
    [
        (
            ["can this auth middleware be bypassed?", "-f", "auth.py", "middleware.py"],
            "",
            {"AUTH", "MIDDLE"},
            4,
        ),
        (["--deep", "should we merge this?", "-gb", "main"], "", {"BRANCH"}, 5),
        (["any misconfigs that could expose prod?"], "PIPED: true\n", {"PIPED"}, 4),
        (["--quick", "is this right?", "-g"], "", {"UNSTAGED"}, 2),
        (["-q", "is this right?", "-gs", "-c", "TYPED"], "", {"STAGED", "TYPED"}, 2),
        (["is this right?", "-d", "src"], "", {"APP"}, 4),
        (["is MD5 fine for passwords?"], "", set(), 4),
    ],
)
def test_command_lines_as_typed(project, args, stdin, shown, votes):
    done = moot("ask", *args, stdin=stdin)
    assert done.returncode == 1
    assert "FAIL" in done.stdout and f"PASS {votes}" in done.stdout
    assert all(set(re.findall(MARKS, asked.text)) == shown for asked in project.requests)


def test_a_choice_as_typed_with_its_arithmetic_on_request(project):
    project.answer = script(others=PICKED, judge=PICKED)
    done = moot("ask", WHICH, "-f", "architecture.md")
    assert done.returncode == 0
    assert "Kafka 4" in done.stdout and "Nobody needs replay." in done.stdout
    assert "Vote share" not in done.stdout
    assert "Vote share" in moot("show", "last", "--explain").stdout


def test_an_open_question_is_answered(serve):
    answered = {"verdict": "ANSWERED", "headline": "It orders writes."}
    serve(script(others=answered, judge=answered))
    done = moot("ask", "what does a write-ahead log do?", "--seat", A, "--seat", B, "--json")
    assert (done.returncode, done.json["headline"], done.json["choice"]) == (0, "It orders writes.", None)


def test_an_unknown_role_is_bad_usage(serve):
    provider = serve(script())
    done = moot("ask", "ok?", "--seat", f"analist={A}")
    assert (done.returncode, provider.requests) == (2, [])
    assert "Did you mean 'analyst'?" in done.stderr
