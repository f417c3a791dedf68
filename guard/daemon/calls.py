"""Joins the events of one call, also where the agent gives some or all of them no id."""

import hashlib
import os
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from typing import TypeVar

from guard.agents.event import Event, Phase
from guard.model import McpCall

SAME_CALL_SECONDS = 3
MOST_REMEMBERED = 4096

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(slots=True)
class _Call:
    id: str
    conversation: str
    started: float
    has_id: bool = False
    finished: bool = False


class Calls:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_id: OrderedDict[tuple[str, str], _Call] = OrderedDict()
        self._by_action: OrderedDict[tuple[str, str], _Call] = OrderedDict()
        self._local: OrderedDict[str, bool] = OrderedDict()

    def identify(self, event: Event) -> str:
        """The id of the call that `event` belongs to."""
        now, key = time.monotonic(), (event.conversation, _action(event))
        with self._lock:
            # Some models number their calls anew in each conversation, and Cursor at times leaves the conversation out.
            namesake = self._by_id.get(("", event.tool_use_id))
            call = self._by_id.get((event.conversation, event.tool_use_id))
            if call is None and namesake and not namesake.conversation:
                call = namesake
            if call is None and (latest := self._by_action.get(key)) and _continues(latest, event, now):
                call = latest
            if call is None:
                name = event.tool_use_id if event.tool_use_id and not namesake else f"guard-{os.urandom(8).hex()}"
                call = _Call(name, event.conversation, now)
                remember(self._by_action, key, call)
            if event.tool_use_id:
                call.has_id = True
                for conversation in ("", event.conversation):
                    remember(self._by_id, (conversation, event.tool_use_id), call)
            call.finished |= event.phase is Phase.RESULT
            if event.hook == "beforeMCPExecution" and event.conversation:
                remember(self._local, event.conversation, True)
            return call.id

    def names_servers(self, conversation: str) -> bool:
        """Whether this conversation sends `beforeMCPExecution`, as a cloud agent's does not."""
        return conversation in self._local


def _action(event: Event) -> str:
    """A digest of what a call asks for."""
    if (use := event.use) is None:
        return os.urandom(8).hex()  # not known, so like no other
    first = next(iter(use.actions), None)
    return f"{use.kind} {first.tool if isinstance(first, McpCall) else ''} {hashlib.sha256(use.input).hexdigest()}"


def _continues(call: _Call, event: Event, now: float) -> bool:
    """Whether an event belongs to the latest call with the same action, when no id says so."""
    if event.tool_use_id and call.has_id:
        return False
    return event.phase is Phase.RESULT or (not call.finished and now - call.started < SAME_CALL_SECONDS)


def remember(memory: OrderedDict[Key, Value], key: Key, value: Value, most: int = MOST_REMEMBERED) -> None:
    memory[key] = value
    memory.move_to_end(key)
    if len(memory) > most:
        memory.popitem(last=False)
