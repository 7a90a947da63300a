"""Every Python example in the docs runs as a program, on a staged change, against the stand-in provider."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.mcp import anything

ROOT = Path(__file__).parent.parent
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S), 1
    )
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, staged, serve):
    """A comment that starts `# Prints:` must be true."""
    serve(anything)
    done = subprocess.run([sys.executable, "-c", EXAMPLES[name]], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for promised in re.findall(r"# Prints: (.*)", EXAMPLES[name]):
        assert promised in done.stdout
