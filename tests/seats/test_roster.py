from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.base import MootError
from moot.seats import roster
from moot.seats.catalog import endpoint

OPENROUTER = "https://openrouter.ai/api/v1"
LABS = ["anthropic", "openai", "google", "deepseek", "xai"]


@pytest.fixture
def env(monkeypatch):
    def set_all(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


@pytest.mark.parametrize(
    ("spec", "transport", "family"),
    [
        ("anthropic:claude-sonnet-5-6", "api", "anthropic"),
        ("anthropic/claude-sonnet-5.6", "api", "anthropic"),
        ("openrouter:~anthropic/claude-latest", "api", "anthropic"),
        ("bedrock:us.anthropic.claude-opus-5-6-v1:0", "api", "anthropic"),
        ("openai:claude-sonnet-5-6", "api", "anthropic"),
        ("cli:claude", "cli", "anthropic"),
        ("cli:codex", "cli", "openai"),
        ("cli:gemini", "cli", "google"),
        ("openai:o4-mini", "api", "openai"),
        ("openai:unheard-of", "api", "openai"),
        ("groq:openai/gpt-oss-120b", "api", "openai"),
        ("ollama:gemma3:4b", "api", "google"),
        ("ollama:qwen3:8b", "api", "alibaba"),
        ("ollama:hf.co/unsloth/Qwen3-4B-GGUF:Q4_K_M", "api", "alibaba"),
        ("meta-llama/llama-4:free", "api", "meta"),
        ("x-ai/unheard-of", "api", "xai"),
        ("acme/rocket-2", "api", "acme"),
        ("rocket-2.5-70b", "api", "rocket"),
        ("ollama:rocket3:8b", "api", "rocket"),
        ("model-a", "api", "model-a"),
        ("local:HuggingFaceTB/SmolLM2-135M-Instruct", "local", "huggingface"),
        ("file:Anthropic/alice", "file", "anthropic"),
        ("file:acme/claude", "file", "acme"),
        ("file:claude-2", "file", "anthropic"),
        ("file:google", "file", "google"),
        ("file:claude/a", "file", "anthropic"),
        ("file:philip", "file", "philip"),
        ("file:seat2", "file", "seat2"),
    ],
)
def test_the_family_is_the_lab_whatever_the_route(spec, transport, family):
    [seat] = roster.parse([spec])
    assert (seat.name, seat.model, seat.transport, seat.family) == (spec, spec, transport, family)


def test_roles_are_split_off_and_names_are_unique():
    seats = roster.parse(["pro=file:a", " con = file:a", "ollama:qwen3:8b"])
    assert [(s.role, s.name, s.model) for s in seats] == [
        ("pro", "file:a", "file:a"),
        ("con", "file:a#2", "file:a"),
        ("", "ollama:qwen3:8b", "ollama:qwen3:8b"),
    ]


@pytest.mark.parametrize("spec", ["", "pro=", "anthropic:", "file:/", "cli:vim", "file:a#2", "a\nb"])
def test_a_malformed_seat_is_refused(spec):
    with pytest.raises(MootError, match="seat"):
        roster.parse([spec])


@given(st.lists(st.tuples(st.sampled_from(["", "file:", "ollama:", "r=openai:"]), st.text("a1:/=#.~- \0é"))))
def test_any_text_gives_distinct_seats_or_a_clear_error(pairs):
    with suppress(MootError):
        seats = roster.parse([prefix + name for prefix, name in pairs])
        assert len({seat.name for seat in seats}) == len(pairs)
        assert all(seat.family for seat in seats)


def test_windows(env):
    env(OLLAMA_CONTEXT_LENGTH="8192")
    seats = roster.parse(["google/gemini-helium", "acme/rocket", "file:a", "ollama:gemma3"])
    assert [seat.window for seat in seats] == [1_000_000, 128_000, 200_000, 8192]
    assert all(seat.max_tokens <= seat.window // 4 for seat in seats)


@pytest.mark.parametrize(("url", "routed"), [(OPENROUTER, True), ("https://gateway.example/v1", False)])
def test_only_providers_with_a_real_search_can_search(env, url, routed):
    env(OPENAI_BASE_URL=url)
    seats = roster.parse(["google:gemini-helium", "ollama:gemma3", "file:claude", "google/gemini-helium"])
    assert [seat.can_search for seat in seats] == [True, False, False, routed]


@pytest.mark.parametrize(
    ("spec", "variables", "named"),
    [
        ("anthropic:claude-sonnet-5-6", {"ANTHROPIC_API_KEY": " "}, "ANTHROPIC_API_KEY"),
        ("anthropic:claude-sonnet-5-6", {"ANTHROPIC_API_KEY": "“k”"}, "ANTHROPIC_API_KEY"),
        ("google:gemini-helium", {}, "GOOGLE_API_KEY"),
        ("xai:grok-4.7", {}, "XAI_API_KEY"),
        ("openrouter:grok-4.7", {"OPENROUTER_API_KEY": "k"}, "LAB/NAME"),
        ("antropic:claude", {"OPENAI_API_KEY": "k"}, "OPENAI_BASE_URL"),
        ("a/b", {"OPENAI_BASE_URL": "gateway.example:80"}, "OPENAI_BASE_URL"),
        ("a/b", {"OPENAI_BASE_URL": OPENROUTER}, "OPENAI_API_KEY"),
    ],
)
def test_check_names_what_is_missing(env, spec, variables, named):
    env(**variables)
    with pytest.raises(MootError, match=named):
        roster.check(roster.parse([spec]))


def test_own_servers_need_no_key_and_a_key_may_end_in_a_carriage_return(env):
    env(OPENAI_BASE_URL="http://gateway.example/v1", GEMINI_API_KEY="k\r")
    roster.check(roster.parse(["a/b", "ollama:gemma3", "file:a", "cli:codex", "google:gemini-helium"]))
    assert endpoint("google:gemini-helium").key == "k"


@pytest.mark.parametrize(
    ("variables", "url"),
    [
        ({}, "http://localhost:11434/v1"),
        ({"OLLAMA_HOST": "box.example:99"}, "http://box.example:99/v1"),
        ({"OLLAMA_BASE_URL": "https://box.example/v1/"}, "https://box.example/v1"),
    ],
)
def test_ollamas_address_may_be_written_in_its_usual_ways(env, variables, url):
    env(**variables)
    assert endpoint("ollama:gemma3").url == url


@pytest.mark.parametrize("tier", ["full", "mini"])
@pytest.mark.parametrize(
    ("variables", "routes"),
    [
        ({}, []),
        ({"OPENAI_BASE_URL": OPENROUTER}, []),
        ({"GEMINI_API_KEY": "k", "ANTHROPIC_API_KEY": "k"}, ["anthropic", "google"]),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://eu.api.openai.com/v1"}, ["openai"]),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": OPENROUTER}, [""] * 5),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "http://gateway.example"}, [""] * 5),
        ({"OPENROUTER_API_KEY": "k", "OPENAI_API_KEY": "k"}, ["openrouter", "openai", *["openrouter"] * 3]),
    ],
)
def test_the_keys_decide_the_default_roster(env, tier, variables, routes):
    env(**variables)
    seats = roster.available(tier)
    assert [seat.model.rpartition(":")[0] for seat in seats] == routes
    assert [seat.family for seat in seats] == (LABS if len(routes) == 5 else routes)
    roster.check(seats)


def test_a_repository_may_choose_models_but_nothing_on_the_users_machine():
    allowed = ["anthropic:claude-opus-5-6", "pro=openrouter:a/b", "a/b", "file:alice"]
    refused = [
        "cli:claude",
        "pro= cli:codex",
        "a=b=cli:codex",
        "local:a/b",
        "ollama:a",
        "vllm:a",
        "bedrock:a",
    ]
    assert [spec for spec in allowed + refused if roster.trusted_from_repo(spec)] == allowed
