"""The names under which the guard is installed."""

DISTRIBUTION = "hook-guard"
PROGRAMS = ("guard", "guard-hook", "guard-hook-python")
