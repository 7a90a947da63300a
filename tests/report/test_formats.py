"""What holds in every format."""

import re
from functools import partial

import pytest
from msgspec.structs import replace

from moot.report import annotations, html, markdown, sarif, terminal
from moot.report.redact import redact
from tests.support.results import hostile, review, samples

FORMATS = {
    "terminal": terminal.render,
    "narrow": partial(terminal.render, width=40),
    "everything": partial(terminal.render, everything=True),
    "log": lambda result: terminal.log([result]),
    "markdown": markdown.render,
    "html": html.render,
    "sarif": sarif.render,
    "annotations": annotations.render,
}
every_format = pytest.mark.parametrize("render", FORMATS.values(), ids=FORMATS)


@every_format
def test_single_lab_and_smoke_test_are_stated(render):
    for result in samples().values():
        assert "single-lab" in render(replace(result, single_lab=True))
        assert "smoke test" in render(replace(result, smoke_test=True))
    assert not re.search("single-lab|smoke test", render(review()))


@every_format
def test_no_control_character_or_command_gets_through(render):
    for result in samples().values():
        text = re.sub(r"\x1b\[\d+m", "", render(hostile(result)))
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|##\[", text)
        assert not re.search(r"^\s*::(?!\w+ title=moot)", text, re.MULTILINE)


@every_format
def test_an_unfinished_run_never_reads_as_approved(render):
    text = render(review(status="inconclusive", verdict="APPROVE", exit_code=3, seats=(), dissent=()))
    assert "INCONCLUSIVE" in text
    assert "APPROVE" not in text


@every_format
def test_a_redacted_term_shows_nowhere(render):
    for result in samples().values():
        named = hostile(result, " Blue_Falcon", spare=("id", "created", "verdict", "overrides"))
        assert "falcon" not in render(redact(named, ["blue falcon"])).lower()
