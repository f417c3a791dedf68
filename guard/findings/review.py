"""What `guard audit --against` can find in a change. No exception covers these: a person has to agree."""

from guard.findings import rules_in
from guard.model import FindingRule, Severity

_AGREE = "Take it out of the change, or have it agreed by whoever"

GUARD = FindingRule(
    "review.guard",
    Severity.HIGH,
    "A change removes, weakens or switches off the guard's hooks",
    "Restore them; `guard init` does that, and `guard doctor` proves that they work.",
)
POLICY = FindingRule("review.policy", Severity.HIGH, "A change loosens the policy", f"{_AGREE} owns the policy.")
PIN = FindingRule(
    "review.pin",
    Severity.MEDIUM,
    "A change drops or alters a pin",
    "Read the lock's diff: the model will be told what it now holds.",
)
SERVER = FindingRule(
    "review.server",
    Severity.MEDIUM,
    "A change adds a server, or alters what one runs or is given",
    f"{_AGREE} approves servers.",
)
HOOK = FindingRule(
    "review.hook",
    Severity.MEDIUM,
    "A change adds a hook or a plugin, or removes a hook that checks calls",
    "Read what it runs: it runs for everyone who opens the repository.",
)
SETTING = FindingRule(
    "review.setting",
    Severity.MEDIUM,
    "A change lets an agent do more, or ask less",
    "Leave that to each person's own settings, or have the team agree to it.",
)

RULES = rules_in(globals())
