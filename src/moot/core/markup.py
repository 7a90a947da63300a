"""Keep untrusted text as text: in a terminal, in a CI log and in Markdown."""

import re

_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
    r"\ufeff\U000e0000-\U000e007f]"
)
# Where a backslash breaks a CI runner's command: `::name` opens a line, `##[name]` may be anywhere in one.
_COMMAND = re.compile(r"^[^\S\n]*(?=::)|##(?:vso)?(?=\[)", re.MULTILINE)
_INLINE = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_OPENS_BLOCK = re.compile(r"^(?=[-+=:])|^\d+(?=[.)](?:\s|$))")
# GitHub finds mentions, references and emoji after it has parsed the Markdown, so a backslash is no help.
_GITHUB = re.compile(r"@(?=\w)|(?:#|\bGH-)(?=\d)|:(?=[\w+-]+:)", re.IGNORECASE)
_WORD_JOINER = "&#8288;"


def visible(text: str) -> str:
    """Spell out control, direction and invisible characters, and disarm CI commands. Lines and tabs stay."""
    spelled = _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
    return _COMMAND.sub(r"\g<0>\\", spelled)


def escape(text: str) -> str:
    """Markdown that shows `text` as written, with its line breaks and paragraphs."""
    return "\n".join(_escape_line(line.strip()) for line in visible(text).strip().split("\n"))


def fence(text: str) -> str:
    """A code block that `text` cannot close. It must start a line."""
    ticks = _ticks(text, least=3)
    return f"{ticks}\n{visible(text).rstrip()}\n{ticks}"


def code(text: str) -> str:
    """A code span that `text` cannot close. Not for table cells, which a `|` ends even here."""
    ticks = _ticks(text, least=1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{' '.join(visible(text).split())}{pad}{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _escape_line(line: str) -> str:
    line = _INLINE.sub(r"\\\g<0>", line)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _GITHUB.sub(rf"\g<0>{_WORD_JOINER}", _OPENS_BLOCK.sub(r"\g<0>\\", line))
