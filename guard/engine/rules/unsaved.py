"""Destroying what undo could not save. It is the daemon that saves, and so finds that out."""

from guard.engine.rule import Rule
from guard.model import RuleId, Verdict

UNSAVED = Rule(
    RuleId.FS_UNSAVED,
    Verdict.ASK,
    stops="Deleting or overwriting files that git cannot restore when no copy could be kept: more than 2,000 files "
    "or 100 MB in one call, or a full disk. An agent restoring a save with `guard undo`.",
    remedy="Say what would be lost and why it may go, or leave it to the user.",
    matches=("guard undo last",),
    passes=("rm -rf node_modules", "guard undo"),
)
RULES = (UNSAVED,)
