import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from moot import api
from moot.core.base import MootError
from moot.core.subject import Source, Text
from tests.support.debates import (
    ASSUMPTION,
    CLAIM,
    FRAMED,
    QUESTION,
    THESES,
    cue,
    debated,
    opener,
    paper,
    script,
    sent,
    usual,
)
from tests.support.provider import Answer
from tests.support.results import HOSTILE
from tests.support.seats import SEAT_OPTIONS, SEATS, A, B, C, moot
from tests.support.secrets import github_token

DOWN = Answer(status=401, error="No.")
D, SIBLING = "deepseek/deepseek-v4-pro", "anthropic/claude-haiku-5.5"


def roles(result):
    return {seat.role: seat.name for seat in result.seats}


def newest(provider, side, number):
    return sent(provider, side, number)[0].messages[-1][1]


def test_the_command_debates_saves_and_gives_no_verdict(serve):
    provider = serve(script({("pro", 3): paper("pro", 3, concedes_to=["alt"])}))
    done = moot("debate", CLAIM, *SEAT_OPTIONS, "--json")
    result = done.json
    assert (done.returncode, result["status"], result["verdict"]) == (0, "complete", None)
    assert result["proposition"] == CLAIM
    assert result["providers_engaged"] == ["anthropic", "openai", "google"]
    assert (result["rounds_completed"], len(provider.requests), result["notes"]) == (3, 10, [])
    for side in ("pro", "con", "alt"):
        assert result[f"strongest_{side}_argument"] == THESES[side]
    assert result["load_bearing_assumptions"] == [f'con on pro: "Assumption attacked: {ASSUMPTION}"']
    assert result["unresolved_points"] == [f'{QUESTION}\npro: "{THESES["pro"]}"\ncon: "{THESES["con"]}"']
    assert result["headline"].startswith("Critiques: 1 conceded, 2 contested.")
    assert "| 2 | alt | pro | conceded |" in result["synthesis_md"]
    assert [vote["position"] for vote in result["seats"][1]["votes"]] == [
        paper("con", number)["position"] for number in (1, 2, 3)
    ]
    folder = Path.cwd() / "docs/debates" / f"{result['created'][:10]}-we-should-move-to-a-monorepo"
    assert result["saved_to"] == str(folder)
    assert (folder / "synthesis.md").read_text() == result["synthesis_md"]
    assert (folder / "transcript.md").read_text() == result["transcript_md"]
    for number, kind in enumerate(("position-papers", "critiques", "rebuttals"), 1):
        assert sorted(path.name for path in (folder / kind).iterdir()) == ["alt.md", "con.md", "pro.md"]
        assert opener("con", number) in (folder / kind / "con.md").read_text()


async def test_round_one_is_blind_and_each_critique_goes_to_its_target(serve):
    provider = serve(script())
    await debated()
    assert "200 to 400 words" in newest(provider, "pro", 1)
    assert not any(
        thesis in sent(provider, side, 1)[0].text for side in ("pro", "con") for thesis in THESES.values()
    )
    assert all(text in newest(provider, "pro", 2) for text in (THESES["con"], THESES["alt"], "100 to 200"))
    heard = {
        side: [critic for critic in ("pro", "con", "alt") if opener(critic, 2) in newest(provider, side, 3)]
        for side in ("pro", "con", "alt")
    }
    assert heard == {"pro": ["con", "alt"], "con": ["pro"], "alt": []}


async def test_a_critique_without_a_valid_target_goes_to_the_main_opponent(serve):
    provider = serve(script({("pro", 2): paper("pro", 2, target="pro")}))
    await debated()
    assert opener("pro", 2) in newest(provider, "con", 3)


async def test_the_subject_stays_in_view_and_peers_are_known_only_by_side(serve):
    provider = serve(script())
    result = await debated(CLAIM, Source(texts=(Text("plan", "Forty services."),)))
    arguing = [request for request in provider.requests if cue(request).round]
    assert all("Forty services." in request.messages[0][1] for request in arguing)
    assert len({json.dumps(request.schema) for request in arguing}) == 1
    assert not any(word in r.text for r in provider.requests for seat in SEATS for word in seat.split("/"))
    assert newest(provider, "pro", 2).count("</paper-") == 2
    assert result.coverage.read == ("plan",)


async def test_a_debater_can_look_things_up(serve, repo):
    repo.commit({"plan.md": "Merge them.\n", "ci.yml": "minutes: 41\n"})

    def answer(request):
        if cue(request)[:2] == ("con", 1) and len(request.messages) == 1:
            return {"lookups": [{"kind": "read", "path": "ci.yml"}]}
        return usual(request)

    provider = serve(answer)
    await debated(CLAIM, Source(paths=("plan.md",)))
    assert "minutes: 41" in sent(provider, "con", 1)[1].text


