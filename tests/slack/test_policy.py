import pytest

from moot.slack.policy import Policy, Refusal

OWN = {"id": "U1", "team_id": "T1"}
SIBLING = {"id": "U2", "team_id": "T2", "enterprise_user": {"enterprise_id": "E1", "teams": ["T2"]}}


@pytest.mark.parametrize(
    ("policy", "user", "channel"),
    [
        (Policy(), OWN, "C1"),
        (Policy(), {**SIBLING, "enterprise_user": {"teams": ["T1", "T2"]}}, "C1"),
        (Policy(workspaces=frozenset(["E1"])), SIBLING, "C1"),
        (Policy(users=frozenset(["U1"]), channels=frozenset(["dm"])), OWN, "D1"),
    ],
)
def test_allowed(policy, user, channel):
    assert policy.check(user, channel, "T1") is None


@pytest.mark.parametrize(
    ("policy", "user", "why"),
    [
        (Policy(), SIBLING, "own workspace"),
        (Policy(), {"id": "U3"}, "own workspace"),
        (Policy(), {**OWN, "is_stranger": True}, "own workspace"),
        (Policy(users=frozenset(["U9"])), OWN, "list of users"),
        (Policy(channels=frozenset(["C9", "dm"])), OWN, "This conversation"),
    ],
)
def test_refused(policy, user, why):
    with pytest.raises(Refusal, match=why):
        policy.check(user, "C1", "T1")
