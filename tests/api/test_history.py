from tests.support.seats import SEAT_OPTIONS, by_round, moot


def test_last_is_the_example_until_this_repository_has_a_newer_run(staged, serve):
    serve(by_round({}))
    example = moot("review", "--example", "--seat", "file:alice", "--json").json["id"]
    assert moot("show", "last", "--json").json["id"] == example
    assert moot("resume", "last", "--json").json["id"] == example
    own = moot("review", *SEAT_OPTIONS, "--json").json["id"]
    assert moot("show", "last", "--json").json["id"] == own


def test_last_is_a_stored_verdict_that_has_just_been_shown(staged, serve):
    serve(by_round({}))
    first = moot("review", *SEAT_OPTIONS, "--json").json["id"]
    assert moot("review", "--full", *SEAT_OPTIONS, "--json").json["id"] != first
    assert moot("review", *SEAT_OPTIONS, "--json").json["reused"]
    assert moot("show", "last", "--json").json["id"] == first
    assert moot("log", "--json").json[0]["route"] == "full"
    newer = moot("review", "--fresh", *SEAT_OPTIONS, "--json").json["id"]
    assert moot("show", "last", "--json").json["id"] == newer
