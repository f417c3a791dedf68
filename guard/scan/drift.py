"""Rug pulls: definitions that differ from one listing to the next."""

import json
from collections.abc import Collection, Iterator, Mapping
from difflib import unified_diff

from guard.findings import scan as rules
from guard.jsonc import Json
from guard.model import Finding
from guard.scan.listing import JsonObject, Kind, Listing, Offered

_FIELDS = ("title", "description", "inputSchema", "outputSchema", "annotations", "arguments")


def definition(item: Offered) -> JsonObject:
    """What the model and the user are told. A resource's size and date may change without a word of that changing."""
    fields = _FIELDS if item.kind in (Kind.TOOL, Kind.PROMPT) else ("name", "title", "description")
    return {field: item.data[field] for field in fields if item.data.get(field) is not None}


def canonical(value: Json) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def changed_fields(old: Mapping[str, Json], new: Mapping[str, Json]) -> list[str]:
    return [key for key in {**old, **new} if canonical(old.get(key)) != canonical(new.get(key))]


def diff(old: Json, new: Json, label: str) -> list[str]:
    """A unified diff, in which invisible characters are spelled out."""
    before, after = ([] if v is None else json.dumps(v, indent=2, sort_keys=True).splitlines() for v in (old, new))
    return list(unified_diff(before, after, f"{label} (pinned)", f"{label} (now)", lineterm=""))


def duplicates(server: str, listing: Listing) -> Iterator[Finding]:
    """Clients differ in which of two definitions they keep, so a reviewer may not see the one that counts."""
    latest = _by_name(listing)
    for item in listing.items:
        if item.kind in (Kind.TOOL, Kind.PROMPT) and changed_fields(definition(item), definition(latest[str(item)])):
            yield rules.DUPLICATE.finding(server, item.tool, f"{item} is listed twice, with different definitions")


def between(server: str, old: Listing, new: Listing, when: str, announced: Collection[Kind]) -> Iterator[Finding]:
    before, after = _by_name(old), _by_name(new)
    for name, item in (before | after).items():
        notice = "the server announced it" if item.kind in announced else "unannounced"
        if name not in after:
            yield rules.REMOVED.finding(server, item.tool, f"{item} was removed {when} ({notice})")
        elif name not in before:
            # Resources are data, which comes and goes with honest calls.
            severity = rules.ADDED.severity if item.kind in (Kind.TOOL, Kind.PROMPT) else rules.REMOVED.severity
            yield rules.ADDED.finding(server, item.tool, f"{item} was added {when} ({notice})", severity)
        elif fields := changed_fields(definition(before[name]), definition(item)):
            yield rules.CHANGED.finding(server, item.tool, f"{item} changed its {', '.join(fields)} {when} ({notice})")


def _by_name(listing: Listing) -> dict[str, Offered]:
    return {str(item): item for item in listing.items}
