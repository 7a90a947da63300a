import pytest

from moot.api.guest import guest_seat, with_guest
from moot.core.subject import Source, Text
from moot.seats import roster
from tests.support.seats import SEATS, A, B, C

PLAN = Source(cwd=None, texts=(Text("plan", "Drop the table."),))
GUEST, D = "file:anthropic/agent", "x-ai/grok-4.7"


@pytest.mark.parametrize(
    ("protocol", "usual", "expected"),
    [
        ("review", SEATS, [B, C, GUEST]),
        ("review", [A], [A, GUEST]),
        ("review", [A, A], [A, GUEST]),
        ("review", [B, C], [B, C, GUEST]),
        ("ask", [A], [A, GUEST]),
        ("debate", [B, C, D, B], [B, C, D, GUEST]),
    ],
)
def test_the_guest_takes_its_labs_place_but_is_never_alone(protocol, usual, expected):
    options = with_guest(guest_seat("anthropic"), protocol, PLAN, "It is safe.", {"seats": usual})
    assert [seat.model for seat in roster.parse(options["seats"])] == expected
    assert options["route"] == "full" if protocol == "review" else options["judge"] in usual


@pytest.mark.parametrize(("depth", "size"), [("quick", 2), ("standard", 4)])
def test_a_default_panel_keeps_its_size(monkeypatch, depth, size):
    monkeypatch.setenv("OPENROUTER_API_KEY", "made-up")
    assert len(with_guest(GUEST, "ask", PLAN, "Safe?", {"depth": depth})["seats"]) == size
