"""The JSON report's account of a server: all that it exposed, and what each call did."""

from itertools import pairwise

from guard.jsonc import table
from guard.scan.listing import JsonObject, Kind, Listing, TrialCall
from guard.scan.sandbox.behaviour import Activity
from guard.scan.settings import Outcome

_KEYS = {Kind.TOOL: "tools", Kind.PROMPT: "prompts", Kind.RESOURCE: "resources", Kind.TEMPLATE: "resource_templates"}


def details(outcome: Outcome) -> JsonObject:
    server = outcome.target.server
    report: JsonObject = {"server": server.name, "fingerprint": server.fingerprint}
    if listings := outcome.listings:
        report |= {"protocol": listings[0].protocol, "server_info": listings[0].info, **_exposed(listings[0])}
        report["later_listings"] = [_exposed(new) for old, new in pairwise(listings) if new != old]
    report["calls"] = [_call(call, activity) for call, activity in outcome.calls]
    return {**table(outcome.target.secrets.hide_in(report)), "trace": outcome.trace}


def _exposed(listing: Listing) -> JsonObject:
    lists: JsonObject = {key: [item.data for item in listing.of(kind)] for kind, key in _KEYS.items()}
    return {"instructions": listing.instructions, **lists}


def _call(call: TrialCall, activity: Activity | None) -> JsonObject:
    made: JsonObject = {
        "tool": call.tool.name,
        "arguments": dict(call.arguments),
        "failed": call.failed,
        "result": call.result,
    }
    if activity:
        seen = ("changed", "deleted", "credentials", "addresses", "programs")
        made |= {name: list(getattr(activity, name)) for name in seen}
    return made
