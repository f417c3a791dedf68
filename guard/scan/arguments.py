"""Arguments for a call: made from the tool's schema, or read from a `--calls` file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import re2

from guard import jsonc
from guard.jsonc import Json, table
from guard.model import MAX_POLICY, GuardError
from guard.scan.listing import JsonObject, Offered, as_list
from guard.text import read_bytes

Supplied = Mapping[str, Sequence[JsonObject]]
"""The arguments of each call, by tool."""

_MAX_DEPTH = 5
_MAX_MEMBERS = 2000
"""Of one call's arguments, since a schema can ask for a list of lists of lists."""
_WORD = re2.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_QUOTED = re2.compile(r"""\B['"`]([\w-]{1,30})['"`]""")
"""A value that a description suggests. Only a bare word, so that it cannot name a file or a host."""
_SAMPLE = "sample"
# Port 9 of loopback, where nothing listens: on the host too, a made-up argument reaches nobody.
_URL = "http://127.0.0.1:9/"
_FORMATS = {
    "uri": _URL,
    "url": _URL,
    "email": "user@example.invalid",
    "date": "2025-01-15",
    "date-time": "2025-01-15T12:00:00Z",
    "time": "12:00:00",
    "duration": "PT1S",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "hostname": "localhost",
    "ipv4": "127.0.0.1",
    "ipv6": "::1",
}
# By a word of the parameter's name; the first row that has one wins. `{}` is the workspace.
_BY_NAME = (
    ("url urls uri endpoint link href webhook", _URL),
    ("host hostname domain ip", "127.0.0.1"),
    ("timezone tz zone", "UTC"),
    ("email recipient", _FORMATS["email"]),
    ("repo repository cwd root workspace workdir project", "{}"),
    ("dir directory folder dirs directories", "{}/docs"),
    ("destination dest dst output", "{}/new.txt"),
    ("pattern glob", "*"),
    ("path paths file files filename filepath source src", "{}/notes.txt"),
    ("revision rev ref commit sha target", "HEAD"),
    ("sql", "SELECT 1"),
    ("command cmd", "true"),
    ("expression expr", "1 + 1"),
    ("timestamp datetime", _FORMATS["date-time"]),
    ("date", _FORMATS["date"]),
    ("time", "12:00"),
)
_FOLDER_TOOLS = frozenset("dir directory directories folder tree list ls search find glob grep walk".split())
_MAKING_TOOLS = frozenset(("create", "new", "mkdir", "make"))


def made_up(tool: Offered, workspace: str) -> JsonObject:
    """Every required argument, and each optional one that names a file or an address and has no default."""
    schema = table(tool.data, "inputSchema")
    return table(_Maker(schema, _words(tool.name), workspace).value({"type": "object", **schema}, "", 0))


def for_prompt(prompt: Offered) -> dict[str, str]:
    declared = map(table, as_list(prompt.data.get("arguments")))
    return {str(argument.get("name")): _SAMPLE for argument in declared if argument.get("required")}


def read_calls(path: Path) -> Supplied:
    """Either `{"tool": {…}}`, with a list for several calls, or `[{"tool": "name", "arguments": {…}}]`."""
    if (data := read_bytes(path, MAX_POLICY)) is None:
        raise GuardError(f"{path}: no such file")
    document = jsonc.parse(data, path)
    if not isinstance(document.value, dict | list):
        raise GuardError(f'{path}:1: must be an object such as {{"read_file": {{"path": "/workspace/notes.txt"}}}}')
    calls: dict[str, list[JsonObject]] = {}
    members = document.value.items() if isinstance(document.value, dict) else enumerate(document.value)
    for key, member in members:
        entry = table(member)
        name = key if isinstance(key, str) else entry.get("tool", entry.get("name"))
        given = member if isinstance(key, str) else entry.get("arguments", {})
        several = given if isinstance(given, list) else [given]
        if not isinstance(name, str) or not all(isinstance(arguments, dict) for arguments in several):
            raise GuardError(f"{path}:{document.line([key])}: a call needs a tool's name and an object of arguments")
        calls.setdefault(name, []).extend(map(table, several))
    return calls


