"""Validates a stdio server's command before it starts, and holds it to its pin while it runs."""
