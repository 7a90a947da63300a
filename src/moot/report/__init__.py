"""Output formats: pure functions of a result."""
