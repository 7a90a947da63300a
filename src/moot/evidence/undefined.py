"""Checking the claim that a name is undefined, which models make when its definition is outside the hunk.

The answer becomes a refutation, so any doubt about what a claim means, or whether a definition is in reach,
gives no answer.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from moot.core.base import MootError
from moot.core.finding import Finding, Spot
from moot.evidence.lookups import Library
from moot.evidence.lookups.queries import word
from moot.evidence.outline import Definition, is_conditional, language_of, parse
from moot.evidence.pages import Page, spot_at

NAME = (
    r"[`'\"]?(?<![\w.])(?!(?:which|that|but|so|and|or)\b)"
    r"((?:[A-Za-z_]\w*\.)*[A-Za-z_]\w*)(?:\([^()]{0,80}\))?[`'\"]?"
)
SORT = r"(?:function|method|class|constant|helper|name|symbol|identifier|type|module|variable)"
NAMES = rf"{NAME}(?:(?:,| and|, and| or) {NAME}){{0,4}}"
ABSENT = (
    r"(?P<absent>undefined|undeclared|(?:not|never|nowhere|neither|n't)(?: been)? "
    r"(?:defined|imported|declared)|(?:not|n't) (?:appear to |seem to )?(?:exist|be (?:defined|imported)))"
)
LINK = r"(?:,? (?:which|that|but it))? (?:is|are|was|has|have|does|do|appears to be|seems to be)"
CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<names>{NAMES})(?: {SORT}s?)?{LINK}"
        rf"(?: (?:called|used|referenced)(?: here)?,? but(?: is)?)? ?{ABSENT}",
        rf"(?P<absent>undefined|undeclared|non-?existent) {SORT}:? (?P<names>{NAMES})",
        rf"(?P<absent>missing (?:an )?import (?:of|for)|without (?:importing|defining)) (?P<names>{NAMES})",
    )
]
ELSEWHERE = re.compile(
    r"\s+(?:in|on|for|at|by|from|under|within|inside|as|with|during|after|outside|behaviou?r)\b"
    r"(?! (?:this|the|the same|the current) (?:file|module|diff|change|patch|hunk|package|scope|codebase)\b)"
)
ABOUT_MORE = re.compile(
    r"\b(?:before|until|yet|unless|if|when(?:ever)?|only|circular\w*|shadow\w*|hoist\w*|dead zone|"
    r"TYPE_CHECKING|UnboundLocalError|ImportError|ModuleNotFoundError|export\w*|imports)\b"
    r"(?! (?:it is )?(?:called|run|executed))",
    re.IGNORECASE,
)
IMPORTS = {
    "python": ("import_statement", "import_from_statement"),
    "javascript": ("import_statement",),
    "typescript": ("import_statement",),
    "tsx": ("import_statement",),
    "go": ("import_spec",),
    "rust": ("use_declaration",),
    "java": ("import_declaration",),
    "php": ("namespace_use_declaration",),
}
SCRIPTS = ("javascript", "typescript", "tsx")
IMPLICIT_SELF = ("java", "csharp", "kotlin", "swift", "scala", "ruby", "cpp")


def definition_of(finding: Finding, library: Library) -> Spot | None:
    """Where the name is defined or imported, if the finding says that it is not."""
    claim = " ".join(finding.claim[:2_000].split())
    matches = [match for pattern in CLAIMS for match in pattern.finditer(claim)]
    if ABOUT_MORE.search(claim) or any(is_about_a_value(match, finding.path) for match in matches):
        return None
    try:
        spots = [
            in_reach(name, match["absent"].lower(), finding, library)
            for match in matches
            for name in re.findall(NAME, match["names"])
        ]
    except MootError:
        return None
    return spots[0] if spots and all(spots) else None


def is_about_a_value(match: re.Match[str], path: str) -> bool:
    """As in "the result of f is undefined", "f is not defined for zero", or JavaScript's "f() is undefined"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_call = "(" in match["names"] and match["absent"] == "undefined" and language_of(path) in SCRIPTS
    return bool(
        is_call or re.search(r"\b(?<!\b[Uu]se )(?:of|from|by|in|on) $", before) or ELSEWHERE.match(after)
    )


