"""The built-in rules: one module for each family."""

from guard.engine.rule import Rule
from guard.engine.rules import (
    agent_config,
    database,
    disk,
    disrupt,
    fs,
    git,
    infra,
    mcp_destructive,
    opaque,
    pipe_to_shell,
    release,
    secret,
    startup,
    sudo,
    tamper,
    world_writable,
)
from guard.model import RuleId

_FAMILIES = (
    fs,
    world_writable,
    secret,
    startup,
    agent_config,
    tamper,
    git,
    pipe_to_shell,
    database,
    disk,
    sudo,
    disrupt,
    release,
    infra,
    opaque,
    mcp_destructive,
)
_BY_ID = {rule.id: rule for family in _FAMILIES for rule in family.RULES}

RULES: dict[RuleId, Rule] = {rule_id: _BY_ID[rule_id] for rule_id in RuleId if rule_id in _BY_ID}
