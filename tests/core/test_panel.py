import pytest

from moot.core.finding import Finding
from moot.core.panel import (
    Judgement,
    PanelReply,
    across_parts,
    cites_something,
    evasion,
    last_word,
    misjudged,
    overruled,
    with_conformity,
)
from moot.core.result import Vote


def votes(*stands):
    return [
        Vote(round=n, verdict=s) if s.isupper() else Vote(round=n, verdict="ANSWERED", choice=s)
        for n, s in enumerate(stands, 1)
    ]


@pytest.mark.parametrize(
    ("reason", "cited"),
    [
        ("", False),
        ("I agree with the majority.", False),
        ("The other panelists convinced me with their arguments.", False),
        ("F2 holds.", True),
        ("I missed that the lock is released before the write.", True),
        ("我漏看了锁在写入之前就被释放了", True),
    ],
)
def test_a_reason_must_say_more_than_who_agrees(reason, cited):
    assert cites_something(reason) == cited


def test_only_a_switch_is_conformity_and_keeping_to_it_does_not_clear_it():
    flagged = with_conformity(votes("FAIL", "PASS", "PASS"))
    assert [vote.conformity for vote in flagged] == [False, True, False]
    assert last_word(flagged).conformity
    assert not last_word(with_conformity(votes("PASS", "PASS"), doubted=True)).conformity


def test_a_seat_has_one_vote_on_a_split_subject():
    assert across_parts(votes("PASS", "UNCERTAIN", "FAIL", "PASS")).verdict == "FAIL"
    assert across_parts(votes("PASS", "UNCERTAIN", "PASS")).verdict == "UNCERTAIN"
    assert across_parts(votes("Redis", "Kafka", "Kafka")).choice == "Kafka"


def test_yes_and_no_are_not_options():
    assert "PASS if the thing is sound" in evasion(PanelReply(verdict="ANSWERED", choice="Yes."))


@pytest.mark.parametrize(
    ("ruling", "cast", "fault"),
    [
        (Judgement(verdict="ANSWERED", headline="Yes, it can."), ["FAIL", "ANSWERED"], "soundness"),
        (Judgement(verdict="PASS"), ["Kafka", "Kafka"], "name one option"),
        (Judgement(verdict="ANSWERED", choice="Kafka"), ["Kafka", "Kafka"], "conditions"),
        (Judgement(verdict="ANSWERED"), ["ANSWERED"], "headline"),
    ],
)
def test_a_ruling_must_answer_the_question_that_was_asked(ruling, cast, fault):
    assert fault in misjudged(ruling, votes(*cast), "Kafka or RabbitMQ?")


@pytest.mark.parametrize(
    ("severity", "probability", "status", "verdict"),
    [
        ("high", 0.5, "standing", "FAIL"),
        ("critical", 0.9, "standing", "FAIL"),
        ("high", 0.49, "standing", "PASS"),
        ("medium", 0.9, "standing", "PASS"),
        ("critical", 0.9, "refuted", "PASS"),
    ],
)
def test_a_pass_cannot_stand_over_a_serious_finding(severity, probability, status, verdict):
    finding = Finding(id="F1", claim="Leaks.", severity=severity, probability=probability, status=status)
    assert overruled(Judgement(verdict="PASS"), [finding], [votes("PASS")]).verdict == verdict


def test_a_pass_needs_a_seat_behind_it_on_every_part():
    assert overruled(Judgement(verdict="PASS"), [], [votes("PASS"), votes("FAIL")]).verdict == "UNCERTAIN"
