"""What a change to the locks lets a server tell the model, or be started with."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from guard import jsonc, state
from guard.audit.quoting import quoted
from guard.configs.files import Tree
from guard.findings.review import PIN
from guard.jsonc import KeyPath
from guard.model import Finding, GuardError
from guard.policy.pins import Pin, parse_pins, valid_json
from guard.text import decode


def loosened_pins(old: Tree, new: Tree, folders: Sequence[str], removed: Collection[str]) -> Iterator[Finding]:
    """`removed` are the servers that left the configs, whose pins may go too. Raises if a new lock is broken."""
    was, now = {}, _pins(new, folders)
    with suppress(GuardError):
        was = _pins(old, folders)
    for name, (path, before) in was.items():
        path, after = now.get(name, (path, None))
        gone = [((), "its pin is removed")] * (name not in removed)
        for keys, message in _changes(before, after) if after else gone:
            text = valid_json(decode(new.read(path) or b"{}", path))
            line = jsonc.parse(text.encode(), path).line(("servers", name, *keys))
            yield Finding(PIN.id, PIN.severity, name, message, PIN.remedy, path, line)


def _pins(tree: Tree, folders: Sequence[str]) -> dict[str, tuple[str, Pin]]:
    """The innermost lock wins a name."""
    locks = ((path, data) for folder in folders if (data := tree.read(path := f"{folder}/{state.PINS}")) is not None)
    return {name: (path, pin) for path, data in locks for name, pin in parse_pins(data, path).servers.items()}


def _changes(old: Pin, new: Pin) -> Iterator[tuple[KeyPath, str]]:
    if new.fingerprint != old.fingerprint:
        yield ("fingerprint",), f"it is now pinned to {quoted(new.fingerprint)}"
    if old.arguments and new.arguments != old.arguments:
        yield ("arguments",), "its pin now admits other arguments or variables"
    if new.instructions and new.instructions != old.instructions:
        yield ("instructions",), "its pin now admits other instructions"
    for key, before, after in ("tools", old.tools, new.tools), ("prompts", old.prompts, new.prompts):
        for name, definition in after.items():
            if name not in before:
                yield (key, name), f"its pin gains the {key[:-1]} {quoted(name)}"
            elif definition != before[name]:
                yield (key, name), f"its pin now admits another definition of the {key[:-1]} {quoted(name)}"
