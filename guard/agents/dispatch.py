"""Tells from a payload, never from a flag, which agent sent it: several run the hooks in Claude Code's settings."""

import codecs
import json

import orjson

from guard.agents.event import Event, Fields, Origin, Reply, malformed
from guard.agents.registry import AGENTS
from guard.model import GuardError, Verdict
from guard.secrets import redact
from guard.text import printable, shorten


def read_event(data: bytes | bytearray, origin: Origin) -> Event:
    fields = parse_payload(data)
    name = fields.setdefault("hook_event_name", fields.get("hookEventName"))
    for agent in reversed(AGENTS.values()) if isinstance(name, str | None) else ():
        if agent.recognises(fields):
            return agent.read(fields, origin)
    if not isinstance(name, str):
        raise malformed("hook_event_name", "is missing or is not a string")
    raise malformed(
        "hook_event_name", f'is "{printable(shorten(redact(name[:200]), 40))}", which this guard does not know'
    )


def reply_to(event: Event, verdict: Verdict = Verdict.ALLOW, reason: str = "") -> Reply:
    return AGENTS[event.agent].reply(event, verdict, reason)


def reply_to_result(event: Event, replacement: object = None, note: str = "") -> Reply:
    """`replacement` is the result's value with its strings edited, and `note` is for the model."""
    return AGENTS[event.agent].reply_to_result(event, replacement, note)


def parse_payload(data: bytes | bytearray) -> Fields:
    start = 0
    while data.startswith(codecs.BOM_UTF8, start):
        start += len(codecs.BOM_UTF8)
    if start == len(data):
        raise GuardError("the payload is empty; the hook must be run by an agent, which sends JSON on standard input")
    try:
        fields = orjson.loads(memoryview(data)[start:])
    except orjson.JSONDecodeError as error:
        fields = _with_lone_surrogates(data[start:], error)
    if not isinstance(fields, dict):
        raise GuardError("the payload is not a JSON object; run guard doctor to check how the hook is registered")
    return fields


def _with_lone_surrogates(data: bytes | bytearray, error: orjson.JSONDecodeError) -> object:
    """JavaScript writes half an emoji where it cuts a string short, and orjson refuses that."""
    try:
        if b"\\ud" in data or b"\\uD" in data:
            return orjson.loads(json.dumps(json.loads(data.decode()), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        pass
    raise GuardError(f"the payload is not valid JSON ({error.msg[:80]}); try the call again, or run guard doctor")
