"""A result as one self-contained page, which runs no script and fetches nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from moot.core.markup import visible
from moot.core.result import Result
from moot.report import grid, outline, sections, wording


def render(result: Result) -> str:
    folder = files("moot.report")
    css = folder.joinpath("page.css").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Text that is already HTML, such as a macro's output, is a subclass of str.
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    page = environment.from_string(folder.joinpath("page.html").read_text(encoding="utf-8"))
    css_hash = b64encode(sha256(css.encode()).digest()).decode()
    modules = {"grid": grid, "outline": outline, "sections": sections, "wording": wording}
    return page.render(modules, result=result, css=css, css_hash=css_hash).lstrip()
