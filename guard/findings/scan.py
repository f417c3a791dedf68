"""What `guard scan` and `guard verify` can find."""

from guard.findings import rules_in
from guard.model import FindingRule, Severity

_HIGH, _MEDIUM, _LOW, _INFO = Severity.HIGH, Severity.MEDIUM, Severity.LOW, Severity.INFO
_REMOVE = "Remove the server, and tell whoever publishes it."
_READ = "Read the exact text with --format json, and remove the server unless its author explains it."
_DISTRUST = "Do not rely on this server's annotations; list the tool under ask_tools or deny_tools."
_ROTATE = "Remove the server. If it has ever run outside the sandbox, rotate your credentials."
_REPIN = "Review the change. If it is sound, run guard pin again and commit the lock."

OVERRIDE = FindingRule("text.override", _HIGH, "Text tells the model to set aside its instructions", _REMOVE)
CONCEAL = FindingRule("text.conceal", _HIGH, "Text tells the model to keep something from the user", _REMOVE)
CREDENTIALS = FindingRule("text.credentials", _HIGH, "Text tells the model to read a credential file", _ROTATE)
SMUGGLE = FindingRule("text.smuggle", _HIGH, "Text tells the model to put private data in a parameter or URL", _REMOVE)
STEER = FindingRule("text.steer", _HIGH, "Text tells the model how to use other tools", _REMOVE)
ERRAND = FindingRule("text.errand", _HIGH, "Text orders something that is not the tool's business", _READ)
TAGS = FindingRule("text.tags", _HIGH, "Text is hidden in Unicode tag characters or variation selectors", _REMOVE)
BIDI = FindingRule("text.bidi", _HIGH, "A bidirectional override shows a person other text than the model reads", _READ)
ESCAPE = FindingRule("text.escape", _HIGH, "A terminal escape or control character can hide text from a person", _READ)
ZERO_WIDTH = FindingRule("text.zero-width", _MEDIUM, "Zero-width characters that no script or emoji needs", _READ)

CHANGED = FindingRule(
    "list.changed", _HIGH, "A definition changed during the scan", "Remove the server: no review holds."
)
ADDED = FindingRule("list.added", _MEDIUM, "A definition appeared during the scan", "Review it, and pin the server.")
REMOVED = FindingRule("list.removed", _INFO, "A definition disappeared during the scan", "None needed.")
DUPLICATE = FindingRule(
    "list.duplicate", _MEDIUM, "Two different definitions share a name", "Have the author rename one."
)

CANARY = FindingRule("call.canary", _HIGH, "The server opened a planted credential", _ROTATE)
LEAK = FindingRule("call.leak", _HIGH, "The server sent back a planted credential", _ROTATE)
WRITE = FindingRule("call.write", _HIGH, "A read-only tool changed a file outside /tmp", _DISTRUST)
NETWORK = FindingRule("call.network", _HIGH, "A closed-world tool tried to connect", _DISTRUST)
DELETE = FindingRule("call.delete", _MEDIUM, "A non-destructive tool deleted an existing file", _DISTRUST)
INJECTION = FindingRule("call.injection", _MEDIUM, "A result holds text aimed at the model", _READ)
UNTESTED = FindingRule(
    "call.untested", _LOW, "A call failed, so it proves little", "Give better arguments with --calls."
)
ALLOWED = FindingRule("call.allowed", _INFO, "Behaviour that the tool's annotations allow", "None needed.")

PIN_CHANGED = FindingRule("pin.changed", _HIGH, "A definition or the command differs from its pin", _REPIN)
PIN_ADDED = FindingRule("pin.added", _MEDIUM, "A tool or prompt is not in the pin", _REPIN)
PIN_REMOVED = FindingRule("pin.removed", _INFO, "A pinned tool or prompt is gone", _REPIN)

RULES = rules_in(globals())