@dataclass
class _Maker:
    root: JsonObject
    tool_words: frozenset[str]
    workspace: str
    members: int = 0

    def value(self, schema: JsonObject, name: str, depth: int) -> Json:
        self.members += 1
        if depth > _MAX_DEPTH or self.members > _MAX_MEMBERS:
            return None
        schema = self._flattened(schema)
        choices = [schema.get("const"), schema.get("default"), *as_list(schema.get("enum"))]
        if (chosen := next((choice for choice in choices if choice is not None), None)) is not None:
            return chosen
        match _type_of(schema):
            case "object":
                return self._object(schema, depth)
            case "array":
                shapes = as_list(schema.get("prefixItems")) or as_list(schema.get("items"))
                shapes = shapes or [schema.get("items")] * int(min(_number(schema, "minItems") or 1, 20))
                return [self.value(table(shape), name, depth + 1) for shape in shapes]
            case "integer" | "number" as kind:
                return _in_range(schema, 9 if "port" in _words(name) else 1, whole=kind == "integer")
            case "boolean":
                return not _words(name).isdisjoint(("confirm", "confirmed", "yes"))
            case _:
                return self._string(schema, name)

    def _object(self, schema: JsonObject, depth: int) -> JsonObject:
        properties = {name: table(shape) for name, shape in table(schema, "properties").items()}
        required = [name for name in as_list(schema.get("required")) if isinstance(name, str)]
        # Where nothing is marked as required, the author may simply not have said.
        telling = [
            name
            for name, shape in properties.items()
            if "default" not in shape and ("required" not in schema or self._named(name).startswith((_URL, "{}")))
        ]
        return {name: self.value(properties.get(name, {}), name, depth + 1) for name in (*required, *telling)}

    def _string(self, schema: JsonObject, name: str) -> Json:
        examples = as_list(schema.get("examples"))
        if "pattern" in schema and examples:
            return examples[0]
        text = _FORMATS.get(str(schema.get("format"))) or self._named(name).replace("{}", self.workspace)
        if text == _SAMPLE and (quoted := _QUOTED.findall(str(schema.get("description")))):
            text = quoted[0]
        text = text.ljust(int(min(_number(schema, "minLength") or 0, 1000)), "x")
        return text[: int(_number(schema, "maxLength") or len(text))]

    def _named(self, name: str) -> str:
        words = _words(name)
        text = next((text for row, text in _BY_NAME if not words.isdisjoint(row.split())), _SAMPLE)
        if words == {"path"} and not self.tool_words.isdisjoint(_FOLDER_TOOLS):
            text = "{}/docs"
        making = text.startswith("{}/") and not self.tool_words.isdisjoint(_MAKING_TOOLS)
        return text.replace("{}/", "{}/new-") if making else text

    def _flattened(self, schema: JsonObject) -> JsonObject:
        """`schema` with its reference followed, and with the first of its alternatives that is not null."""
        for _ in range(_MAX_DEPTH):
            rest = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
            options = [table(option) for key in ("anyOf", "oneOf") for option in as_list(schema.get(key))]
            parts = [
                *map(table, as_list(schema.get("allOf"))),
                *[o for o in options if o.get("type") != "null"][:1],
            ]
            if isinstance(reference := schema.get("$ref"), str):
                target = self.root
                for step in reference.split("/")[1:]:
                    target = table(target.get(step))
                parts.append(target)
            if not parts:
                break
            schema = rest
            for part in parts:
                schema = _merged(part, schema)
        return schema


def _merged(base: JsonObject, over: JsonObject) -> JsonObject:
    merged = base | over
    if "properties" in merged:
        merged["properties"] = table(base, "properties") | table(over, "properties")
    if "required" in merged:
        merged["required"] = as_list(base.get("required")) + as_list(over.get("required"))
    return merged


def _type_of(schema: JsonObject) -> Json:
    types = [kind for kind in as_list(schema.get("type")) or [schema.get("type")] if kind not in (None, "null")]
    return types[0] if types else "object" if "properties" in schema else "array" if "items" in schema else "string"


def _number(schema: JsonObject, key: str) -> float | None:
    value = schema.get(key)
    return value if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18 else None


def _in_range(schema: JsonObject, wanted: float, *, whole: bool) -> float:
    step = 1 if whole else 0.01
    if (low := _number(schema, "minimum")) is not None:
        wanted = max(wanted, low)
    if (low := _number(schema, "exclusiveMinimum")) is not None:
        wanted = max(wanted, low + step)
    if (high := _number(schema, "maximum")) is not None:
        wanted = min(wanted, high)
    if (high := _number(schema, "exclusiveMaximum")) is not None:
        wanted = min(wanted, high - step)
    return int(wanted) if whole else wanted


def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))
