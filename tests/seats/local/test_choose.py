import pytest

from moot.core.base import MootError
from moot.seats import roster
from moot.seats.local import choose, prepare
from moot.seats.local.model import GB, Model


@pytest.fixture
def machine(monkeypatch):
    def machine(*, gigabytes=64, refused=()):
        def fetch(name):
            if any(word in name for word in refused):
                raise MootError(f"The model hub refused {name}.\nCheck the name.")
            parameters = 135_000_000 if name == choose.LAST_RESORT else 4_000_000_000
            return Model(path=name, size=1, parameters=parameters, window=8192, control_tokens=())

        monkeypatch.setattr(choose, "fetch", fetch)
        monkeypatch.setattr(choose, "memory_free", lambda: gigabytes * GB)

    return machine


@pytest.mark.parametrize(
    ("state", "families", "reason"),
    [
        ({}, ["alibaba", "google", "mistral"], ""),
        ({"gigabytes": 7}, ["alibaba", "mistral", "ibm"], "7.0 GB is free"),
        ({"refused": ["Qwen", "granite"]}, ["google", "mistral"], "refused"),
    ],
)
def test_the_default_is_the_best_models_within_reach(machine, state, families, reason):
    machine(**state)
    seats, notes = prepare([])
    assert [seat.family for seat in seats] == families
    assert not any(seat.toy for seat in seats)
    assert reason in notes[0] if reason else notes == ()


@pytest.mark.parametrize("state", [{"gigabytes": 2}, {"refused": ["GGUF"]}])
def test_the_last_resort_sits_three_times_and_is_called_a_toy(machine, state):
    machine(**state)
    seats, notes = prepare([])
    assert [seat.name.removeprefix(f"local:{choose.LAST_RESORT}") for seat in seats] == ["", "#2", "#3"]
    assert {(seat.family, seat.toy, seat.window) for seat in seats} == {("huggingface", True, 8192)}
    assert len(notes) == 2 and "too small to review" in notes[1]


def test_a_named_model_is_never_swapped(machine):
    machine(refused=["gated"])
    with pytest.raises(MootError, match="refused lab/gated"):
        prepare(roster.parse(["local:lab/gated"]))


def test_a_role_is_kept(machine):
    machine()
    [seat], notes = prepare(roster.parse(["analyst=local:lab/model"]))
    assert (seat.role, seat.window, notes) == ("analyst", 8192, ())


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr(choose, "find_spec", lambda name: name != "xllamacpp")
    with pytest.raises(MootError, match=r"pip install .*\[local\]"):
        prepare([])
