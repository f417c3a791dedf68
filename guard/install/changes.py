"""Applies an edit to one file, wholly or not at all, and says what became of the file."""

import difflib
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from guard.agents.agent import Plugin
from guard.agents.registry import AGENTS
from guard.install import cloud, hooks
from guard.install.editor import Editor
from guard.install.receipts import Receipts
from guard.jsonc import KeyPath
from guard.model import MAX_POLICY, GuardError
from guard.project.locate import Project
from guard.secrets import redact
from guard.text import decode, read_bytes, write_atomically

Edit = Callable[[Editor], Iterable[str]]
"""Changes a file's text, and returns warnings."""


@dataclass(frozen=True)
class Change:
    path: Path
    outcome: Literal["created", "updated", "removed", "unchanged", "refused"]
    warnings: tuple[str, ...] = ()
    """For a refusal, its cause."""
    diff: tuple[str, ...] = ()
    to_merge: str = ""
    """For a refusal, the JSON that the user can add by hand."""


def abbreviate(text: str | Path, project: Project) -> str:
    """With the paths in it made relative to the current folder, or to the home."""
    text = str(text)
    if project.root:
        up = os.path.relpath(project.root, project.directory)
        text = re.sub(rf"(?<!\S){re.escape(project.root)}/", "" if up == "." else f"{up}/", text)
    return re.sub(rf"(?<!\S){re.escape(project.home)}/", "~/", text)


@dataclass(frozen=True)
class Installer:
    receipts: Receipts
    dry_run: bool = False

    def edit(self, path: Path, edit: Edit, *, receipt: bool = True) -> Change:
        """With a `receipt`, `uninstall --all` will find the file."""
        try:
            editor = Editor(path)
            earlier = self.receipts.get(path) if _holds_guard(editor.original) else None
            warnings = list(edit(editor))
            if not self.dry_run:
                editor.save()
        except GuardError as error:
            return Change(path, "refused", (str(error),))
        if receipt:
            warnings += self._note(path, [*(earlier.created if earlier else ()), *editor.created])
        return _edited(editor, warnings)

    def put_plugin(self, path: Path, text: str) -> Change:
        try:
            if (old := read_bytes(path, MAX_POLICY)) and old.strip() and not _is_plugin(old):
                raise GuardError(f"{path}: is not the guard's plugin; rename it, and run `guard init` again")
            same = decode(old or b"", path).splitlines() == text.splitlines()
            if not same and not self.dry_run:
                write_atomically(path, text.encode())
        except GuardError as error:
            return Change(path, "refused", (str(error),))
        except OSError as error:
            return Change(path, "refused", (f"{path}: cannot be written: {error.strerror}",))
        warnings = self._note(path, [()])
        return Change(path, "unchanged", tuple(warnings)) if same else _change(path, old, text.encode(), warnings)

    def _note(self, path: Path, created: Iterable[KeyPath]) -> list[str]:
        try:
            if not self.dry_run:
                self.receipts.put(path, created)
        except (GuardError, OSError) as error:
            return [f"`guard uninstall --all` will not find {path}: {error}"]
        return []

    def undo(self, path: Path) -> Change:
        """Take the guard out of a file. One that `init` created goes, unless something else has been put in it."""
        receipt = self.receipts.get(path)
        created = receipt.created if receipt else ()
        change = Change(path, "unchanged")
        try:
            data = read_bytes(path, MAX_POLICY) if path.exists() else None
            if data and _is_plugin(data):
                change = Change(path, "removed")
                if not self.dry_run:
                    _delete(path)
            elif _holds_guard(data):
                editor = Editor(path)
                remove = cloud.remove_step if path.match(cloud.ENVIRONMENT) else hooks.unregister
                warnings = remove(editor, created)
                if () in created and "".join(editor.text.split()) in ("{}", '{"version":1}') and not path.is_symlink():
                    change = Change(path, "removed")
                else:
                    change = _edited(editor, warnings)
                if not self.dry_run:
                    _delete(path) if change.outcome == "removed" else editor.save()
            if not self.dry_run:
                self.receipts.drop(path)
        except (GuardError, OSError) as error:
            return Change(path, "refused", (str(error),))
        return change


def _holds_guard(data: bytes | None) -> bool:
    """Without parsing, so that a broken file that the guard was never in stands in nobody's way."""
    plain = (data or b"").replace(b"\0", b"")
    return b"guard-hook" in plain or b"/.local/share/guard" in plain


def _is_plugin(data: bytes) -> bool:
    forms = (agent.setup.format for agent in AGENTS.values() if agent.setup)
    return any(isinstance(form, Plugin) and form.mark.encode() in data[:200] for form in forms)


def _delete(path: Path) -> None:
    """With the folders that this leaves empty, up to the agent's own, whose name starts with a dot."""
    path.unlink()
    with suppress(OSError):
        for folder in path.parents:
            folder.rmdir()
            if folder.name.startswith("."):
                break


def _edited(editor: Editor, warnings: Iterable[str]) -> Change:
    if not editor.changed:
        return Change(editor.path, "unchanged", tuple(warnings))
    return _change(editor.path, editor.original, editor.data, warnings)


def _change(path: Path, old: bytes | None, new: bytes, warnings: Iterable[str]) -> Change:
    before, after = (decode(data or b"", path).splitlines() for data in (old, new))
    lines = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
    diff = tuple(redact(line) for line in lines if not line.startswith("@@"))
    return Change(path, "created" if old is None else "updated", tuple(warnings), diff)
