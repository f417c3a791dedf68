"""Undo's side of the daemon: a save before each call that destroys something, and checkpoints in the background."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from guard.daemon.calls import remember
from guard.effects import FileEffect
from guard.engine.judge import shown
from guard.engine.places import Places, Zone
from guard.engine.rules.unsaved import UNSAVED
from guard.model import Decision, GuardError, Match, Verdict
from guard.project.locate import Project
from guard.project.snapshot import Snapshot
from guard.undo import retention
from guard.undo.checkpoints import Checkpoints
from guard.undo.losses import Unsavable, at_stake, losses
from guard.undo.saves import Files, Save
from guard.undo.store import Store

CHECKPOINT_SECONDS = 300
_HEAD_START = 0.1
"""The call that prompts background work is answered before that competes with it."""
_MOST_CALLS = 16


class Keeper:
    def __init__(self, home: Path) -> None:
        self._store = Store(home)
        self._checkpoints = Checkpoints(self._store)
        self._lock = threading.Lock()
        self._saved: OrderedDict[str, Save] = OrderedDict()
        self._conversations: OrderedDict[tuple[str, str], bool] = OrderedDict()
        self._checked: OrderedDict[str, float] = OrderedDict()
        self._waiting: dict[str, Project] = {}
        self._working = False
        self._next_pruning, self._room = 0.0, 0

    def save(
        self, decision: Decision, effects: Sequence[FileEffect], snapshot: Snapshot, call: str, label: Callable[[], str]
    ) -> tuple[Decision, str | None]:
        """Returns the decision, which asks if the copy could not be made, and the save's id.

        `effects` are those of all the call's actions, and `label` says what the call is, without secrets.
        """
        if decision.verdict is Verdict.DENY or not snapshot.policy.undo or not at_stake(effects):
            return decision, None
        match = saved = None
        try:
            files, match = _at_risk(effects, decision, snapshot)
            saved = self._keep(files, snapshot.project, call, label) if files else None
        except (OSError, GuardError) as error:
            cause = str(error.strerror if isinstance(error, OSError) else error)
            phrase = f"destroys files that git cannot restore, and saving a copy failed: {shown(cause)}"
            weighed = (_unsaved(phrase, effect, decision, snapshot) for effect in effects if effect.loses or effect.to)
            match = max(weighed, key=lambda each: (each.verdict, each.would))
        self._wake()
        return replace(decision, matches=(*decision.matches, match)) if match else decision, saved

    def _keep(self, files: Files, project: Project, call: str, label: Callable[[], str]) -> str:
        with self._store.locked():
            items = self._store.take(files)
            # One call may come by two events, or to two registrations of the hook.
            with self._lock:
                if (save := self._saved.get(call)) is None or save.items != items:
                    save = self._store.add(project, "call", label(), items)
                    remember(self._saved, call, save, _MOST_CALLS)
        return save.id

    def checkpoint(self, snapshot: Snapshot, conversation: str, *, starts: bool = False) -> None:
        """Returns at once. A checkpoint follows if the conversation is new, or the last one is five minutes old."""
        root, now = snapshot.project.root, time.monotonic()
        if root and snapshot.policy.undo and not snapshot.problem:
            known = not starts and (root, conversation) in self._conversations
            if not known or now - self._checked.get(root, -CHECKPOINT_SECONDS) >= CHECKPOINT_SECONDS:
                with self._lock:
                    remember(self._conversations, (root, conversation), True)
                    remember(self._checked, root, now)
                    self._waiting[root] = snapshot.project
        self._wake()

    @property
    def _pruning_is_due(self) -> bool:
        return time.monotonic() >= self._next_pruning or self._store.objects.added > self._room

    def _wake(self) -> None:
        if self._working or not (self._waiting or self._pruning_is_due):
            return
        with self._lock, suppress(RuntimeError):  # no thread is to be had now, so the next call tries again
            if not self._working:
                threading.Thread(target=self._work, name="undo", daemon=True).start()
                self._working = True

    def _work(self) -> None:
        """A checkpoint or a pruning that fails stops no call: the next one is tried when it is due."""
        pause = _HEAD_START
        try:
            while self._waiting or self._pruning_is_due:
                time.sleep(pause)
                started = time.thread_time()
                if self._waiting:
                    with self._lock:
                        project = self._waiting.pop(root := next(iter(self._waiting)))
                    with suppress(OSError, GuardError):
                        self._checkpoints.make(project, root)
                if self._pruning_is_due:
                    self._prune()
                # However many conversations start, most of the time is left to their calls.
                pause = max(_HEAD_START, 4 * (time.thread_time() - started))
        finally:
            with self._lock:
                self._working = False

    def _prune(self) -> None:
        self._next_pruning, self._room = time.monotonic() + retention.CHECK_SECONDS + 1, retention.MAX_SIZE
        self._store.objects.added = 0
        with suppress(OSError):
            self._room -= retention.prune(self._store)


def _at_risk(effects: Sequence[FileEffect], decision: Decision, snapshot: Snapshot) -> tuple[Files, Match | None]:
    """What to save, and the match if that is not all. A call that is stopped for it gets no save of a part."""
    project, places = snapshot.project, Places(snapshot.project)

    def is_temp(path: str) -> bool:
        return places.zone(path) is Zone.TEMP

    def too_much(error: Unsavable) -> Match:
        where = shown(places.show(str(error.effect.path)))
        phrase = f"destroys {error} that git cannot restore, such as {where}: too much to keep a copy of"
        return _unsaved(phrase, error.effect, decision, snapshot)

    def passes(effect: FileEffect) -> bool:
        return _unsaved("", effect, decision, snapshot).verdict is Verdict.ALLOW

    try:
        return losses(effects, project, is_temp), None
    except Unsavable as error:
        match = too_much(error)
    try:
        return losses(effects, project, is_temp, passes), match if match.verdict is Verdict.ALLOW else None
    except Unsavable as error:
        return {}, too_much(error)


def _unsaved(phrase: str, effect: FileEffect, decision: Decision, snapshot: Snapshot) -> Match:
    reason = f"this call {phrase}. {UNSAVED.remedy}"
    return snapshot.policy.weigh(UNSAVED.id, UNSAVED.default, reason, effect=effect, door=decision.effects.door)
