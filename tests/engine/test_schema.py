import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from moot.core.reply import GateReply
from moot.core.tally import VERDICTS
from moot.engine.schema import parse

FIELDS = st.sampled_from([*GateReply.__struct_fields__, "claim", "severity", "probability", "id", "ruling"])
SCALARS = st.none() | st.floats() | st.integers() | st.text() | st.sampled_from([*VERDICTS, "high", "upheld"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner))


@given(st.text() | st.dictionaries(FIELDS, VALUES).map(json.dumps))
def test_any_reply_is_valid_or_refused_with_a_reason(text):
    with suppress(ValueError):
        reply = parse(text, GateReply)
        assert reply.verdict in VERDICTS
        assert all(0 <= claim.probability <= 1 for claim in reply.findings)


@given(st.text(), st.sampled_from(VERDICTS), st.data())
def test_a_reply_reads_back_whole_and_no_cut_of_it_does(position, verdict, data):
    text = json.dumps({"verdict": verdict, "position": position})
    assert parse(f"```json\n{text}\n```", GateReply) == GateReply(verdict=verdict, position=position)
    with suppress(ValueError):
        assert parse(text[: data.draw(st.integers(0, len(text) - 1))], GateReply) is None
