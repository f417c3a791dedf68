"""The built-in rules: a module for each that has checks of its own."""

from guard.engine.rule import Rule
from guard.engine.rules import (
    agent_config,
    catalogued,
    disk,
    disrupt,
    fs,
    opaque,
    pipe_to_shell,
    secret,
    startup,
    sudo,
    tamper,
    unsaved,
)
from guard.model import RuleId

_FAMILIES = (
    fs,
    secret,
    startup,
    agent_config,
    tamper,
    unsaved,
    pipe_to_shell,
    catalogued,
    disk,
    sudo,
    disrupt,
    opaque,
)
_BY_ID = {rule.id: rule for family in _FAMILIES for rule in family.RULES}

RULES: dict[RuleId, Rule] = {rule_id: _BY_ID[rule_id] for rule_id in RuleId if rule_id in _BY_ID}
