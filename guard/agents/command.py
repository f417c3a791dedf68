"""The command line that `guard init` registers.

It is one string for every agent, event and scope, because agents drop a duplicate only when the strings are identical.
It is a single simple command, which fish and Cursor's here-document transport can run. It holds no path of a machine,
and no two slashes in a row, which Cursor would take for a comment.
"""

import re

PROGRAM = "guard-hook"
TIMEOUT_SECONDS = 30

_PATH = 'PATH="$HOME/.local/bin:$PATH"'
_MEND = (
    f"guard: {PROGRAM} is missing or crashed, so this call is blocked. "
    "Install hook-guard and run guard doctor, or remove this hook from the settings of the agent."
)
# Exit code 2 is the only one that blocks in every agent. When it is the hook's own, the hook has said why.
_OR_BLOCK = f'|| {{ [ $? = 2 ] || echo "{_MEND}" >&2; exit 2; }}'

COMMAND = f"/bin/sh -c '{_PATH} {PROGRAM} {_OR_BLOCK}'"
OPTIONAL_COMMAND = (
    f"/bin/sh -c '{_PATH}; command -v {PROGRAM} >/dev/null || {{ echo \"{{}}\"; exit 0; }}; {PROGRAM} {_OR_BLOCK}'"
)
"""Passes on a machine where the guard is not installed, and fails closed where it is."""

# No character of the path means anything to a shell in double quotes, or starts one of Cursor's comments.
_MANAGED = re.compile(
    rf"""/bin/sh -c '("?)((?:/[\w.+@~ ,=:()-]++)*/{PROGRAM})\1 \|\| \{{ \[ \$\? = 2 \] \|\| echo "guard: [\w ,.-]++" """
    r">&2; exit 2; \}'"
)


def managed_command(program: str) -> str:
    """For an administrator's file: it names the program, since the user decides what `PATH` and the home hold."""
    word = program if re.fullmatch(r"[\w/.+@-]+", program) else f'"{program}"'
    mend = f"guard: {PROGRAM} is missing or crashed, so this call is blocked. Ask your administrator to mend it."
    return f"/bin/sh -c '{word} {_OR_BLOCK.replace(_MEND, mend)}'"


def managed_program(command: str) -> str | None:
    """The program that a managed command runs, in any release's wording."""
    return found[2] if len(command) < 5000 and (found := _MANAGED.fullmatch(command)) else None
