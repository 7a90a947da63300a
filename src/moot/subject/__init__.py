"""Freezing what is under review."""
