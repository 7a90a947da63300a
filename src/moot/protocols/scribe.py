"""The scribe, who only quotes and lists. moot checks every word of it against the transcript."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from moot import prompts
from moot.core.debate import Excerpt, Quote, Record, Synthesis, Turn, outcomes
from moot.engine.chair import Chair
from moot.engine.round import hold_round
from moot.protocols.floor import Floor
from moot.protocols.sides import again, clerks

SHORTEST_QUOTE = 12
"""Characters. Less could match by chance."""
LONGEST_QUESTION = 40
"""Words."""
WORD = re.compile(r"[^\W_]+")
SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"')\u201d]*\s+|\u3002|\n\s*\n")
TAKES_A_SIDE = re.compile(
    r"\b(?:I|(?i:my|recommend\w*|clearly|obviously|surely|winner|(?:un)?(?:convincing|persuasive)"
    r"|(?:stronger|weaker|better) (?:case|argument|side)|on balance|verdict))\b(?!/)|^\w+n['\u2019]t\b"
)


async def synthesise(floor: Floor) -> Record:
    """A synthesis with a fault is rejected and written again, once. What still fails is left out."""
    run, turns = floor.run, floor.turns
    system, taken = prompts.render("debate/scribe"), list(run.seats.values())
    chairs = []
    for model in clerks(run.spec, floor.seats, run.lost)[:2]:
        taken.append(again(model, "scribe", taken))
        chairs.append(Chair(run, taken[-1], system=system, opening="", label="scribe", cache=False))

    async def turn(chair: Chair) -> tuple[Record, list[str], bool]:
        prompt = prompts.render("debate/transcript", proposition=floor.proposition, turns=turns)
        record, faults = verify(await chair.ask(prompt, Synthesis), turns, floor.proposition)
        if rejected := bool(faults):
            run.emit("retry", "synthesis rejected; asking again", seat=chair.seat)
            prompt = prompts.render("debate/rejected", faults=faults)
            record, faults = verify(await chair.ask(prompt, Synthesis), turns, floor.proposition)
        return replace(record, scribe=chair.seat), faults, rejected

    number, fallback = floor.completed + 1, plain(turns)
    written = await hold_round(
        run, number, "synthesis", chairs[:1], turn, lambda _: True, reserves=chairs[1:]
    )
    for record, faults, rejected in written.values():
        if rejected:
            run.note("The scribe's first synthesis failed moot's checks, and was written again.")
        if not record.strongest:
            break
        if faults:
            run.note(
                f"{len(faults)} of the scribe's entries still failed. They are left out, and a side's own "
                "thesis stands in for a missing argument."
            )
        return replace(record, strongest=fallback.strongest | record.strongest)
    run.note(
        "No scribe gave a synthesis that could be verified, so moot built it from the seats' own theses."
    )
    return fallback


def verify(synthesis: Synthesis, turns: Sequence[Turn], proposition: str) -> tuple[Record, list[str]]:
    """The part of a synthesis that the transcript bears out, and what is wrong with the rest."""
    faults: list[str] = []

    def checked(quotes: Iterable[Quote]) -> tuple[Excerpt, ...]:
        found = {quote: locate(quote, turns) for quote in quotes}
        faults.extend(f"{q.side} did not write: {q.quote}" for q, excerpt in found.items() if not excerpt)
        return tuple(dict.fromkeys(filter(None, found.values())))

    strongest = {excerpt.turn.side: excerpt for excerpt in reversed(checked(synthesis.strongest))}
    unquoted = {turn.side for turn in turns} - {quote.side for quote in synthesis.strongest}
    faults += [f"`strongest` has no quote from {side}" for side in sorted(unquoted)]
    said, unresolved = " ".join([proposition, *(turn.text for turn in turns)]), []
    for dispute in synthesis.unresolved:
        question, excerpts = " ".join(dispute.question.split()), checked(dispute.quotes)
        if not dispute.quotes:
            faults.append(f"No quote shows that this was argued: {question}")
        elif question and not is_neutral(question, said):
            faults.append(f"This is not one neutral question in the debaters' words: {question}")
            question = ""
        if excerpts:
            unresolved.append((question, excerpts))
    record = Record(
        strongest=strongest,
        assumptions=checked(synthesis.assumptions),
        concessions=checked(synthesis.concessions),
        unresolved=tuple(unresolved),
    )
    return record, faults


def locate(quote: Quote, turns: Sequence[Turn]) -> Excerpt | None:
    """The whole sentences in which that side wrote these words, so that no quote can shed its "not"."""
    words = WORD.findall(quote.quote)
    if sum(map(len, words)) < SHORTEST_QUOTE:
        return None
    pattern = re.compile(r"(?<![^\W_])" + r"[\W_]+".join(words) + r"(?![^\W_])", re.IGNORECASE)
    for turn in turns:
        if turn.side == quote.side and (match := pattern.search(turn.text)):
            return _sentences(turn, match.start(), match.end())
    return None


def is_neutral(question: str, said: str) -> bool:
    """One short question that judges nobody, and whose longer words come mostly from the debate."""
    stems, known = _stems(question), _stems(said)
    return (
        question.endswith(("?", "\uff1f"))
        and len(question.split()) <= LONGEST_QUESTION
        and not SENTENCE_END.search(question)
        and not TAKES_A_SIDE.search(question)
        and len(stems - known) <= max(1, len(stems) / 3)
    )


def plain(turns: Sequence[Turn]) -> Record:
    """A synthesis that takes no choosing: each thesis, each assumption attacked, each critique not conceded."""
    critiques = outcomes(turns)
    return Record(
        strongest={turn.side: _gist(turn) for turn in turns if turn.round == 1},
        assumptions=tuple(_gist(turn) for turn in critiques if turn.gist),
        unresolved=tuple(("", (_gist(turn),)) for turn, fate in critiques.items() if fate != "conceded"),
    )


def _gist(turn: Turn) -> Excerpt:
    start = turn.text.index(turn.gist)
    return _sentences(turn, start, start + max(len(turn.gist), 1))


def _sentences(turn: Turn, start: int, end: int) -> Excerpt:
    text = turn.text
    breaks = [0, *(match.end() for match in SENTENCE_END.finditer(text)), len(text)]
    first, last = max(at for at in breaks if at <= start), min(at for at in breaks if at >= end)
    return Excerpt(turn, " ".join(text[first:last].split()))


def _stems(text: str) -> set[str]:
    return {word[:4] for word in WORD.findall(text.casefold()) if len(word) > 4}
