"""Reads fish into the same tree as bash."""
