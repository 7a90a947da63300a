"""Calls, rounds, budget and the journal, shared by every protocol."""
