"""One client for local and hosted models, and translating and judging on top of it."""
