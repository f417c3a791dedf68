"""Undo's side of the daemon: a save before each call that destroys something, and checkpoints in the background."""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from guard.daemon.calls import remember
from guard.effects import FileEffect
from guard.engine.saving import Saving, is_saved_for
from guard.model import Decision, GuardError
from guard.project.locate import Project
from guard.project.snapshot import Snapshot
from guard.undo import retention
from guard.undo.checkpoints import Checkpoints
from guard.undo.saves import Save, Statuses
from guard.undo.store import Store

CHECKPOINT_SECONDS = 300
_HEAD_START = 0.1
"""The call that prompts background work is answered before that competes with it."""
_MAX_CALLS = 16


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
        self, decision: Decision, effects: Sequence[FileEffect], snapshot: Snapshot, call: str, label: str
    ) -> tuple[Decision, str | None]:
        """Returns the decision, which asks if the copy could not be made, and the save's id.

        `effects` are those of all the call's actions, and `label` says what the call is, without secrets.
        """
        if not is_saved_for(decision, effects, snapshot):
            return decision, None
        saving, saved = Saving(decision, effects, snapshot), None
        try:
            if files := saving.files():
                saved = self._keep(files, snapshot.project, call, label)
        except (OSError, GuardError) as error:
            saving.failed(error)
            self._next_pruning = 0  # the copies made so far may fill the disk
        self._wake()
        return saving.decision, saved

    def _keep(self, files: Statuses, project: Project, call: str, label: str) -> str:
        with self._store.locked():
            items = self._store.take(files)
            # One call may come by two events, or to two registrations of the hook.
            with self._lock:
                if (save := self._saved.get(call)) is None or save.items != items:
                    save = self._store.add(project, "call", label, items)
                    remember(self._saved, call, save, _MAX_CALLS)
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
                    try:
                        self._checkpoints.make(project, root)
                    except (OSError, GuardError):
                        self._next_pruning = 0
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
