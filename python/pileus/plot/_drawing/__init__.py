"""Scenes on matplotlib's axes."""
