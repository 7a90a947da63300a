import pytest
from msgspec.structs import replace

from moot.core.markup import escape
from moot.report.redact import redact
from tests.support.results import REFUND, ask, debate, finding, review


@pytest.mark.parametrize(
    ("terms", "text", "masked"),
    [
        (["Acme Pay"], "AcmePay, ACME_PAY_URL, acme-pay.py", "REDACTED1, REDACTED1_URL, REDACTED1.py"),
        (["AcmePay"], "acme pay", "REDACTED1"),
        (["acme", "acme pay"], "acme pay by acme", "REDACTED2 by REDACTED1"),
        (["C++", "act"], "C++ code", "REDACTED1 code"),
        (["Zürich"], "ZÜRICH", "REDACTED1"),
        (["", " "], "as it was", "as it was"),
    ],
)
def test_a_term_is_masked_however_it_is_spelled(terms, text, masked):
    assert redact(review(headline=text), terms).headline == masked


@pytest.mark.parametrize("term", ["R&D", "_core_", "@acme/ui", "ops@acme.example", "#12"])
def test_escaped_markdown_is_masked_too(term):
    assert redact(debate(synthesis_md=escape(f"see {term} now")), [term]).synthesis_md == "see REDACTED1 now"


def test_the_options_of_a_choice_are_masked():
    assert redact(ask(), ["kafka"]).votes == {"RabbitMQ": 2, "REDACTED1": 1}


def test_moots_own_words_are_kept():
    result = redact(review(fail_on="high"), ["high", "complete", "changes", "standing", "F1"])
    first = result.findings[0]
    assert (result.status, result.verdict, result.fail_on) == ("complete", "CHANGES REQUESTED", "high")
    assert (first.id, first.severity, first.status) == ("F1", "high", "standing")


def test_an_excerpt_keeps_its_lines():
    result = review(findings=(finding(spot=replace(REFUND, excerpt="# acme\n# pay\nx")),))
    assert redact(result, ["acme pay"]).findings[0].spot.excerpt == "# REDACTED1\n\nx"
