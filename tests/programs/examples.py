"""Runs the examples in the catalogue."""

from guard.effects import Unknown


def tables(table, path=()):
    """An entry, its rows and its subcommands, each with the keys that lead to it."""
    yield path, table
    for number, row in enumerate(table.get("does", ())):
        yield (*path, "does", number), row
    for name, inner in table.get("commands", {}).items():
        yield from tables(inner, (*path, "commands", name))


def spelt(value):
    if isinstance(value, tuple):
        return ",".join(map(spelt, value))
    return "?" if isinstance(value, Unknown) else str(value).lower() if isinstance(value, bool) else str(value)


def has_effect(decision, wanted):
    """`wanted` is a kind and some fields, as `push branch=main`."""
    kind, *fields = wanted.split()
    pairs = [field.split("=", 1) for field in fields]
    effects = (effect for effect in decision.effects if effect.kind == kind)
    return any(all(spelt(getattr(effect, name)) == value for name, value in pairs) for effect in effects)


def is_stopped(decision, rule=None):
    return bool(decision.verdict) and (rule is None or rule in decision.rules)
