"""What undo has to save for a call, and `fs.unsaved` where that cannot be done."""

from collections.abc import Sequence
from dataclasses import replace

from guard.effects import FileEffect
from guard.engine.judge import shown
from guard.engine.places import Places, Zone
from guard.engine.remedies import lifting
from guard.engine.rules import RULES
from guard.model import Decision, GuardError, Match, RuleId, Verdict
from guard.project.snapshot import Snapshot
from guard.undo.losses import Unsavable, losses
from guard.undo.saves import Statuses

UNSAVED = RULES[RuleId.FS_UNSAVED]


def foresee(decision: Decision, snapshot: Snapshot) -> Decision:
    """The decision as the daemon would give it, without saving anything."""
    if is_saved_for(decision, decision.effects.files, snapshot):
        saving = Saving(decision, decision.effects.files, snapshot)
        try:
            saving.files()
        except (OSError, GuardError) as error:
            saving.failed(error)
        return saving.decision
    return decision


def is_saved_for(decision: Decision, effects: Sequence[FileEffect], snapshot: Snapshot) -> bool:
    destroys = any(effect.loses or effect.to for effect in effects)
    return destroys and snapshot.policy.undo and decision.verdict is not Verdict.DENY


class Saving:
    """`decision` gains a match for what cannot be saved."""

    def __init__(self, decision: Decision, effects: Sequence[FileEffect], snapshot: Snapshot) -> None:
        self.decision, self._effects, self._policy = decision, effects, snapshot.policy
        self._places = Places(snapshot.project)

    def files(self) -> Statuses:
        """A call that is stopped for destroying too much gets no save of a part."""
        project = self._places.project
        try:
            return losses(self._effects, project, self._is_temp)
        except Unsavable as error:
            match = self._too_much(error)
        files: Statuses = {}
        if match.verdict is Verdict.ALLOW or UNSAVED.id in self._policy.excepted:
            try:
                files = losses(self._effects, project, self._is_temp, self._passes)
            except Unsavable as error:
                match = self._too_much(error)
            else:
                if match.verdict is not Verdict.ALLOW:
                    return files  # it fits without the files that the policy lets go
        self._add(match)
        return files

    def failed(self, error: OSError | GuardError) -> None:
        cause = shown(str(error.strerror if isinstance(error, OSError) else error))
        phrase = f"destroys files that git cannot restore, and saving a copy failed: {cause}"
        matches = (self._weigh(phrase, effect) for effect in self._effects if effect.loses or effect.to)
        self._add(max(matches, key=lambda match: match.strictness))

    def _add(self, match: Match) -> None:
        self.decision = replace(self.decision, matches=(*self.decision.matches, match))

    def _is_temp(self, path: str) -> bool:
        return self._places.zone(path) is Zone.TEMP

    def _passes(self, effect: FileEffect) -> bool:
        return self._weigh("", effect).verdict is Verdict.ALLOW

    def _too_much(self, error: Unsavable) -> Match:
        where = shown(self._places.show(str(error.effect.path)))
        phrase = f"destroys {error} that git cannot restore ({where}), which is too much to keep a copy of"
        return self._weigh(phrase, error.effect)

    def _weigh(self, phrase: str, effect: FileEffect) -> Match:
        door, reason = self.decision.effects.door, f"this call {phrase}. {UNSAVED.remedy}"
        change = lifting(UNSAVED.id, effect, door, self._places) if phrase else ""
        return self._policy.weigh(UNSAVED.id, UNSAVED.default, reason, change, effect=effect, door=door)
