"""The Slack bot. `app` takes requests in, and `bot` answers them through the API."""
