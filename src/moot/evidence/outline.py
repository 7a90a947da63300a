"""What a file defines, and where: by its grammar if there is one, else by pattern and indentation."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal, NamedTuple

from moot.evidence.pages import Page

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Kind = Literal["function", "type", "value"]


class Definition(NamedTuple):
    name: str
    kind: Kind
    line: int
    end_line: int
    owners: tuple[str, ...] = ()
    """The names around it, outermost first."""
    local: bool = False
    """It is inside a function."""
    conditional: bool = False
    """It is under an `if`, a `try` or the like, so it may not exist at run time."""

    @property
    def title(self) -> str:
        return ".".join((*self.owners, self.name))


class Grammar(NamedTuple):
    """File suffixes, and the kinds of syntax node that define something."""

    suffixes: str
    function: str
    type: str
    value: str


SCRIPT = Grammar(
    ".js .jsx .mjs .cjs",
    "function_declaration generator_function_declaration method_definition",
    "class_declaration",
    "variable_declarator pair assignment_expression",
)
TYPED = Grammar(
    ".ts .mts .cts",
    f"{SCRIPT.function} function_signature method_signature abstract_method_signature",
    "class_declaration abstract_class_declaration interface_declaration type_alias_declaration "
    "enum_declaration internal_module",
    f"{SCRIPT.value} public_field_definition property_signature",
)
C = Grammar(
    ".c",
    "function_definition preproc_function_def",
    "struct_specifier enum_specifier union_specifier type_definition",
    "preproc_def init_declarator enumerator",
)
GRAMMARS = {
    "python": Grammar(
        ".py .pyi", "function_definition", "class_definition", "assignment type_alias_statement"
    ),
    "javascript": SCRIPT._replace(value=f"{SCRIPT.value} field_definition"),
    "typescript": TYPED,
    "tsx": TYPED._replace(suffixes=".tsx"),
    "go": Grammar(
        ".go",
        "function_declaration method_declaration method_elem",
        "type_spec type_alias",
        "const_spec var_spec field_declaration",
    ),
    "rust": Grammar(
        ".rs",
        "function_item function_signature_item macro_definition",
        "struct_item enum_item union_item trait_item type_item impl_item mod_item",
        "const_item static_item enum_variant field_declaration",
    ),
    "java": Grammar(
        ".java",
        "method_declaration constructor_declaration",
        "class_declaration interface_declaration enum_declaration record_declaration",
        "variable_declarator enum_constant",
    ),
    "csharp": Grammar(
        ".cs",
        "method_declaration constructor_declaration",
        "class_declaration interface_declaration enum_declaration record_declaration struct_declaration",
        "variable_declarator property_declaration",
    ),
    "kotlin": Grammar(
        ".kt .kts", "function_declaration", "class_declaration object_declaration", "variable_declaration"
    ),
    "swift": Grammar(
        ".swift", "function_declaration", "class_declaration protocol_declaration", "property_declaration"
    ),
    "scala": Grammar(
        ".scala",
        "function_definition",
        "class_definition object_definition trait_definition",
        "val_definition",
    ),
    "ruby": Grammar(".rb .rake", "method singleton_method", "class module", "assignment"),
    "php": Grammar(
        ".php",
        "function_definition method_declaration",
        "class_declaration interface_declaration trait_declaration enum_declaration",
        "const_element",
    ),
    "c": C,
    "cpp": C._replace(suffixes=".h .cc .cpp .cxx .hh .hpp", type=f"{C.type} class_specifier"),
    "bash": Grammar(".sh .bash", "function_definition", "", "variable_assignment"),
}
LANGUAGES = {suffix: name for name, grammar in GRAMMARS.items() for suffix in grammar.suffixes.split()}

FUNCTION_WORDS = r"def|defp|defmacro|fn|fun|func|function|sub|proc|procedure|macro|rpc"
TYPE_WORDS = r"class|struct|enum|trait|interface|type|module|defmodule|message|service|model|table|view"
BY_KEYWORD = re.compile(
    rf"[ \t]*(?:\w+ ){{0,4}}?(?:(?P<function>{FUNCTION_WORDS})|{TYPE_WORDS})"
    r" +(?:\([^)]*\) *|if not exists )?[\"`]?(?:\w+\.)*(?P<name>\w+)",
    re.IGNORECASE,
)
BY_ASSIGNMENT = re.compile(
    r"[ \t]*(?:(?:export|const|let|var|val|local|static|ENV|ARG) )*"
    r"[\"'$@]?(?P<name>[\w.-]+)[\"']? *(?::|\??=(?!=))"
)
BRANCH = re.compile(r"(?:preproc_)?(?:if|try|for|while|switch|match|case|unless)(?:def|_statement)?")
LARGEST_PARSED = 1_000_000


def language_of(path: str) -> str | None:
    return LANGUAGES.get(PurePosixPath(path).suffix)


def parse(path: str, page: Page) -> "SgNode | None":
    """None without a grammar, and for a page with gaps."""
    language, text = language_of(path), "\n".join(page.values())
    if language is None or max(page, default=0) != len(page) or len(text) > LARGEST_PARSED:
        return None
    from ast_grep_py import SgRoot

    return SgRoot(f"{text}\n", language).root()


def outline(path: str, page: Page) -> list[Definition]:
    """Outer definitions come before those inside them."""
    root = parse(path, page)
    return list(by_grammar(root, GRAMMARS[language_of(path) or ""]) if root else by_pattern(page))


def enclosing(definitions: Sequence[Definition], line: int) -> Definition | None:
    """The innermost function or type around a line."""
    around = (d for d in reversed(definitions) if d.kind != "value" and d.line <= line <= d.end_line)
    return next(around, None)


def by_grammar(root: "SgNode", grammar: Grammar) -> Iterator[Definition]:
    groups: tuple[Kind, ...] = ("function", "type", "value")
    kinds = {node: kind for kind in groups for node in getattr(grammar, kind).split()}
    around: list[tuple[int, Definition]] = []
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]):
        if not (names := names_of(node)):
            continue
        kind, span = kinds[node.kind()], node.range()
        value = node.field("value") or node.field("right")
        if kind == "value" and value and value.kind() in ("arrow_function", "function_expression"):
            kind = "function"
        around = [(end, outer) for end, outer in around if end > span.start.index]
        definition = Definition(
            name=names[-1],
            kind=kind,
            line=span.start.line + 1,
            end_line=span.end.line + (span.end.column > 0),
            owners=(*(outer.name for _, outer in around), *names[:-1]),
            local=any(outer.kind == "function" for _, outer in around),
            conditional=is_conditional(node),
        )
        around.append((span.end.index, definition))
        yield definition


def is_conditional(node: "SgNode") -> bool:
    return any(BRANCH.fullmatch(outer.kind()) for outer in node.ancestors())


def names_of(node: "SgNode") -> list[str]:
    """A node's own name, after those of any owners that are written with it, as in `Stack::push`."""
    if node.kind().endswith("_specifier") and not node.field("body"):
        return []  # C's `struct point p;` uses the type.
    named = node
    while inner := named.field("declarator"):
        named = inner
    if named is node:
        fields = map(node.field, ("name", "left", "key", "property", "pattern", "type"))
        words = (child for child in node.children() if child.kind().endswith(("identifier", "name")))
        named = next(filter(None, fields), None) or next(words, node)
    written = re.split(r"[<(\[]", named.text(), maxsplit=1)[0]
    if named is node or re.search(r"[\s,]", written):
        return []
    receiver = re.findall(r"(\w+)(?:\[.*\])?\)", field.text()) if (field := node.field("receiver")) else []
    return [*receiver, *re.findall(r"[\w$-]+[?!]?", written)]


def by_pattern(page: Page) -> Iterator[Definition]:
    around: list[Definition] = []
    for number, line in page.items():
        kind: Kind = "value"
        if match := BY_KEYWORD.match(line):
            kind = "function" if match["function"] else "type"
        elif not (match := BY_ASSIGNMENT.match(line)):
            continue
        around = [outer for outer in around if outer.end_line >= number]
        owners, local = tuple(o.name for o in around), any(o.kind == "function" for o in around)
        around.append(Definition(match["name"], kind, number, block_end(page, number), owners, local))
        yield around[-1]


def block_end(page: Page, first: int) -> int:
    """The last line that is indented under `first`, or that closes it."""
    depth, last, number = indent(page[first]), first, first + 1
    while (line := page.get(number)) is not None:
        if line.strip():
            is_bracket = indent(line) == depth and re.match(r"\s*(?:[{})\]]|end\b)", line)
            if indent(line) <= depth and not is_bracket:
                break
            last = number
        number += 1
    return last


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())
