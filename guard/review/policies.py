"""What a change of policy loosens: its switches, its rules and its exceptions. The lists are in `entries`."""

from collections.abc import Iterator
from typing import get_args

from guard.audit.hosts import lies_in
from guard.audit.quoting import quoted
from guard.engine.rules import RULES
from guard.model import Finding, RuleId, Verdict
from guard.policy.layers import Layer, Policy
from guard.policy.rule_schema import TeamRule
from guard.policy.schema import Ignore, Masking
from guard.review.covering import ANY, covers, outlasts, uncovered
from guard.review.entries import loosened_entries
from guard.review.stacks import Stacks

_BLOCKING = ("never", "high", "medium", "low")


def loosened_policy(stacks: Stacks) -> Iterator[Finding]:
    for check in _switches, _built_in_rules, _team_rules, _audit, loosened_entries:
        yield from check(stacks)


def _switches(stacks: Stacks) -> Iterator[Finding]:
    old, new = stacks.old, stacks.new
    observing = [layer for layer in new.layers if new.observes(layer)]
    turned = [layer for layer in observing if not any(map(old.observes, stacks.before(layer)))]
    for layer in turned or ([new.observer] if new.observer and not old.observer else []):
        yield stacks.finding(layer, ["mode"], "the policy now only observes: it logs calls, and stops none")
    if _locked(old) - _locked(new) and True not in _locked(new):
        yield stacks.setting("locked", "locked holds less than it did")
    if new.cursor_prompts and not old.cursor_prompts:
        yield stacks.setting("cursor_ask", "calls are no longer held: Cursor is trusted to ask, and does not always")
    if old.undo and not new.undo:
        yield stacks.setting("undo", "what calls delete or overwrite is no longer saved")
    if _masking(new) < _masking(old):
        yield stacks.setting(
            "results.secrets", "secrets in results are no longer " + ("logged", "masked")[_masking(old) - 1]
        )
    if old.hashes_commands and not new.hashes_commands:
        yield stacks.setting("log.commands", "the log now holds the text of commands, not only their hash")
    for name in (name for name in old.logged_args if name not in new.logged_args):
        yield stacks.setting("log.args", f"the log no longer keeps the argument {quoted(name)}")
    for name, meant in old.programs.items():
        if new.programs.get(name) != meant:
            yield stacks.setting("programs", f"{quoted(name)} is no longer judged as {quoted(meant)}")


def _locked(policy: Policy) -> set[str | bool]:
    locks = (layer.file.locked for layer in policy.layers if layer.file.locked)
    return {rule for lock in locks for rule in ([lock] if isinstance(lock, bool) else lock)}


def _masking(policy: Policy) -> int:
    """Leaving observe mode aside, which is a finding of its own."""
    wishes = (wish for layer in policy.layers if (wish := layer.file.results.secrets))
    return max(map(get_args(Masking).index, wishes), default=get_args(Masking).index("mask"))


def _built_in_rules(stacks: Stacks) -> Iterator[Finding]:
    for rule in RuleId:
        default = RULES[rule].default if rule in RULES else Verdict.ASK
        was, now = (policy.weigh(rule, default, "").would for policy in (stacks.old, stacks.new))
        if now < was:
            layers = (layer for layer in (*stacks.new.layers, *stacks.old.layers) if rule in layer.file.rules)
            yield stacks.finding(next(layers), ["rules", rule], f"{rule} goes from {was} to {now}")
        for layer in (layer for layer in stacks.new.layers if rule in layer.file.rules and was):
            before = [each for old in stacks.before(layer) if (own := old.file.rules.get(rule)) for each in own.unless]
            for at in uncovered(layer.file.rules[rule].unless, before):
                yield stacks.finding(layer, ["rules", rule, "unless", at], f'{rule} gains an exception under "unless"')


def _teams(policy: Policy) -> list[tuple[Layer, str, TeamRule]]:
    rules = ((layer, name, rule) for layer in policy.layers for name, rule in layer.file.rules.items())
    return [(layer, name, rule) for layer, name, rule in rules if isinstance(rule, TeamRule)]


def _team_rules(stacks: Stacks) -> Iterator[Finding]:
    present = _teams(stacks.new)
    for layer, name, rule in _teams(stacks.old):
        # Paths are relative to a file's folder, and a file that observes enforces nothing.
        heirs = [
            row
            for row in present
            if row[0].path == layer.path
            or (row[0].base == layer.base and stacks.new.observes(row[0]) <= stacks.old.observes(layer))
        ]
        heirs.sort(key=lambda row: row[1] != name)
        if any(next(_weakenings(rule, heir), None) is None for _, _, heir in heirs):
            continue
        if heirs and heirs[0][1] == name:
            for keys, how in _weakenings(rule, heirs[0][2]):
                yield stacks.finding(heirs[0][0], ["rules", name, *keys], f"{name} {how}")
        else:
            yield stacks.finding(layer, ["rules"], f"{name} is removed")


def _weakenings(old: TeamRule, new: TeamRule) -> Iterator[tuple[list[str | int], str]]:
    if Verdict[new.verdict.upper()] < Verdict[old.verdict.upper()]:
        yield ["verdict"], f"goes from {old.verdict} to {new.verdict}"
    if list(uncovered(old.when, new.when)):
        yield ["when"], 'no longer applies to all that its "when" did'
    for at in uncovered(new.unless, old.unless):
        yield ["unless", at], 'gains an exception under "unless"'
    if new.after is not None and (old.after is None or list(uncovered(old.after, new.after))):
        yield ["after"], 'now waits for more under "after" before it applies'


def _audit(stacks: Stacks) -> Iterator[Finding]:
    if (now := _blocks_on(stacks.new)) < (was := _blocks_on(stacks.old)):
        yield stacks.setting("audit.block_on", f"audit.block_on goes from {_BLOCKING[was]} to {_BLOCKING[now]}")
    for layer in stacks.new.layers:
        before = [entry for old in stacks.before(layer) for entry in old.file.audit.ignore]
        for at, entry in enumerate(layer.file.audit.ignore):
            if not any(_excuses(each, entry) for each in before):
                message = f"audit.ignore gains or widens an exception to {entry.rule} for {quoted(entry.server)}"
                yield stacks.finding(layer, ["audit", "ignore", at], message)
    old, new = (
        [domains for layer in policy.layers if (domains := layer.file.audit.trusted_domains) is not None]
        for policy in (stacks.old, stacks.new)
    )
    if old and not new:
        yield stacks.setting("audit.trusted_domains", "audit.trusted_domains is gone, so any host passes")
    for domain in dict.fromkeys(domain for domains in new for domain in domains):
        host = domain.rpartition("://")[2].strip("*./") or ANY
        if (
            old
            and all(lies_in(host, domains) for domains in new)
            and not all(lies_in(host, domains) for domains in old)
        ):
            yield stacks.setting("audit.trusted_domains", f"audit.trusted_domains gains {quoted(domain)}")


def _blocks_on(policy: Policy) -> int:
    levels = (level for layer in policy.layers if (level := layer.file.audit.block_on))
    return max(map(_BLOCKING.index, levels), default=_BLOCKING.index("high"))


def _excuses(wide: Ignore, narrow: Ignore) -> bool:
    same = wide.rule == narrow.rule and covers(wide.server, narrow.server) and covers(wide.tool, narrow.tool)
    return same and outlasts(wide.expires, narrow.expires)
