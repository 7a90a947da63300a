"""The prompts, as strict templates. Text from users, repositories and models goes through `fence`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moot.core.base import digest

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = Path(__file__).parent


def fence(text: str, name: str = "text") -> str:
    """The tag is a hash of what it encloses, so the text cannot hold its own closing tag."""
    tag = f"{name}-{digest(text)[:12]}"
    return f"<{tag}>\n{text.strip(chr(10))}\n</{tag}>"


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(FOLDER), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["fence"] = fence
    return environment


def render(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.md").render(**values).strip()


def preload() -> None:
    """Compile the templates, ahead of need."""
    for name in _environment().list_templates(["md"]):
        _environment().get_template(name)


def version() -> str:
    """Changes when any prompt does, which retires the stored verdicts."""
    return digest(
        [path.read_bytes() for path in sorted(FOLDER.rglob("*.*")) if path.suffix in (".md", ".toml")]
    )


@cache
def data(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
