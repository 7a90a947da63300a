"""The gate's rules, one test each, through the API and the real SDK."""

import pytest

import moot
from tests.support.provider import Answer
from tests.support.seats import (
    BUG_LINE,
    BUGGY,
    CLEAN,
    SEATS,
    A,
    B,
    C,
    approve,
    by_round,
    claim,
    reject,
    round_of,
    ruling,
)

GUARD = "if not values:"
DUTY = "You hold the blast-radius duty"


async def gate(source=moot.Source(git="staged"), **options):  # noqa: B008
    return await moot.review(source, **{"seats": SEATS, "route": "full", **options})


def asked_in(provider, number):
    return [asked for asked in provider.requests if round_of(asked) == number]


async def test_three_labs_answer_blind_on_their_own_wires(staged, serve):
    provider = serve(lambda asked: approve(position=f"Opinion of {asked.wire}."))
    result = await gate(seats=["anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "google:gemini-helium"])
    blind = asked_in(provider, 1)
    assert {asked.wire for asked in blind} == {"anthropic", "responses", "google"}
    assert all(BUG_LINE in asked.text and "Opinion of" not in asked.text for asked in blind)
    assert (result.verdict, result.exit_code, result.single_lab) == ("APPROVE", 0, False)
    assert result.usage.calls == 6 and result.usage.cost_usd > 0


async def test_the_commit_message_stays_out_of_the_blind_round(repo, serve):
    repo.commit({"stats.py": CLEAN})
    repo.commit({"stats.py": BUGGY}, "A harmless tidy-up")
    provider = serve(by_round({}))
    await gate(moot.Source(git="commit", ref="HEAD"))
    assert not any("harmless" in asked.text for asked in asked_in(provider, 1))
    assert all("harmless" in asked.text for asked in asked_in(provider, 2))


async def test_informed_rounds_keep_the_subject_and_schema_and_hide_the_models(staged, serve):
    provider = serve(by_round({A: [reject(claim(), position="Off by one.")]}))
    await gate()
    for later in asked_in(provider, 2):
        first = next(asked for asked in asked_in(provider, 1) if asked.model == later.model)
        assert (later.system, later.messages[0], later.schema) == (
            first.system,
            first.messages[0],
            first.schema,
        )
        assert "Off by one." in later.messages[-1][1]
        assert not any(seat in later.text for seat in SEATS)


async def test_blind_unanimity_forces_a_round_that_can_turn_the_verdict(staged, serve):
    found, upheld = reject(claim()), reject(rulings=[ruling()])
    provider = serve(
        by_round(
            {A: [approve(), found], B: [approve(), approve(), upheld], C: [approve(), approve(), upheld]}
        )
    )
    result = await gate()
    assert all("What did everyone miss?" in asked.text for asked in asked_in(provider, 2))
    assert (result.verdict, result.rounds, result.turned_by) == ("CHANGES REQUESTED", 3, "forced round")


async def test_duplicates_merge_and_keep_each_framing_and_the_credit(staged, serve):
    other = claim(
        claim="A single value raises ZeroDivisionError, as mean divides by the count less one.", line=99
    )
    lost = claim("low", quote="nowhere to be found()", claim="The docstring is wrong.")
    serve(
        by_round(
            {
                A: [reject(claim()), reject()],
                B: [reject(other), reject()],
                C: [approve(findings=[lost]), approve(dissent="No.")],
            }
        )
    )
    result = await gate()
    merged, unlocated = result.findings
    assert (set(merged.sources), merged.line, merged.located) == ({A, B}, 4, True)
    assert {view.text for view in merged.views} == {claim()["claim"], other["claim"]}
    assert not unlocated.located
    assert result.seats[2].unique_catches == (unlocated.id,)


async def test_a_vote_against_must_name_a_finding(staged, serve):
    provider = serve(
        lambda asked: (
            approve()
            if asked.model != A
            else reject(*[claim()] * ("must raise or uphold a finding\n" in asked.text))
        )
    )
    result = await gate(rounds=2)
    assert len([asked for asked in asked_in(provider, 1) if asked.model == A]) == 2
    assert result.findings[0].sources == (A,)


async def test_the_duty_has_one_holder_and_rotates_between_debates(staged, serve):
    checks = [{"consumer": "the billing export", "status": "unchecked", "horizon": "until month end"}]
    provider = serve(by_round({seat: [approve(), approve(consumers=checks)] for seat in SEATS}))
    results = [await gate(fresh=True) for _ in range(4)]
    assert [result.blast_radius_seat for result in results] == [A, B, C, A]
    assert [asked.model for asked in provider.requests if DUTY in asked.text] == [A, B, C, A]
    assert [(c.name, c.horizon) for c in results[0].consumers] == [("the billing export", "until month end")]


async def test_the_duty_passes_on_when_its_seat_is_lost(staged, serve):
    serve(by_round({A: [approve(), Answer(status=401)]}))
    result = await gate()
    assert (result.verdict, result.rounds, result.blast_radius_seat) == ("APPROVE", 3, B)


async def test_a_majority_stops_only_once_it_has_acknowledged_the_dissent(staged, serve):
    late = [approve(), approve(), approve(dissent="It is a style matter.")]
    serve(by_round({A: [reject(claim("medium")), reject()], B: late, C: late}))
    result = await gate()
    assert (result.verdict, result.rounds, result.dissent) == ("APPROVE", 3, (A,))


async def test_an_accepted_majority_still_gets_the_blast_radius_pass(staged, serve):
    provider = serve(by_round({C: [reject(claim("medium"))]}))
    result = await gate(accept_majority="a hot fix")
    assert [DUTY in asked.text for asked in asked_in(provider, 2)] == [True]
    assert (result.verdict, result.dissent) == ("APPROVE", (C,))
    assert any("a hot fix" in note for note in result.notes)


@pytest.mark.parametrize(
    "against",
    [
        ruling(ruling="refuted", probability=0),
        ruling(ruling="minor"),
        ruling(ruling="refuted", probability=0, quote="assert len(values) > 1"),
        ruling(probability=0.01, severity="low"),
    ],
)
@pytest.mark.parametrize("accept", [{}, {"accept_majority": "in a hurry"}])
async def test_a_serious_finding_cannot_be_outvoted(staged, serve, against, accept):
    others = [approve(), approve(rulings=[against])]
    serve(by_round({A: others, B: others, C: [reject(claim(probability=0.5)), reject()]}))
    result = await gate(**accept)
    assert (result.verdict, result.exit_code, result.findings[0].status) == (
        "CHANGES REQUESTED",
        1,
        "standing",
    )


async def test_an_approval_that_lists_a_serious_finding_is_not_one(staged, serve):
    serve(lambda _: approve(position="No issues found.", findings=[claim("critical")]))
    assert (await gate()).verdict == "CHANGES REQUESTED"


async def test_an_unanswered_refutation_folds_the_finding_and_its_evidence_is_shown(staged, serve):
    refuting = [approve(), approve(rulings=[ruling(ruling="refuted", probability=0.05, quote=GUARD)])]
    provider = serve(by_round({A: [reject(claim()), reject(), approve()], B: refuting, C: refuting}))
    result = await gate()
    assert "evidence, stats.py:2" in asked_in(provider, 3)[0].messages[-1][1]
    assert (result.verdict, result.rounds, result.findings[0].status) == ("APPROVE", 3, "refuted")


async def test_an_answered_refutation_leaves_the_finding_standing(staged, serve):
    refuting = [approve(), approve(rulings=[ruling(ruling="refuted", probability=0.05, quote=GUARD)])]
    serve(by_round({A: [reject(claim()), reject(), reject(rulings=[ruling()])], B: refuting, C: refuting}))
    result = await gate()
    assert (result.verdict, result.turned_by) == ("CHANGES REQUESTED", "dissent")


async def test_a_name_defined_outside_the_hunk_does_not_stop_the_commit(repo, serve):
    module = (
        "def scale(x):\n    return 2 * x\n"
        + "\n\ndef filler():\n    pass\n" * 40
        + "\n\ndef use(x):\n    return x\n"
    )
    repo.commit({"stats.py": module})
    repo.stage({"stats.py": module.replace("    return x\n", "    return scale(x)\n")})
    undefined = [
        reject(claim(quote="return scale(x)", claim="The function `scale` is not defined.")),
        reject(),
    ]
    provider = serve(by_round({A: undefined, B: undefined}))
    result = await gate(fail_on="high")
    assert "def scale(x):" in asked_in(provider, 2)[0].messages[-1][1]
    assert (result.findings[0].status, result.exit_code) == ("refuted", 0)


async def test_a_lasting_split_waits_for_the_user_at_the_cap(staged, serve):
    serve(by_round({A: [reject(claim("medium")), reject()], B: [reject(claim("medium"), verdict="BLOCK")]}))
    result = await gate()
    assert (result.status, result.exit_code, result.rounds, result.verdict) == ("waiting", 4, 4, None)
    decided = moot.decide(result.id, "The count is never one.", "APPROVE")
    assert (decided.exit_code, moot.load(result.id).decision.reason) == (0, "The count is never one.")


async def test_seats_of_one_lab_do_not_outvote_another_lab(staged, serve):
    twin = "anthropic/claude-opus-5.6"
    serve(
        by_round({A: [approve(dissent="No.")], twin: [approve(dissent="No.")], B: [reject(claim("medium"))]})
    )
    assert (await gate(seats=[A, twin, B])).status == "waiting"


async def test_with_one_seat_lost_it_goes_on_and_says_so(staged, serve):
    provider = serve(by_round({C: [Answer(status=401)]}))
    result = await gate()
    assert (result.verdict, result.seats[2].status) == ("APPROVE", "lost")
    assert f"Went on without {C}" in result.headline
    assert len([asked for asked in provider.requests if asked.model == C]) == 1


@pytest.mark.parametrize("script", [[Answer(status=401)], [approve(), Answer(status=401)]])
async def test_one_lab_left_is_inconclusive(staged, serve, script):
    serve(by_round({B: script, C: script}))
    result = await gate()
    assert (result.status, result.verdict, result.exit_code) == ("inconclusive", None, 3)


async def test_what_one_seat_found_is_shown_though_the_quorum_was_lost(staged, serve):
    serve(by_round({A: [reject(claim())], B: [Answer(status=401)], C: [Answer(status=401)]}))
    result = await gate(route="light")
    assert (result.exit_code, result.findings[0].quote) == (3, BUG_LINE)


async def test_a_single_lab_gets_a_labelled_review(staged, serve):
    serve(by_round({}))
    result = await gate(seats=[A])
    assert (result.verdict, result.single_lab, result.rounds) == ("APPROVE", True, 2)


@pytest.mark.parametrize(
    ("finding", "verdict", "code"),
    [
        (claim(), "CHANGES REQUESTED", 1),
        (claim("medium"), "CHANGES REQUESTED", 0),
        (claim(probability=0.4), "CHANGES REQUESTED", 0),
        (claim("medium"), "BLOCK", 1),
    ],
)
async def test_fail_on_stops_only_a_block_or_a_likely_finding(staged, serve, finding, verdict, code):
    serve(lambda _: reject(finding, verdict=verdict))
    result = await gate(fail_on="high")
    assert (result.verdict, result.exit_code) == (verdict, code)


async def test_a_common_concern_is_kept(staged, serve):
    serve(by_round({A: [approve(), approve(concerns=[{"name": "Edge sizes", "findings": ["F1"]}])]}))
    assert (await gate()).concerns[0].name == "Edge sizes"
