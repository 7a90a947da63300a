"""The bundled example, as a real repository with two commits."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from moot.core.subject import Source
from moot.engine.store import Store, example_root
from moot.subject.git import git


def example_source() -> Source:
    shop = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    with Store():  # It makes the private folder.
        build(example_root(), {"Add the shop": shop["before"], "Support coupons": shop["after"]})
    return Source(cwd=str(example_root()), git="commit", ref="main")


def build(root: Path, commits: Mapping[str, Mapping[str, str]]) -> None:
    """Make `main` this history of messages and the files that each writes. The ids never vary."""
    stream = b""
    for message, files in commits.items():
        stream += b"commit refs/heads/main\ncommitter moot <> 0 +0000\n" + _data(message)
        stream += b"".join(f"M 644 inline {path}\n".encode() + _data(text) for path, text in files.items())
    root.mkdir(parents=True, exist_ok=True)
    git(str(root), "init", "-q", "-b", "main")
    git(str(root), "fast-import", "--quiet", "--force", stdin=stream)


def _data(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())
