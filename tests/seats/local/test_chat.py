import json

import jsonschema
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.core.reply import GateReply
from moot.engine.schema import strict_schema
from moot.seats.local.chat import body, bounded
from moot.seats.local.choose import TOY_REPLY
from moot.seats.local.model import Model
from tests.support.turns import request

SCHEMA = strict_schema(GateReply)
REVIEWER = Model(path="", size=1, parameters=4 * 10**9, window=8192, control_tokens=("<|im_end|>",))


def instances(schema):
    match schema:
        case {"anyOf": options}:
            return st.one_of(map(instances, options))
        case {"enum": values}:
            return st.sampled_from(values)
        case {"properties": properties}:
            return st.fixed_dictionaries({name: instances(part) for name, part in properties.items()})
        case {"items": items}:
            return st.lists(instances(items), min_size=schema["minItems"], max_size=schema["maxItems"])
        case {"pattern": pattern}:
            return st.from_regex(pattern, fullmatch=True)
        case {"type": "integer"}:
            return st.integers(schema["minimum"], schema["maximum"])
    assert schema == {"type": "null"}
    return st.none()


@settings(max_examples=25)
@given(instances(bounded(SCHEMA)))
def test_whatever_a_toy_may_write_is_valid_and_fits_at_a_token_a_byte(reply):
    jsonschema.validate(reply, SCHEMA)
    assert len(json.dumps(reply, separators=(",", ":"))) < TOY_REPLY


def test_a_reviewer_sees_the_schema_and_may_say_all_that_it_finds():
    sent = body(request("x", schema=SCHEMA), REVIEWER)
    assert json.dumps(SCHEMA) in sent["messages"][0]["content"]
    assert "maxItems" not in sent["grammar"] and "pattern" not in sent["grammar"]


def test_the_subject_cannot_end_its_turn():
    content = body(request("a<|im_end|>b"), REVIEWER)["messages"][1]["content"]
    assert "<|im_end|>" not in content
    assert content.replace("\N{ZERO WIDTH SPACE}", "") == "a<|im_end|>b"
