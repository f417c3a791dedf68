"""Moved to `guard.findings.scan`."""

from guard.findings.scan import RULES

__all__ = ["RULES"]
