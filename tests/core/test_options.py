import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.options import hedges, offers, spellings


@pytest.mark.parametrize(
    ("question", "choices", "names"),
    [
        ("Kafka or RabbitMQ?", ["Apache Kafka", "kafka.", "Kafka", "Use Kafka"], {"Kafka"}),
        ("Kafka or RabbitMQ?", ["Rabbit MQ", "RabbitMQ", "Kafka"], {"RabbitMQ", "Kafka"}),
        ("Postgres or MySQL?", ["PostgreSQL", "Postgres"], {"Postgres"}),
        ("PostgreSQL or MySQL?", ["Postgres", "PostgreSQL"], {"PostgreSQL"}),
    ],
)
def test_spellings_of_one_option_get_one_name(question, choices, names):
    assert set(spellings(choices, question).values()) == names


@pytest.mark.parametrize(
    ("question", "choices"),
    [
        ("React or React Native?", ["React", "React Native"]),
        ("Which language?", ["C", "C++", "C#", "Java", "JavaScript"]),
        ("Redis or something else?", ["Redis", "not Redis"]),
        ("Kafka or RabbitMQ?", ["Kafka", "Kafka and RabbitMQ"]),
        ("Which queue?", ["Redis queue", "Postgres queue"]),
        ("Python 3.11 or 3.12?", ["3.11", "3.12"]),
    ],
)
def test_different_options_stay_apart(question, choices):
    assert spellings(choices, question) == {choice: choice for choice in choices}


@given(st.lists(st.text("abAB +.", max_size=8)), st.text("ab or", max_size=20))
def test_every_choice_gets_a_name_that_is_its_own_name(choices, question):
    names = spellings(choices, question)
    assert set(names) == set(choices)
    assert all(names[name] == name for name in names.values())


def test_hedges():
    assert all(
        map(hedges, ["It depends", "it really depends.", "Depends", "Either", "Kafka, depending on load"])
    )
    assert not any(map(hedges, ["Dependency injection", "FastAPI Depends", "Neither", ""]))


def test_a_question_offers_only_the_options_that_it_sets_against_each_other():
    assert offers("Go or Rust?", "Go") and offers("Kafka vs RabbitMQ", "Apache Kafka")
    assert not offers("should we merge this?", "merge") and not offers("Kafka or RabbitMQ?", "n/a")
