"""A debate as its result and its Markdown pages. Whatever a user or a model wrote stays text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from moot.core.debate import SIDES, Excerpt, Record, Turn, outcomes
from moot.core.markup import code, escape
from moot.core.result import Coverage, DebateResult, Vote
from moot.core.tally import labs
from moot.engine.docket import Docket
from moot.engine.halt import Halt
from moot.protocols.archive import save
from moot.protocols.floor import Floor

TITLE = 120
"""Characters."""


async def conclude(floor: Floor, record: Record | None, halt: Halt | None, rounds: int) -> DebateResult:
    """The result. Only a finished debate has a record, and only that is saved."""
    run, turns = floor.run, floor.turns
    for seat in run.spec.seats if run.settings.seats and record else ():
        if seat.name not in run.seats:
            run.note(f"No side was left for {seat.name}, so it did not sit.")
    result = DebateResult(
        id=run.id,
        status="complete",
        title=_title(floor.proposition),
        findings=tuple(Docket(run, run.subject.secrets).findings),
        coverage=Coverage(read=tuple(dict.fromkeys(file.path for file in run.subject.files if turns))),
        proposition=floor.proposition,
        providers_engaged=tuple(dict.fromkeys(turn.seat.family for turn in turns)),
        rounds_completed=floor.completed,
        transcript_md=_page(floor, "Transcript", _rounds(turns)) if turns else "",
    )
    if record:
        strongest = {side: excerpt.text for side, excerpt in record.strongest.items()}
        result = replace(
            result,
            headline=f"{_score(turns)}There is no verdict: the decision is yours.",
            strongest_pro_argument=strongest.get("pro", ""),
            strongest_con_argument=strongest.get("con", ""),
            strongest_alt_argument=strongest.get("alt") or strongest.get("sceptic", ""),
            unresolved_points=tuple(
                "\n".join(filter(None, [question, *map(_cited, said)]))
                for question, said in record.unresolved
            ),
            load_bearing_assumptions=tuple(map(_cited, record.assumptions)),
            synthesis_md=_page(floor, "Synthesis", _synthesis(record, turns)),
        )
        result = replace(result, saved_to=await save(run, floor.proposition, _files(floor, result)))
    votes = {
        seat.name: [Vote(round=t.round, position=t.paper.position) for t in turns if t.seat == seat]
        for seat in floor.seats
    }
    result = run.conclude(result, halt, votes, turns=rounds + 0.5)
    return replace(result, single_lab=run.settings.single_lab and labs(floor.present) == 1)


def _files(floor: Floor, result: DebateResult) -> dict[str, str]:
    papers: dict[str, list[Turn]] = {}
    for turn in floor.turns:
        papers.setdefault(f"{turn.kind.replace(' ', '-')}s/{turn.side}.md", []).append(turn)
    pages = {
        path: _joined([f"# {escape(result.title)}", *_caveats(floor), *_rounds(own)])
        for path, own in papers.items()
    }
    return {**pages, "synthesis.md": result.synthesis_md, "transcript.md": result.transcript_md}


def _page(floor: Floor, name: str, body: Iterable[str]) -> str:
    run, title = floor.run, _title(floor.proposition)
    facts = {
        "Decision under premortem" if run.settings.premortem else "Proposition": _line(floor.proposition),
        "Framed from": _line(run.spec.question) if run.spec.question != floor.proposition else "",
        "Subject": _line(run.subject.title),
        "Sides": ", ".join(f"{seat.role} {code(seat.name)}" for seat in floor.seats),
        "Run": f"{code(run.id)}, {run.spec.created[:10]}",
    }
    lost = [f"Went on without {name}: {problem}" for name, problem in run.lost.items()]
    notes = [*lost, *run.notes, *(f"Not read: {s.path} ({s.reason})." for s in run.subject.skipped)]
    return _joined(
        [
            f"# {name}: {escape(title)}",
            *_caveats(floor),
            "\n".join(f"- **{label}:** {text}" for label, text in facts.items() if text),
            *body,
            *_section("Notes", ["\n".join(f"- {_line(note)}" for note in notes)]),
        ]
    )


def _caveats(floor: Floor) -> Iterator[str]:
    if floor.run.settings.single_lab and labs(floor.present) == 1:
        yield "**This is a single-lab debate: no model from another lab argued it to the end.**"
    if any(seat.toy for seat in floor.run.seats.values()):
        yield "**This is a smoke test: a model is too small to debate, so trust none of it.**"


def _rounds(turns: Sequence[Turn]) -> Iterator[str]:
    for number, papers in groupby(turns, lambda turn: turn.round):
        yield f"## Round {number}"
        for turn in papers:
            yield f"### {turn.title.capitalize()}"
            yield f"{code(turn.seat.name)}, {turn.words} words"
            yield _quoted(turn.text)


def _synthesis(record: Record, turns: Sequence[Turn]) -> Iterator[str]:
    chooser = f"chosen by {code(record.scribe.name)}" if record.scribe else "taken from the seats' own theses"
    yield (
        f"The quotes were {chooser}, and moot found each in the transcript. "
        "There is no verdict: the decision is yours."
    )
    strongest = [record.strongest[side] for side in SIDES if side in record.strongest]
    yield from _section("Strongest arguments", map(_excerpt, strongest))
    yield from _section("Load-bearing assumptions", map(_excerpt, record.assumptions))
    yield from _section("Admitted and conceded", map(_excerpt, record.concessions))
    yield from _section(
        "Unresolved",
        (
            block
            for number, (question, said) in enumerate(record.unresolved, 1)
            for block in (f"### {number}. {_line(question) or 'In dispute'}", *map(_excerpt, said))
        ),
    )
    if rows := [f"| {t.round} | {t.side} | {t.target} | {fate} |" for t, fate in outcomes(turns).items()]:
        table = ["| Round | Critic | Target | Outcome |", "|---|---|---|---|", *rows]
        yield from _section("Tally", [_score(turns).strip(), "\n".join(table)])


def _score(turns: Sequence[Turn]) -> str:
    fates = ", ".join(f"{n} {fate}" for fate, n in sorted(Counter(outcomes(turns).values()).items()))
    return fates and f"Critiques: {fates}. "


def _section(title: str, blocks: Iterable[str]) -> list[str]:
    filled = list(filter(None, blocks))
    return [f"## {title}", *filled] if filled else []


def _excerpt(excerpt: Excerpt) -> str:
    turn = excerpt.turn
    return f"**{turn.title.capitalize()}** (round {turn.round}):\n\n{_quoted(excerpt.text)}"


def _cited(excerpt: Excerpt) -> str:
    turn = excerpt.turn
    return f'{turn.side}{f" on {turn.target}" * bool(turn.target)}: "{excerpt.text}"'


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in escape(text).split("\n"))


def _line(text: str) -> str:
    return escape(" ".join(text.split()))


def _title(proposition: str) -> str:
    line = " ".join(proposition.split())
    return line if len(line) <= TITLE else line[:TITLE].rsplit(" ", 1)[0] + "..."


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"
