"""The tools' arguments. Docstrings here are read by agents, and every byte costs them context.

No argument names a model, an endpoint, a folder to write to or a limit: those are the user's alone.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from moot.core.base import MootError
from moot.core.settings import Depth

LONGEST_WAIT = 35
"""Seconds. Some clients give up on a call after 60, and a busy server answers a little late."""

Id = Annotated[str, Meta(pattern="^[0-9a-f]{8,12}$")]


class Call(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    wait: Annotated[float, Meta(ge=0, description=f"Seconds; default and most {LONGEST_WAIT}")] = LONGEST_WAIT


class Start(Call, frozen=True, kw_only=True):
    git: Literal["staged", "unstaged", "branch", "commit"] | None = None
    ref: Annotated[str, Meta(description="For branch, its base, e.g. main. For commit, the commit")] = ""
    paths: Annotated[tuple[str, ...], Meta(description="Files or folders in the workspace")] = ()
    text: Annotated[str, Meta(description="A plan, patch or other context")] | None = None
    seat: Annotated[str, Meta(description="To take a seat yourself, the lab that trained you")] = ""


class Review(Start, frozen=True, kw_only=True):
    """Have models from different labs review a git change, files or a plan (default: staged changes).
    Use before committing risky work. Costs the user money."""

    full: Annotated[bool, Meta(description="Debate even a small change")] = False


class Ask(Start, frozen=True, kw_only=True):
    """Put a question (is this sound? A or B?) to a panel and a judge. They see only the context you give."""

    question: str
    depth: Depth | None = None


class Debate(Start, frozen=True, kw_only=True):
    """Have assigned sides argue a proposition. Gives the best arguments and open points, never a verdict."""

    proposition: str
    premortem: Annotated[bool, Meta(description="Argue why a decision already taken will fail")] = False
    single_lab: Annotated[bool, Meta(description="Allow a debate within one lab")] = False
    save: Annotated[bool, Meta(description="false: write nothing to docs/debates")] = True


class Result(Call, frozen=True, kw_only=True):
    """Wait for a run, or fetch its result. One that a server restart interrupted goes on."""

    id: Id
    resume: Annotated[bool, Meta(description="Go on with a cancelled or inconclusive run")] = False
    all: Annotated[bool, Meta(description="Leave nothing out")] = False
    page: Annotated[int, Meta(ge=1, description="Of your seat's whole prompt")] | None = None


class Answer(Call, frozen=True, kw_only=True):
    """Answer your seat's waiting turn, with an object that fits the reply schema in its prompt."""

    id: Id
    turn: str
    reply: dict[str, Any]


class Cancel(Struct, frozen=True, forbid_unknown_fields=True):
    """Stop a run. Finished calls are kept."""

    id: Id


Arguments = Review | Ask | Debate | Result | Answer | Cancel
TOOLS: dict[str, type[Arguments]] = {
    kind.__name__.lower(): kind for kind in (Review, Ask, Debate, Result, Answer, Cancel)
}


def describe(kind: type[Arguments]) -> tuple[str, dict[str, Any]]:
    """A tool's description and input schema. An optional argument is left out, so none is nullable."""
    schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
    for name, field in schema["properties"].items():
        given = next(option for option in field.get("anyOf", [field]) if option.get("type") != "null")
        schema["properties"][name] = {"type": "string"} | {k: v for k, v in given.items() if k != "default"}
    del schema["title"]
    return " ".join(schema.pop("description").split()), schema


def parse(tool: str, given: dict[str, Any]) -> Arguments:
    """Unknown arguments are refused: with `path` for `paths`, something else would be reviewed."""
    if tool not in TOOLS:
        raise MootError(f"There is no tool {tool!r}. The tools are: {', '.join(TOOLS)}.")
    kind = TOOLS[tool]
    try:
        return msgspec.convert({k: v for k, v in given.items() if v is not None}, kind, strict=False)
    except msgspec.ValidationError as error:
        takes = ", ".join(kind.__struct_fields__)
        raise MootError(f"Bad arguments: {str(error).replace('$.', '')}. `{tool}` takes: {takes}.") from None
