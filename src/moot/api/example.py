"""The bundled example, as a real repository with two commits."""

import tomllib
from pathlib import Path

from moot.core.subject import Source
from moot.engine.store import Store, home
from moot.subject.git import git

MESSAGES = {"before": "Add the shop", "after": "Support coupons"}


def example_source() -> Source:
    root = home() / "example"
    with Store():  # It makes the private folder.
        root.mkdir(exist_ok=True)
    stream = b""
    for name, files in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items():
        stream += b"commit refs/heads/main\ncommitter moot <> 0 +0000\n" + _data(MESSAGES[name])
        stream += b"".join(f"M 644 inline {path}\n".encode() + _data(text) for path, text in files.items())
    git(str(root), "init", "-q", "-b", "main")
    git(str(root), "fast-import", "--quiet", "--force", stdin=stream)
    return Source(cwd=str(root), git="commit", ref="main")


def _data(text: str) -> bytes:
    return b"data %d\n%s\n" % (len(text.encode()), text.encode())
