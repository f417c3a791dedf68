"""Reads plain PowerShell into the same tree as bash. Anything beyond that is reported as an error."""
