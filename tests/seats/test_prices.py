import pytest

from moot.core.seat import Tokens
from moot.seats import prices, roster

CALL = Tokens(input=20_000, output=2_000)
DIRECT = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY", "DEEPSEEK_API_KEY", "XAI_API_KEY"]


def cost(spec, tokens=CALL):
    return prices.cost(*roster.parse([spec]), tokens)


@pytest.mark.parametrize("variables", [DIRECT, ["OPENROUTER_API_KEY"], ["OPENAI_API_KEY", "OPENAI_BASE_URL"]])
def test_every_default_has_a_price_and_a_mini_roster_costs_a_third_at_most(monkeypatch, variables):
    for name in variables:
        monkeypatch.setenv(name, "http://set.example")
    full, mini = ([prices.cost(seat, CALL) for seat in roster.available(tier)] for tier in ("full", "mini"))
    assert len(full) == len(mini) == 5
    assert all(full + mini)
    for size in range(1, 6):
        assert sum(mini[:size]) <= sum(full[:size]) / 3


def test_every_route_to_a_model_finds_its_price():
    routes = ["anthropic/claude-sonnet-5.6", "openrouter:anthropic/claude-sonnet-5.6", "claude-sonnet-5-6"]
    assert {cost(spec) for spec in routes} == {cost("anthropic:claude-sonnet-5-6")} != {None}


def test_cache_reads_are_cheap_and_writes_are_dear():
    read, plain, written = (
        cost("anthropic:claude-sonnet-5-6", Tokens(input=10_000, **part))
        for part in ({"cached": 9_000}, {}, {"cache_written": 9_000})
    )
    assert 0 < read < plain < written


@pytest.mark.parametrize("spec", ["file:claude", "cli:claude", "local:a/b", "ollama:deepseek-v4-pro"])
def test_seats_without_a_bill_are_free(spec):
    assert cost(spec) == 0.0


@pytest.mark.parametrize("spec", ["acme/rocket", "vllm:rocket", "anthropic:unheard-of"])
def test_an_unknown_price_is_not_zero(spec):
    assert cost(spec) is None
