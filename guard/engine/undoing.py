"""An agent's `guard undo`: a restore asks and writes the saved paths, and `--diff` reads them."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from guard.engine.access import Target
from guard.engine.judge import Actor, Judge
from guard.engine.places import Zone
from guard.engine.rule import ShellText
from guard.engine.saving import UNSAVED
from guard.model import KIB, GuardError
from guard.programs.access import Access, Op
from guard.programs.calls import ProgramCall
from guard.project.locate import find_project
from guard.shell.command import Command, Word
from guard.undo.objects import open_file
from guard.undo.restore import chosen, differing
from guard.undo.saves import Item
from guard.undo.store import LAST, Store

_REMEDY = "Name the save and why it should come back; `guard undo` lists the saves."
_SNIFFED = 64 * KIB


def judge_undos(text: ShellText, judge: Judge, actor: Callable[[Command], Actor]) -> None:
    """Comes after the text's other commands, whose effects say whether this call makes a save of its own."""
    for command, deeds in text.deeds.items():
        calls = deeds.calls
        is_undo = calls[1:] and calls[1].program.name == "undo" and calls[0].program.name == "guard"
        if is_undo and calls[1].arguments.operands and not command.remote and not calls[1].idle:
            _judge(calls[1], judge, actor(command))


def _judge(call: ProgramCall, judge: Judge, actor: Actor) -> None:
    store = Store(Path(judge.places.home))
    items = _items(call, judge, store)
    if not call.program.readers.match(call.line()):
        judge.add(UNSAVED, actor, "puts saved files in the place of what is there now", remedy=_REMEDY)
        for item in differing(items or ()):
            for target in judge.resolver.targets(Access(Op.LINK, Word(item.path), keeps=True), "/"):
                judge.target(target, actor)
    elif items is None:
        judge.add(UNSAVED, actor, "shows a save that cannot be looked into beforehand", remedy=_REMEDY)
    else:
        for target in (target for item in items if stat.S_ISREG(item.mode) for target in _shown(item, judge, store)):
            judge.target(target, actor)


def _items(call: ProgramCall, judge: Judge, store: Store) -> list[Item] | None:
    """None if the save is not known, or may be the one that is about to be made for this very call."""
    (name, *paths), command = call.arguments.operands, call.command
    is_last = name.text.lower() == LAST
    if not name.known or name.pattern or command.cwd is None or command.or_cwd or "HOME" in command.env:
        return None
    project = find_project(command.cwd, judge.places.home)
    if is_last and any(effect.loses or effect.to for effect in judge.files):
        return None
    try:
        save = store.find(name.text, project)
        texts = [word.text for word in paths] if all(word.known and not word.pattern for word in paths) else []
        return chosen(save, texts, [os.path.realpath(command.cwd), project.root or project.home])
    except (GuardError, OSError, ValueError):
        return None


def _shown(item: Item, judge: Judge, store: Store) -> Iterator[Target]:
    """The file as it is now, and as it was saved, whatever has become of its path."""
    yield from judge.resolver.targets(Access(Op.READ, Word(item.path)), "/")
    try:
        with open_file(store.objects.path(item.content)) as copy:
            content = copy.read(_SNIFFED)
    except OSError:
        return
    yield Target(Op.READ, item.path, judge.places.key(item.path), Zone.UNKNOWN, content=content)
