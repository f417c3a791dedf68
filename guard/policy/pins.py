"""The format of `mcp-lock.json`: what each pinned server told the model when a person reviewed it."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from guard.jsonc import TOKEN
from guard.model import MAX_PAYLOAD, MIB, GuardError
from guard.policy.placeholder import is_placeholder
from guard.policy.schema import Entry, Section, parse_as
from guard.text import decode, read_bytes

_IN_JSON = {"Infinity": "1e999", "-Infinity": "-1e999", "NaN": "null"}


class PinnedDefinition(Section):
    """A tool or a prompt."""

    sha256: Entry
    """Over the name and `definition`, as canonical JSON."""
    definition: Mapping[str, JsonValue] = {}
    """Title, description, schemas and annotations, kept so that a change can be read as a diff."""

    @property
    def read_only(self) -> bool:
        hints = self.definition.get("annotations")
        return isinstance(hints, dict) and hints.get("readOnlyHint") is True


class Pin(Section):
    fingerprint: Entry
    arguments: Entry | None = None
    """A hash of the server's arguments and of its variables' names. The first release recorded none."""
    instructions: str | None = None
    tools: Mapping[str, PinnedDefinition]
    prompts: Mapping[str, PinnedDefinition] = {}


class Pins(Section):
    version: Literal[1] = 1
    servers: Mapping[str, Pin]


def read_pins(paths: Iterable[str | Path]) -> dict[str, Pin]:
    """The pins in those of `paths` that exist. The last file wins a name, and a broken one raises a `GuardError`."""
    pins: dict[str, Pin] = {}
    for path in paths:
        if not is_placeholder(path) and (data := read_bytes(path, MAX_PAYLOAD)) is not None:
            pins |= parse_pins(data, str(path)).servers
    return pins


def parse_pins(data: bytes, name: str) -> Pins:
    """Read a lock file, or raise a `GuardError` with the file, the line and the mend."""
    # The first release wrote numbers that are not finite as Python does.
    return parse_as(Pins, valid_json(decode(data, name)).encode(), name)


def dump_pins(pins: Pins) -> bytes:
    """The same pins always give the same bytes. ASCII only, so that a reviewer sees invisible characters."""
    data = f"{valid_json(json.dumps(pins.model_dump(exclude_none=True), indent=2, sort_keys=True))}\n".encode()
    if len(data) > MAX_PAYLOAD:
        raise GuardError(f"the lock would be larger than the limit of {MAX_PAYLOAD // MIB} MiB; pin fewer servers")
    parse_pins(data, "the new lock, which was not saved")
    return data


def valid_json(text: str) -> str:
    """Python's JSON with `Infinity` and `NaN`, which no other reader takes, spelt as JSON can."""
    if not any(word in text for word in _IN_JSON):
        return text
    return TOKEN.sub(lambda token: _IN_JSON.get(token[0], token[0]), text)
