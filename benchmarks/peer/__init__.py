"""moot beside verd 0.4.0, against one simulated provider."""
