"""Adds single settings to an agent's files, and takes them back. A value that is there already is never changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from guard.agents.agent import Setting
from guard.install.editor import Addition, Editor
from guard.jsonc import Json, strings, value_at
from guard.model import GuardError

BEGIN, END = "# Added by `guard init`, and removed by `guard uninstall`", "# End of the guard's lines"
_BLOCK = re.compile(rf"^{re.escape(BEGIN)}\r?\n(.*?)^{re.escape(END)}(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)


def is_json(path: Path) -> bool:
    """Any other file is TOML or a list of patterns, in which comments mark the guard's lines."""
    return path.suffix == ".json"


def has(top: Json, path: Sequence[str], value: str | bool) -> bool:
    found = value_at(top, *path)
    return value in strings(found) if isinstance(value, str) else found is value


def add(editor: Editor, settings: Iterable[Setting]) -> Iterator[str]:
    """Yields a warning for each switch that the file sets the other way."""
    top = editor.get()
    missing = {(each.path, each.value): each for each in settings if not has(top, each.path, each.value)}
    for path, values in _by_path(missing).items():
        for depth in range(1, len(path)):
            editor.ensure(path[:depth], {})
        if texts := [value for value in values if isinstance(value, str)]:
            editor.ensure(path, [])
            editor.extend(path, texts)
        elif editor.get(path) is None:
            editor.set(path, values[0])
        else:
            yield f"{editor.path}: {missing[path, values[0]].lack}. That stays as it is."
            continue
        editor.added += [(path, value) for value in values]


def take_back(editor: Editor, added: Iterable[Addition]) -> None:
    for path, values in _by_path(added).items():
        if isinstance(found := editor.get(path), list):
            editor.discard(path, {found.index(value) for value in values if value in found})
        elif found is values[0]:
            editor.remove(path)


def _by_path(additions: Iterable[Addition]) -> dict[tuple[str, ...], list[bool | str]]:
    grouped: dict[tuple[str, ...], list[bool | str]] = {}
    for path, value in additions:
        grouped.setdefault(path, []).append(value)
    return grouped


def lacking(path: Path, text: str, settings: Iterable[Setting]) -> list[Setting]:
    """Those that a file of lines does not have."""
    if path.suffix == ".toml":
        top = _toml(path, text)
        return [each for each in settings if not has(top, each.path, each.value)]
    lines = set(text.splitlines())
    return [each for each in settings if each.value not in lines]


def with_lines(path: Path, text: str, settings: Sequence[Setting]) -> str:
    missing, newline = lacking(path, text, settings), "\r\n" if "\r\n" in text else "\n"
    ended = text + newline if text and not text.endswith("\n") else text
    if path.suffix == ".toml":
        for setting in missing:
            text = ended = _with_switch(path, ended, setting, newline)
        return text
    lines = "".join(f"{each.value}{newline}" for each in missing)
    if block := _BLOCK.search(text):
        return text[: block.end(1)] + lines + text[block.end(1) :]
    return f"{ended}{BEGIN}{newline}{lines}{END}{newline}"


def without_lines(text: str) -> str:
    """A table's header goes too, if nothing else is below it."""
    for block in reversed(list(_BLOCK.finditer(text))):
        before, after = text[: block.start()], text[block.end() :]
        text = before + after if after or "=" not in block[1] else re.sub(r"(?m)^\[\w+\]\r?\n\Z", "", before)
    return text


def _with_switch(path: Path, text: str, setting: Setting, newline: str) -> str:
    table, key = setting.path
    line = f"{key} = {str(setting.value).lower()}"
    header = re.search(rf"(?m)^[ \t]*\[[ \t]*{table}[ \t]*\].*\n", text)
    head, tail = (text[: header.end()], text[header.end() :]) if header else (f"{text}[{table}]{newline}", "")
    text = head + newline.join([BEGIN, line, END, tail])
    try:
        if has(_toml(path, text), setting.path, setting.value):
            return text
    except GuardError:  # the key is set the other way, or the table is written inline
        pass
    raise GuardError(f"{path}: {setting.lack}. Set `{line}` in its [{table}] yourself.")


def _toml(path: Path, text: str) -> Json:
    import tomli

    try:
        return tomli.loads(text.lstrip("\ufeff"))
    except tomli.TOMLDecodeError as error:
        raise GuardError(f"{path}:{error.lineno}: is not TOML: {error.msg}") from None
