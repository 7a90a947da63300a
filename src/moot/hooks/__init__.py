"""Git hooks and the agent hook."""
