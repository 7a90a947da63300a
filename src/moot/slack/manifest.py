"""What Slack needs to create the app."""

import json
from pathlib import Path

MANIFEST = Path(__file__).with_suffix(".json").read_text(encoding="utf-8")
SCOPES = frozenset(json.loads(MANIFEST)["oauth_config"]["scopes"]["bot"])
