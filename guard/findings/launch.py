"""What `guard launch` refuses, or warns of."""

from guard.findings import rules_in
from guard.model import FindingRule, Severity

_ALLOW_ARG = "If it is meant, allow that exact value with --allow-arg."
CONTROL = FindingRule(
    "launch.control", Severity.HIGH, "NUL or a line break in an argument", f"Pass it in a file. {_ALLOW_ARG}"
)
TRAVERSAL = FindingRule(
    "launch.traversal", Severity.HIGH, '".." in the command', f"Name the program directly. {_ALLOW_ARG}"
)
MISSING = FindingRule(
    "launch.missing", Severity.HIGH, "The command resolves to no file", "Install it, or mend the path."
)
SHELL = FindingRule(
    "launch.shell",
    Severity.HIGH,
    "Shell metacharacters where a shell parses the arguments again",
    f"Start the server without a shell. {_ALLOW_ARG}",
)
ENVIRONMENT = FindingRule(
    "launch.env",
    Severity.HIGH,
    "A variable that injects code or turns TLS checks off; it is removed",
    "If it is meant, keep it with --allow-env NAME=VALUE.",
)
ASSIGNMENT = FindingRule(
    "launch.assignment",
    Severity.HIGH,
    "Such a variable set by a wrapper in the command, where it cannot be removed",
    "If it is meant, allow it with --allow-env NAME=VALUE.",
)
PYTHONPATH = FindingRule(
    "launch.pythonpath",
    Severity.LOW,
    "PYTHONPATH is set; it is kept",
    "Check that only you can write to its folders, and silence this with --allow-env PYTHONPATH.",
)

RULES = rules_in(globals())
