"""The games' rules, as settings and pure functions."""
