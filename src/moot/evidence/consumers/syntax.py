"""What a source file defines and imports, and where a word is code rather than prose."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from moot.evidence.consumers.names import WORD
from moot.evidence.consumers.places import grammar

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The grammars name their nodes alike, so one set of patterns serves them all.
_DEFINING = re.compile(
    r"(_(definition|declaration|item|declarator|signature|variant|elem|specifier)|(type|const|var)_spec"
    r"|type_alias|^(singleton_)?method|^class|^module|^(enum_)?assignment|enum_constant)$"
)
_KINDS = {
    "function": re.compile("function|method|macro|constructor"),
    "class": re.compile("class|struct|interface|trait|type|enum_(item|decl|spec)|union|object|protocol"),
    "module": re.compile("^mod"),
}
_CLOSED = re.compile(
    r"import|^use_|comment|string|call|lambda|function|closure|func_literal|attribute|arguments"
)
_BOUND = re.compile("identifier|shorthand_property_identifier_pattern")
_IMPORTS = re.compile(
    r"^[ \t]*from[ \t]+(?P<py>[\w.]+)[ \t]+import[ \t]+(?P<py_names>\([^)]*\)|.*)"
    r"|^[ \t]*(?:import|export|const|let|var)\s+(?P<js_names>[\w*, ]*(?:\{[^{}]*\})?)\s*"
    r"(?:from\s*|=\s*(?:require|await import)\()['\"](?P<js>[^'\"\n]+)"
    r"|^[ \t]*(?:pub\S* )?use (?P<rs>(?:\w+::)+)(?P<rs_names>[^;]*);",
    re.MULTILINE,
)


class Definition(Struct, frozen=True):
    kind: str
    signature: str
    body: str
    private: bool
    """No other file can import it."""


def definitions(path: str, text: str) -> dict[tuple[str, str], Definition]:
    """What can be reached from outside a function, by owner and name."""
    found: dict[tuple[str, str], Definition] = {}
    if language := grammar(path):
        for key, new in _walk(_parse(text, language), "", language):
            old = found.get(key, Definition(new.kind, "", "", new.private))  # overloads count as one
            found[key] = Definition(old.kind, old.signature + new.signature, old.body + new.body, old.private)
    return found


def imports(text: str) -> dict[str, str]:
    """Each imported name, `*` included, and the module that it comes from."""
    return {
        name: match[style]
        for match in _IMPORTS.finditer(text)
        for style in ("py", "js", "rs")
        if match[style]
        for name in re.findall(r"\w+|\*", match[f"{style}_names"])
    }


@lru_cache(maxsize=8)
def code_lines(path: str, text: str, word: str) -> set[int] | None:
    """The lines where the word is an identifier, not in a comment or string. None without a grammar."""
    if not (language := grammar(path)):
        return None
    nodes = _parse(text, language).find_all(regex=f"^{word}$")
    return {
        node.range().start.line + 1 for node in nodes if not re.search("string|comment|text", node.kind())
    }


def _parse(text: str, language: str) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(text, language).root()


def _walk(root: "SgNode", owner: str, language: str) -> Iterator[tuple[tuple[str, str], Definition]]:
    pending = [(child, owner) for child in reversed(root.named_children())]
    while pending:
        node, owner = pending.pop()
        if node.kind() == "impl_item":
            owner = _type_name(node.field("type"))
        elif names := _defined_names(node):
            definition = _describe(node, owner, language)
            for name in names:
                yield (owner or _type_name(node.field("receiver")), name), definition
            if definition.kind not in ("class", "module"):
                continue
            owner = names[0]
        elif _CLOSED.search(node.kind()):
            continue
        pending += [(child, owner) for child in reversed(node.named_children())]


def _defined_names(node: "SgNode") -> list[str]:
    """Several for `a, b = pair`, `const {a, b} = options` and `var a, b int`."""
    if node.kind() == "property_identifier" and (parent := node.parent()) and parent.kind() == "enum_body":
        return [node.text()]
    if not _DEFINING.search(node.kind()) or node.kind() in ("import_specifier", "package_declaration"):
        return []
    name = node.field("alias") or node.field("name") or node.field("left")
    inner = node
    while not name and (declarator := inner.field("declarator")):
        inner = declarator
        name = None if inner.named_children() else inner
    name = name or next((c for c in node.named_children() if re.match("(simple|type)_ident", c.kind())), None)
    if name and "pattern" in name.kind() and not re.search(r"\b(require|import)\(", node.text()):
        return [part.text() for part in name.find_all(regex=r"^\w+$") if _BOUND.fullmatch(part.kind())]
    return [
        part.text()
        for part in (name, *node.field_children("name")[1:])
        if part and WORD.fullmatch(part.text())
    ]


def _describe(node: "SgNode", owner: str, language: str) -> Definition:
    value = node.field("value")
    callable_node = value if value and "function" in value.kind() else node
    kind = next((k for k, pattern in _KINDS.items() if pattern.search(callable_node.kind())), None)
    text = node.text()
    body = callable_node.field("body") or (None if kind else value or node.field("right"))
    head = text.removesuffix(body.text()) if body else text
    signature = text.partition("\n")[0] if kind == "class" else head
    exported = language != "typescript" or any(a.kind() == "export_statement" for a in node.ancestors())
    return Definition(
        kind or ("field" if owner else "constant"),
        re.sub(r"[\s,;]+", "", signature),
        re.sub(r"(?m)^\s*(//|#\s).*|\s+", "", text),
        private=not exported,
    )


def _type_name(node: "SgNode | None") -> str:
    """`Cache` of `(c *Cache[K])` or of `crate::Cache<K>`."""
    words = WORD.findall(re.split(r"[<\[]", node.text())[0]) if node else []
    return words[-1] if words else ""