@pytest.mark.parametrize("rounds", [1, 2, 5])
async def test_rounds_shortens_or_extends_the_debate(serve, rounds):
    provider = serve(script())
    result = await debated(rounds=rounds)
    assert (result.exit_code, result.rounds_completed, len(result.seats[0].votes)) == (0, rounds, rounds)
    assert ("3 unanswered" in result.headline) == (rounds == 2)
    for number in range(2, rounds + 1):
        assert ("Be more specific" in newest(provider, "pro", number)) == (number > 3)
    if rounds == 5:
        assert opener("con", 3) in newest(provider, "pro", 4)
        assert opener("pro", 4) in Path(result.saved_to, "critiques/pro.md").read_text()


@pytest.mark.parametrize("asked", ["Kafka or RabbitMQ?", "Kafka vs RabbitMQ", "should we use Kafka"])
async def test_a_question_is_framed(serve, asked):
    provider = serve(script())
    result = await debated(asked)
    assert result.proposition == FRAMED
    assert FRAMED in newest(provider, "pro", 1)
    assert asked in newest(provider, "pro", 1)
    assert f"**Framed from:** {asked}" in result.synthesis_md
    assert len({seat.name for seat in result.seats}) == 5


async def test_as_given_is_never_framed(serve):
    provider = serve(script())
    assert (await debated("Kafka?", as_given=True)).proposition == "Kafka?"
    assert not sent(provider, "framer")


@pytest.mark.parametrize("failure", [DOWN, "No JSON.", {"proposition": " "}, Answer(hang=True)])
async def test_failed_framing_falls_back_to_the_words_as_given(serve, failure):
    serve(script({"framer": failure}))
    result = await debated("Kafka?", patience=1)
    assert (result.exit_code, result.proposition, result.rounds_completed) == (0, "Kafka?", 3)
    assert "debated as given" in result.notes[0]


async def test_a_premortem_argues_why_the_decision_failed(serve):
    provider = serve(script())
    result = await debated(premortem=True)
    assert all("it has failed" in newest(provider, side, 1) for side in ("con", "sceptic"))
    assert result.strongest_alt_argument == THESES["sceptic"]
    assert "Decision under premortem" in result.synthesis_md


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"seats": ()}, None),
        ({"seats": [A, B]}, {"pro": A, "con": B, "scribe": f"{B}#2"}),
        ({"seats": [A, SIBLING, B]}, {"pro": A, "con": B, "alt": SIBLING, "scribe": f"{SIBLING}#2"}),
        (
            {"seats": [f"con={A}", B, f"Skeptic={C}"], "judge": A},
            {"pro": B, "con": A, "sceptic": C, "scribe": f"{A}#2"},
        ),
        ({"seats": [*SEATS, A, D]}, {"pro": A, "con": B, "alt": C, "sceptic": D, "scribe": f"{A}#2"}),
    ],
)
async def test_sides_go_to_different_labs_or_as_the_user_says(serve, options, expected):
    serve(script())
    result = await debated(rounds=1, **options)
    if expected:
        assert roles(result) == expected
    else:
        assert list(roles(result)) == ["pro", "con", "alt", "scribe"]
        assert len({seat.family for seat in result.seats}) == 4


@pytest.mark.parametrize(("role", "fault"), [("por", "not a side"), ("pro", "named twice")])
async def test_a_wrong_side_is_refused(serve, role, fault):
    serve(script())
    with pytest.raises(MootError, match=fault):
        await debated(seats=[f"pro={A}", f"{role}={B}"])


async def test_when_a_seat_times_out_the_debate_goes_on_two_way(serve):
    provider = serve(script({C: Answer(hang=True)}))
    result = await debated(patience=0.3)
    assert (result.exit_code, result.rounds_completed, result.strongest_alt_argument) == (0, 3, "")
    assert result.providers_engaged == ("anthropic", "openai")
    assert f"Went on without {C}" in result.synthesis_md
    assert [request.model for request in provider.requests].count(C) == 1


@pytest.mark.parametrize("number", [1, 3])
async def test_with_one_lab_left_it_aborts_and_can_be_resumed(serve, number):
    failures = {("con", number): DOWN, ("alt", number): DOWN}
    provider = serve(script(failures))
    result = await debated()
    assert (result.exit_code, result.rounds_completed, result.synthesis_md) == (3, number - 1, "")
    assert "--single-lab" in result.headline
    assert not Path("docs").exists()
    failures.clear()
    assert (await api.resume(result.id)).exit_code == 0
    assert len(sent(provider, "pro")) == 3


@pytest.mark.parametrize("dry_run", [False, True])
async def test_a_roster_of_one_lab_stops_before_any_call(serve, dry_run):
    provider = serve(script())
    result = await debated("Kafka?", seats=[A, SIBLING], judge=B, dry_run=dry_run)
    assert (result.exit_code, provider.requests) == (3, [])
    assert "--single-lab" in result.headline


@pytest.mark.parametrize(("seats", "sides"), [([A], 3), (SEATS, 2)])
async def test_a_single_lab_debate_is_held_on_request_and_labelled(serve, seats, sides):
    serve(script({B: DOWN, C: DOWN}))
    result = await debated(seats=seats, single_lab=True, judge=D)
    assert (result.exit_code, result.single_lab, result.providers_engaged) == (0, True, ("anthropic",))
    assert sum(len(seat.votes) == 3 for seat in result.seats) == sides
    assert all("single-lab" in page.read_text() for page in Path(result.saved_to).rglob("*.md"))


