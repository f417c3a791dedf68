"""A policy's lists. Both policies are asked about the calls that any entry names, so rewording one is no change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import TypeVar

from guard.audit.quoting import quoted, quoted_command
from guard.model import Finding, Verdict
from guard.policy.layers import Entries, Layer, Policy
from guard.policy.schema import ServerEntry
from guard.programs.mcp.names import destroys
from guard.review.covering import ANY, commands, instances, outlasts, paths
from guard.review.stacks import Stacks

Call = TypeVar("Call")


def loosened_entries(stacks: Stacks) -> Iterator[Finding]:
    def files(entry: str, layer: Layer) -> Iterator[str]:
        return paths(entry, layer.base or "", stacks.home)

    yield from _compared(
        stacks, "shell.deny shell.ask shell.allow", lambda entry, _: commands(entry), Policy.on_command
    )
    yield from _compared(stacks, "files.deny_read files.allow_read", files, Policy.on_read)
    yield from _compared(stacks, "files.deny_write", files, Policy.on_write)
    yield from _compared(stacks, "deny_tools ask_tools", lambda entry, _: _tools(entry), _on_tool)
    yield from _limited_tools(stacks)
    yield from _servers(stacks)


def _listed(policy: Policy, keys: str) -> Iterator[tuple[Layer, str, int, str]]:
    for layer, key in product(policy.layers, keys.split()):
        yield from ((layer, key, at, entry) for at, entry in enumerate(attrgetter(key)(layer.file)))


def _compared(
    stacks: Stacks, keys: str, calls: Callable[[str, Layer], Iterable[Call]], ask: Callable[[Policy, Call], Entries]
) -> Iterator[Finding]:
    """An entry that is gone is blamed for what it alone stopped, and a new one for what it lets through."""
    was, now = list(_listed(stacks.old, keys)), list(_listed(stacks.new, keys))
    written = [[(layer.path, key, entry) for layer, key, _, entry in side] for side in (was, now)]
    old, new = map(set, written)
    # Where a file has gone over to observing, that is the finding.
    observing = {layer.path for layer in stacks.new.layers if stacks.new.observes(layer)}
    observing -= {layer.path for layer in stacks.old.layers if stacks.old.observes(layer)}

    def is_looser(call: Call) -> bool:
        before, after = ask(stacks.old, call), ask(stacks.new, call)
        sides = [before.matches, after.matches]
        would = [max((match.would for match in matches), default=Verdict.ALLOW) for matches in sides]
        does = [max((match.verdict for match in matches), default=Verdict.ALLOW) for matches in sides]
        return would[1] < would[0] or (does[1] < does[0] and not observing) or bool(after.exempt and not before.exempt)

    blamed = False
    for side, others, is_new in (was, new, False), (now, old, True):
        for layer, key, at, entry in side:
            opens = ("allow" in key) != (key.startswith("files") and entry.startswith("!"))
            if opens == is_new and (layer.path, key, entry) not in others and any(map(is_looser, calls(entry, layer))):
                blamed = True
                message = f"{key} {'gains' if is_new else 'no longer holds'} {quoted_command(entry)}"
                yield stacks.finding(layer, [*key.split("."), *[at] * is_new], message)
    if not blamed and written[0] != written[1]:
        # Entries that were only reordered, or that overlap, can undo each other.
        for layer, key, at, entry in now:
            if any(map(is_looser, calls(entry, layer))):
                yield stacks.finding(
                    layer, [*key.split("."), at], f"{key} now stops less of what {quoted_command(entry)} names"
                )


def _tools(entry: str) -> Iterator[tuple[str, str]]:
    server, _, tool = entry.rpartition(":")
    return product(instances(server.strip() or "*"), instances(tool.strip()))


def _on_tool(policy: Policy, call: tuple[str, str]) -> Entries:
    lists = [(layer, verdict) for layer in policy.layers for verdict in (Verdict.DENY, Verdict.ASK)]
    stopping = (each for each in lists if getattr(each[0], f"{each[1]}_tools").find(*call))
    return Entries(tuple(policy.entry(layer, "", verdict, "") for layer, verdict in stopping))


def _limited_tools(stacks: Stacks) -> Iterator[Finding]:
    """`allow_tools` limits a server to the tools listed, and excuses a name that sounds destructive."""

    def passes(policy: Policy, server: str, tool: str) -> bool:
        lists = [layer.allow_tools for layer in policy.layers if layer.allow_tools.covers(server)]
        return all(tools.find(server, tool) for tools in lists) and bool(lists or not destroys(tool))

    def opened(entry: str) -> bool:
        server, _, tool = entry.rpartition(":")
        calls = [*_tools(entry), *_tools(f"{server}:{tool.replace('*', 'delete_x', tool.startswith('*'))}")]
        return any(passes(stacks.new, *call) and not passes(stacks.old, *call) for call in calls)

    for layer, key, at, entry in _listed(stacks.new, "allow_tools"):
        if opened(entry):
            yield stacks.finding(layer, [key, at], f"{key} gains {quoted(entry)}")
    for layer, key, _, entry in _listed(stacks.old, "allow_tools"):
        server = entry.rpartition(":")[0].strip() or "*"
        if any(passes(stacks.new, name, ANY) and not passes(stacks.old, name, ANY) for name in instances(server)):
            yield stacks.finding(layer, [key], f"{key} no longer limits the tools of {quoted(server)}")


def _servers(stacks: Stacks) -> Iterator[Finding]:
    old, new = stacks.old.listing, stacks.new.listing
    if old and not new:
        yield stacks.finding(old[0], ["allow_servers"], "allow_servers is gone, which leaves the choice to each user")
    for pattern in dict.fromkeys(entry.name for layer in (*old, *new) for entry in layer.server_entries):
        for name in sorted(instances(pattern), reverse=True) if new else ():
            now = [layer.entries_for(name) for layer in new]
            # A call must pass every list, so one that keeps to an old list's terms keeps them in force.
            for before in [layer.entries_for(name) for layer in old] or [()]:
                widenings = [
                    next(filter(None, (_widening(entry, before) for entry in entries)), None) for entries in now
                ]
                if all(widenings):
                    at = new[-1].server_entries.index(now[-1][0])
                    yield stacks.finding(
                        new[-1],
                        ["allow_servers", at],
                        f"allow_servers {widenings[-1]}".replace("{}", quoted(pattern), 1),
                    )


def _widening(entry: ServerEntry, before: Sequence[ServerEntry]) -> str | None:
    if not before:
        return "now admits {}"
    if not (same := [each for each in before if each.match in (None, entry.match)]):
        return f"binds {{}} to {quoted(entry.match)} instead" if entry.match else "no longer binds {} to a fingerprint"
    if not (placed := [each for each in same if each.scope in (None, entry.scope)]):
        return "no longer keeps {} to the user's own config"
    if not any(outlasts(each.expires, entry.expires) for each in placed):
        return f"admits {{}} until {entry.expires}, which is later" if entry.expires else "admits {} with no end"
    return None
