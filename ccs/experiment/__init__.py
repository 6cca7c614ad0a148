"""A whole experiment from one recipe: its steps, tables and correlations."""
