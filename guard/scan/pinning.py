"""Makes a pin from a server's config and what it lists."""

import hashlib
import json

from guard.configs import fingerprint
from guard.configs.launch import Launch
from guard.configs.server import Server
from guard.model import GuardError
from guard.policy.pins import Pin, PinnedDefinition, valid_json
from guard.scan import drift
from guard.scan.listing import JsonObject, Kind, Listing, Offered
from guard.scan.privacy import ServerSecrets
from guard.scan.target import ScanTarget


def pin_of(target: ScanTarget, listing: Listing) -> Pin:
    if any("\ud800" <= c <= "\udfff" for c in target.server.fingerprint):
        raise GuardError(f'"{target.name}" cannot be pinned: its command or URL is not UTF-8 text')
    tools, prompts = (
        {item.name: pinned(item, target.secrets) for item in listing.of(kind)} for kind in (Kind.TOOL, Kind.PROMPT)
    )
    return Pin(
        fingerprint=target.server.fingerprint,
        arguments=_arguments(target.server),
        instructions=target.secrets.hide(listing.instructions) if listing.instructions else None,
        tools=tools,
        prompts=prompts,
    )


def pinned(item: Offered, secrets: ServerSecrets) -> PinnedDefinition:
    # As it will be read back, where NaN is null.
    definition = json.loads(valid_json(json.dumps(secrets.hide_in(drift.definition(item), unknown=False))))
    return PinnedDefinition(sha256=digest(item.name, definition), definition=definition)


def digest(name: str, definition: JsonObject) -> str:
    return hashlib.sha256(drift.canonical({"name": name, **definition}).encode()).hexdigest()


def _arguments(server: Server) -> str:
    """As the config spells them, so that it is the same on every machine. No secret and no variable's value counts."""
    words = [fingerprint.of_script(launch) for launch in server.launches if launch.args]
    if server.url:
        words.append(fingerprint.of_script(Launch("", (server.url,))))
    variables = {*server.env, *(name for launch in server.launches for name in launch.env)}
    return fingerprint.digest([*words, *sorted(variables), *sorted(f"{name.lower()}:" for name in server.headers)])