@pytest.mark.parametrize(
    ("number", "soft"),
    [
        (1, paper("con", 1, stance="yields")),
        (2, paper("con", 2, start="I completely agree with pro.")),
        (3, paper("con", 3, start="Pro raises an excellent point.")),
    ],
)
async def test_early_agreement_or_politeness_gets_forced_opposition(serve, number, soft):
    provider = serve(script({("con", number, ""): soft}))
    result = await debated()
    [forced] = [request for request in provider.requests if cue(request).again]
    assert cue(forced) == ("con", number, "forced")
    assert "opposing counsel" in forced.messages[-1][1]
    assert result.seats[1].votes[number - 1].position == paper("con", number)["position"]
    assert "rewritten under forced opposition" in result.notes[0]


async def test_sides_that_still_echo_each_other_are_kept_with_a_note(serve):
    provider = serve(script({("con", 1): paper("pro", 1)}))
    result = await debated(rounds=1)
    assert sorted(cue(r).role for r in provider.requests if cue(r).again == "forced") == ["con", "pro"]
    assert sum("stayed so" in note for note in result.notes) == 2


async def test_a_concession_in_a_rebuttal_is_not_sent_back(serve):
    provider = serve(script({("pro", 3): paper("pro", 3, start="I agree with con.", stance="yields")}))
    await debated()
    assert len(provider.requests) == 10


async def test_a_word_count_out_of_range_gets_one_retry_and_then_a_note(serve):
    unusual = {
        ("pro", 1, ""): paper("pro", 1, 199),
        ("con", 1): paper("con", 1, 400),
        ("con", 2): paper("con", 2, 201),
        ("alt", 3): paper("alt", 3, 100),
    }
    provider = serve(script(unusual))
    result = await debated()
    assert [cue(r) for r in provider.requests if cue(r).again] == [("pro", 1, "length"), ("con", 2, "length")]
    assert result.notes == (
        "The con critique of round 2 was kept at 201 words, outside 100-200, after one retry.",
    )
    assert "con2w190" in result.transcript_md


async def test_a_first_attempt_outlives_a_failed_retry(serve):
    serve(script({("alt", 1, ""): paper("alt", 1, 50), ("alt", 1, "length"): DOWN}))
    result = await debated()
    assert (result.exit_code, result.strongest_alt_argument) == (0, THESES["alt"])


async def test_a_subject_that_does_not_fit_is_refused_and_never_cut(serve):
    provider = serve(script())
    result = await debated(
        CLAIM, Source(texts=(Text("log", "A long line.\n" * 4000),)), seats=[A, "ollama:qwen3"]
    )
    assert (result.exit_code, provider.requests, result.coverage.read) == (3, [], ())
    assert "too large" in result.headline


async def test_a_dry_run_shows_the_first_prompts_and_does_nothing(serve):
    provider = serve(script())
    result = await debated("Kafka?", dry_run=True)
    assert [name for name, _ in result.preview.requests] == [f"{C}#framer", *SEATS]
    assert (result.exit_code, provider.requests, list(Path().iterdir())) == (0, [], [])


async def test_what_users_and_models_write_stays_text(serve):
    serve(script({("pro", 1): {"position": HOSTILE}}))
    result = await debated(HOSTILE, as_given=True)
    for page in Path(result.saved_to).rglob("*.md"):
        text = page.read_text()
        assert not any(raw in text for raw in ("<script", "![i]", "\x1b", "\n# heading", "```", "<!--"))
    assert "> arr\\[i\\]" in result.transcript_md


async def test_a_secret_is_neither_sent_nor_saved_and_is_reported(serve):
    provider, token = serve(script()), github_token()
    source = Source(texts=(Text("deploy.sh", f"GITHUB_TOKEN={token}\n"),))
    result = await debated(f"We should keep using {token} here.", source, rounds=1)
    assert token not in repr(result) + "".join(request.text for request in provider.requests)
    assert token[4:20].lower() not in result.saved_to
    assert (result.exit_code, [finding.id for finding in result.findings]) == (0, ["F1"])


async def test_file_seats_replay_to_the_same_debate_and_it_is_saved_once():
    answer = script({("con", 1, ""): paper("con", 1, stance="yields"), ("pro", 2, ""): paper("pro", 2, 20)})
    result, asked = await debated("Kafka?", seats=["file:ann", "file:bo", "file:cy"]), []
    while result.waiting:
        assert (result.exit_code, result.saved_to) == (4, None)
        waiting = result.waiting[0]
        request = SimpleNamespace(
            text=Path(waiting.prompt).read_text(),
            messages=[("user", Path(waiting.turn).read_text())],
            model="",
        )
        asked.append(cue(request))
        Path(waiting.reply).write_text(json.dumps(answer(request)))
        result = await api.resume(result.id)
    assert (result.exit_code, len(asked), len(set(asked)), result.usage.calls) == (0, 13, 13, 13)
    assert (await api.resume(result.id)).saved_to == result.saved_to
    assert len(list(Path("docs/debates").iterdir())) == 1