def in_reach(written: str, absent: str, finding: Finding, library: Library) -> Spot | None:
    path = library.pages.resolve(finding.path) or ""
    page, language = library.pages.page(path), language_of(path)
    if not page or not language or (finding.spot and finding.spot.side == "base"):
        return None
    *qualifiers, name = written.split(".")
    use = re.search(rf"(\w*(?:\?\.|\.|::|->))?{word(name)}(\s*\()?", finding.quote[:5_000])
    if finding.quote and not use:
        return None
    qualifier = ".".join(qualifiers) or (use and use[1] and (use[1].rstrip("?.:->") or "?")) or ""
    line = finding.line or 0
    around = [d for d in library.outline(path, "head") if d.line <= line <= d.end_line]
    is_value_claim = language in SCRIPTS and absent == "undefined"
    found = list(candidates(path, name, library))
    functions = [d for d in around if d.kind == "function"]
    if any(
        home == path and f.line < d.line <= f.end_line
        for home, d in found
        for f in functions
        if not qualifier
    ):
        return None  # A local of that name hides any outer one, and may be set too late.
    runs_later = functions or language not in ("python", "ruby", *SCRIPTS)
    for home, definition in found:
        if definition.conditional or definition.local or (is_value_claim and definition.kind == "value"):
            continue
        if is_visible(definition, qualifier, around, page, language) and (
            runs_later or definition.end_line < line
        ):
            return spot_at(home, library.pages.page(home) or {}, definition.line, definition.line)
    if qualifier or (is_value_claim and not (use and use[2])):
        return None
    # An import shows that a name is bound, not that the thing exists: it may be the very import that fails.
    if "import" not in absent and ("exist" in absent or "anywhere" in finding.claim):
        return None
    return import_of(name, path, page, line)


def candidates(path: str, name: str, library: Library) -> Iterator[tuple[str, Definition]]:
    yield from ((path, d) for d in library.outline(path, "head") if d.name == name)
    if path.endswith(".go"):
        folder = PurePosixPath(path).parent
        siblings = {
            other
            for other in library.pages.paths
            if other.endswith(".go") and other != path and PurePosixPath(other).parent == folder
            if path.endswith("_test.go") or not other.endswith("_test.go")
        }
        for other, definition in library.definitions(name, siblings):
            if go_package(library.pages.page(other)) == go_package(library.pages.page(path)):
                yield other, definition


def go_package(page: Page | None) -> list[str]:
    """The package clause and any build constraint."""
    return [line.strip() for line in (page or {}).values() if line.startswith(("package ", "//go:build"))]


def is_visible(
    definition: Definition, qualifier: str, around: list[Definition], page: Page, language: str
) -> bool:
    """Whether `qualifier.name`, written inside the definitions `around`, reaches this one."""
    if not definition.owners:
        return not qualifier
    method = next((d for d in around if d.kind == "function"), None)
    if method is None or method.owners != definition.owners:
        return False
    receivers = re.findall(r"^func \((\w+) ", page[method.line])
    selves = ["self", "this", "cls", "Self", definition.owners[-1], *receivers]
    return qualifier in selves if qualifier else language in IMPLICIT_SELF


def import_of(name: str, path: str, page: Page, used_at: int) -> Spot | None:
    kinds, root = IMPORTS.get(language_of(path) or ""), parse(path, page)
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]) if root and kinds else ():
        span = node.range()
        is_inner = any(outer.kind().endswith(("block", "declaration_list")) for outer in node.ancestors())
        if is_inner or is_conditional(node) or 0 < used_at <= span.end.line + 1:
            continue
        if name in bound_by(node.text()):
            lines = range(span.start.line + 1, span.end.line + 2)
            line = next(number for number in lines if re.search(word(name), page[number]))
            return spot_at(path, page, line, line)
    return None


def bound_by(statement: str) -> list[str]:
    """The names that an import statement brings into scope."""
    text = re.sub(r"(?:#|//).*", "", statement)
    if re.match(r"import type\b", text):
        return []  # It binds nothing at run time, which may be the finding's point.
    if go := re.fullmatch(r'(\w+)? ?"(?:.*/)?(.*)"', text):
        return [go[1] or go[2]]
    if re.fullmatch(r"import [\w\s.,]+", text):  # Python's `import a.b` binds `a`.
        text = re.sub(r"\.\w+", "", text)
    text = re.sub(r"^from \S+|\bfrom\s*['\"].*|\btype \w+", "", text, flags=re.DOTALL)
    return re.findall(r"(\w+)\s*(?:[,;})]|$)", text)
