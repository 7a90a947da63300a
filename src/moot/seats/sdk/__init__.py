"""The heavy half of API seats: everything that imports pydantic-ai. Only `seats.api` loads it."""
