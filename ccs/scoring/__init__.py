"""Projection, pair decisions, verdicts, counts and statistics."""
