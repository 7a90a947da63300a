import pytest

from moot.core.base import MootError
from moot.core.settings import Role, Settings
from moot.core.spec import Spec
from moot.core.subject import Subject
from moot.protocols.lineup import line_up
from moot.seats import roster

LABS = [
    "anthropic:claude-sonnet-5-6",
    "openai:gpt-6.2-sol",
    "google:gemini-helium",
    "deepseek:deepseek-v4-pro",
]
GROK = "xai:grok-4.7"


def seated(models, *, named=False, judge=None, **settings):
    spec = Spec(
        id="1",
        protocol="ask",
        created="",
        cwd=None,
        subject=Subject(title=""),
        settings=Settings(seats=tuple(models) if named else (), **settings),
        seats=roster.parse(models),
        judge=judge and roster.parse([judge])[0],
    )
    return line_up(spec)


def roles(lineup):
    return [seat.role for seat in lineup.seats]


def test_each_depth_has_its_roles_and_each_role_its_weight():
    assert roles(seated(LABS, depth="quick")) == ["analyst", "devil's advocate"]
    assert roles(seated(LABS)) == ["analyst", "devil's advocate", "logic checker", "pragmatist"]
    deep = seated(LABS, depth="deep")
    assert {role: deep.roles[role].weight for role in roles(deep)} == {
        "fact checker": 1.3,
        "logic checker": 1.2,
        "analyst": 1.0,
        "pragmatist": 1.0,
        "devil's advocate": 0.8,
    }


def test_roles_spread_across_labs_and_the_judge_comes_from_outside():
    lineup = seated([*LABS, GROK])
    assert [seat.model for seat in lineup.seats] == LABS
    assert lineup.judges[0].name == GROK


def test_with_no_lab_outside_the_judge_comes_from_the_least_seated():
    assert seated(LABS[:3]).judges[0].name == f"{LABS[1]}#2"


def test_the_lab_of_the_users_judge_is_kept_off_the_panel_if_it_can_be():
    lineup = seated([*LABS, GROK], judge="anthropic:claude-opus-5-6")
    assert lineup.judges[0].model == "anthropic:claude-opus-5-6"
    assert "anthropic" not in [seat.family for seat in lineup.seats]


def test_names_are_unique_even_with_one_model():
    lineup = seated(LABS[:1], depth="deep", judge=LABS[0])
    everyone = [*lineup.seats, lineup.researcher, *lineup.judges]
    assert len({seat.name for seat in everyone}) == 7
    assert {seat.model for seat in everyone} == {LABS[0]}


def test_quick_has_a_lighter_judge_but_never_leaves_a_chosen_or_local_roster(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    assert seated(LABS[:3], depth="quick").judges[0].model == "google:gemini-3.5-flash-lite"
    assert [seat.model for seat in seated(LABS[:2], depth="quick", named=True).judges] == LABS[:2]
    assert [seat.model for seat in seated(["local:a/b"], depth="quick", local=True).judges] == ["local:a/b"]


def test_exactly_the_named_seats_sit_and_keep_their_roles():
    lineup = seated([LABS[0], f"Analyst={LABS[1]}", f"devils-advocate={GROK}"], named=True)
    assert [seat.model for seat in lineup.seats] == [*LABS[:2], GROK]
    assert roles(lineup) == ["logic checker", "analyst", "devil's advocate"]
    assert len(seated([GROK] * 9, named=True, depth="quick").seats) == 9


def test_an_unknown_role_gets_a_suggestion():
    with pytest.raises(MootError, match="Did you mean 'pragmatist'"):
        seated([f"pragmatic={GROK}"], named=True)


def test_the_fact_checker_gets_a_seat_that_can_search():
    lineup = seated([GROK, LABS[3], LABS[2]], named=True, depth="deep")
    assert roles(lineup)[2] == "fact checker"
    assert lineup.researcher.model == LABS[2]
    assert seated([GROK, LABS[3]], depth="deep").researcher is None


def test_users_add_and_replace_roles():
    own = {"security": Role(brief="Attack it.", weight=2), "logic_checker": Role(brief="Prove it.")}
    lineup = seated(LABS, roles=own)
    assert roles(lineup) == ["analyst", "devil's advocate", "logic checker", "pragmatist", "security"]
    assert lineup.roles["logic checker"].brief == "Prove it."
