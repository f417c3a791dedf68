"""Finds and reads `package.json` files, as the text has left them."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from guard import jsonc
from guard.model import GuardError
from guard.shell.call import Context, ShellCall, file_key
from guard.shell.files import any_text, script_text
from guard.shell.marks import is_literal, without_marks

_DECODER = json.JSONDecoder()
_PNPM_PACKAGES = re.compile(r"(?m)^packages:(.*+(?>(?:\n[- \t#].*+|\n$)*))")
_YAML_ITEM = re.compile(r"""(?m)(?:^\s*+-|[\[,])\s*+["']?([^\s"',\]#]++)""")


@dataclass(frozen=True, slots=True)
class Manifest:
    folder: str
    name: str
    scripts: Mapping[str, str]
    workspaces: tuple[str, ...]

    @property
    def path(self) -> str:
        return posixpath.join(self.folder, "package.json")

    def is_changed(self, call: ShellCall, context: Context) -> bool:
        return file_key(call, self.path) in context.files or script_text(call, self.path, context) is not None


def nearest(call: ShellCall, context: Context) -> Manifest | None:
    return next(_upwards(call.cwd, call, context), None) if call.cwd and is_literal(call.cwd) else None


def members(start: Manifest, call: ShellCall, context: Context) -> list[Manifest]:
    """The packages of the workspace that `start` belongs to."""
    for root in _upwards(start.folder, call, context):
        listed = _PNPM_PACKAGES.search(any_text(call, f"{root.folder}/pnpm-workspace.yaml", context) or "")
        globs = [
            glob for glob in (*root.workspaces, *_YAML_ITEM.findall(listed[1] if listed else "")) if glob[:1] != "!"
        ]
        if globs and context.disk:
            folders = dict.fromkeys(folder for glob in globs for folder in context.disk.folders(root.folder, glob))
            return list(filter(None, (_read(without_marks(folder), call, context) for folder in folders)))
    return [start]


def _upwards(folder: str, call: ShellCall, context: Context) -> Iterator[Manifest]:
    while True:
        if manifest := _read(folder, call, context):
            yield manifest
        if folder == (folder := posixpath.dirname(folder)):
            return


def _read(folder: str, call: ShellCall, context: Context) -> Manifest | None:
    """None if there is none, or if it is so broken that no package manager would run it."""
    text = any_text(call, posixpath.join(folder, "package.json"), context)
    fields = _last_object(text) if text else {}
    if not fields:
        return None
    scripts, workspaces = fields.get("scripts"), fields.get("workspaces")
    workspaces = workspaces.get("packages") if isinstance(workspaces, dict) else workspaces
    entries = scripts.items() if isinstance(scripts, dict) else ()
    return Manifest(
        folder,
        str(fields.get("name", "")),
        {name: without_marks(text) for name, text in entries if isinstance(text, str)},
        tuple(map(str, workspaces)) if isinstance(workspaces, list) else (),
    )


def _last_object(text: str) -> dict[str, jsonc.Json]:
    """A file that the text writes twice holds both versions, and Bun allows comments."""
    try:
        with suppress(ValueError):
            while (end := _DECODER.raw_decode(text := text.lstrip())[1]) < len(text.rstrip()):
                text = text[end:]
        value = jsonc.parse(text.encode(errors="replace"), "package.json").value
    except GuardError:
        return {}
    return value if isinstance(value, dict) else {}
