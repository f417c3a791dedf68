"""Turns a tool's input into actions. Each agent lists its tools in a table of `Tool`s."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import orjson

from guard.agents.event import Use, malformed
from guard.model import Action, Delete, Fetch, GuardError, Kind, McpCall, Read, Shell, WebSearch, Write


@dataclass(frozen=True, slots=True)
class Input:
    """A tool's arguments, and what their paths are relative to."""

    value: object
    cwd: str
    home: str

    def optional(self, *keys: str) -> str | None:
        """The text under the first of `keys` that has any. Agents send "" for what they have no value for."""
        if not isinstance(self.value, dict):
            raise malformed("tool_input", "is not an object")
        empty = None
        for key in keys:
            if not isinstance(found := self.value.get(key), str | None):
                raise malformed(key, "is not a string")
            if found:
                return found
            empty = empty if found is None else found
        return empty

    def text(self, *keys: str) -> str:
        if (found := self.optional(*keys)) is None:
            raise malformed(keys[0], "is missing")
        return found

    def content(self, *keys: str) -> str | None:
        """Like `optional`, but what is no text is unknown, and no error."""
        fields = self.value if isinstance(self.value, dict) else {}
        return next((found for key in keys if isinstance(found := fields.get(key), str)), None)

    def each(self, key: str) -> list["Input"]:
        """The objects in the list under `key`."""
        items = self.value.get(key) if isinstance(self.value, dict) else None
        return [replace(self, value=item) for item in items] if isinstance(items, list) else []

    def path(self, *keys: str) -> str:
        if not (found := self.text(*keys)):
            raise malformed(keys[0], "is empty")
        return self.absolute(found)

    def absolute(self, path: str | None) -> str:
        """`..` stays, since what it means depends on the symlinks before it."""
        if path and "\0" in path:
            raise GuardError("the path holds a NUL character, which no file name can")
        if path == "~" or (path and path.startswith("~/")):
            return self.home + path[1:]
        return os.path.join(self.cwd, path) if path else self.cwd


@dataclass(frozen=True, slots=True)
class Tool:
    kind: Kind
    actions: Callable[[Input], tuple[Action, ...]]

    def use(self, name: str, given: Input, *, finished: bool = False) -> Use:
        """A `finished` call needs no decision, so nothing in its input is an error."""
        try:
            actions = self.actions(given)
            return Use(name, self.kind, actions, _canonical(actions[0], given))
        except GuardError:
            if finished:
                return Use(name, self.kind, (), b"")
            raise


def _canonical(action: Action, given: Input) -> bytes:
    if isinstance(action, Shell):
        return action.command.encode()
    if isinstance(action, Read):
        return action.path.encode(errors="replace")
    try:
        return orjson.dumps(given.value, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        raise GuardError("the tool's input is nested too deeply; send something flatter") from None


def shell(*directory_keys: str) -> Tool:
    return Tool("shell", lambda given: (Shell(given.text("command"), given.absolute(given.optional(*directory_keys))),))


def reader(*keys: str) -> Tool:
    return Tool("read", lambda given: (Read(given.path(*keys)),))


_NEW = "content", "file_text", "new_string", "new_str", "newString", "new_source", "newCode", "code"
_OLD = "old_string", "old_str", "oldString"


def written(path: str, given: Input) -> Write:
    return Write(path, given.content(*_NEW), given.content(*_OLD))


def writer(*keys: str) -> Tool:
    """Takes a whole file, one edit, or a list of `edits`."""

    def actions(given: Input) -> tuple[Action, ...]:
        path = given.path(*keys)
        return tuple(written(path, edit) for edit in given.each("edits") or [given])

    return Tool("write", actions)


def fetcher(*keys: str) -> Tool:
    return Tool("fetch", lambda given: (Fetch(given.text(*keys)),))


def web_searcher(*keys: str) -> Tool:
    return Tool("search", lambda given: (WebSearch(given.text(*keys)),))


def searcher(*keys: str, glob: str = "glob") -> Tool:
    def actions(given: Input) -> tuple[Action, ...]:
        root = given.absolute(given.optional(*keys))
        # A search of a folder passes, but not one whose filter picks out the secret files.
        patterns = (given.optional(glob) or "").replace("\0", "").split()
        picked = [os.path.join(root, pattern) for pattern in patterns[:16] if not pattern.startswith("!")]
        return tuple(Read(path, search=True) for path in [root, *picked])

    return Tool("read", actions)


def resource(client: str) -> Tool:
    def actions(given: Input) -> tuple[Action, ...]:
        call = McpCall(given.text("server"), "", client=client, resource=True)
        target = given.optional("download_path")
        return (call, Write(given.absolute(target))) if target else (call,)

    return Tool("mcp", actions)


def mcp(server: str | None, tool: str, client: str, *, joiner: str = "", launched: str | None = None) -> Tool:
    return Tool("mcp", lambda given: (McpCall(server, tool, given.value, client, launched, joiner=joiner),))


_PATCH_HEADER = re.compile(r"^[^\S\n]*\*\*\* (Add File|Update File|Move to|Delete File):(.*)$", re.MULTILINE)


def patched(given: Input) -> tuple[Action, ...]:
    """The files that an `apply_patch` text changes."""
    text = given.value if isinstance(given.value, str) else given.text("input", "patch", "patchText", "command")
    _, *parts = _PATCH_HEADER.split(text)
    if not parts:
        raise GuardError("the patch names no file; start each change with a line such as *** Update File: PATH")
    changes = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return tuple(_patch_change(verb, given.absolute(name.strip()), body) for verb, name, body in changes)


def _patch_change(verb: str, path: str, body: str) -> Action:
    if verb == "Delete File":
        return Delete(path)
    added, removed = ("".join(f"{line[1:]}\n" for line in body.split("\n") if line[:1] == sign) for sign in "+-")
    return Write(path, added, None if verb == "Add File" else removed)
