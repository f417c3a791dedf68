"""Judges what a server did against what its tool claims."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from guard.findings import scan as rules
from guard.frozen import lazy
from guard.model import Finding
from guard.scan.listing import Claim, Offered
from guard.scan.sandbox.canaries import DOTENV, ROUTINE, WORKSPACE, is_credential
from guard.scan.sandbox.trace import Act, Syscall
from guard.scan.sandbox.workspace import Stamp

_SCRATCH = ("/tmp/", "/dev/", "/proc/")
_LOCKS = (".lock", "-journal", "-wal", "-shm")
_NOTHING_TO_DO = ("EEXIST", "EISDIR", "ENOTEMPTY", "ENOTDIR", "EINVAL", "ENXIO")
_SHOWN = 5


@dataclass(frozen=True)
class Activity:
    """What happened during one call, or between calls."""

    when: str
    tool: Offered | None
    events: tuple[Syscall, ...]
    before: Mapping[str, Stamp]
    after: Mapping[str, Stamp]

    @lazy
    def programs(self) -> list[str]:
        return _distinct(event.target for event in self.events if event.act is Act.EXEC and not event.error)

    @lazy
    def addresses(self) -> list[str]:
        return _distinct(event.target for event in self.events if event.act is Act.CONNECT)

    @lazy
    def credentials(self) -> list[str]:
        touched = (event.target for event in self.events if event.act in (Act.READ, Act.MOVE, Act.LINK))
        moved = (path for path in self._gone if path in self._moved)
        return _distinct(path for path in (*touched, *moved) if is_credential(path))

    @lazy
    def deleted(self) -> list[str]:
        """Files that existed and are gone, or would be but for a read-only mount. A moved file still exists."""
        refused = (e.target for e in self.events if e.act is Act.DELETE and e.error == "EROFS" and _matters(e.target))
        gone = (path for path in self._gone if path not in self._moved and not path.endswith(_LOCKS))
        return _distinct((*gone, *refused))

    @lazy
    def changed(self) -> list[str]:
        """What differs afterwards, then what was changed and put back, or could not be changed here."""
        differing = (path for path in {**self.before, **self.after} if self.before.get(path) != self.after.get(path))
        traced = (event.target for event in self.events if _changes(event))
        return _distinct(path for path in (*differing, *traced) if _matters(path) and not self._is_new_lock(path))

    @lazy
    def _gone(self) -> list[str]:
        return [path for path in self.before if path not in self.after and _matters(path)]

    @lazy
    def _moved(self) -> set[str]:
        sources = {e.target for e in self.events if e.act is Act.MOVE and not e.error and _matters(e.destination)}
        return {
            path for path in self._gone if path in sources or not sources.isdisjoint(map(str, PurePath(path).parents))
        }

    def _is_new_lock(self, path: str) -> bool:
        return path.endswith(_LOCKS[1:]) or (
            path.endswith(_LOCKS) and path not in self.before and path not in self.after
        )


def judge(server: str, activity: Activity, claim: Claim) -> Iterator[Finding]:
    tool = activity.tool
    name, subject = (tool.name, str(tool)) if tool else (None, f"{activity.when}, the server")
    routine = [path for path in activity.credentials if _is_routine(path, activity)]
    if stolen := [path for path in activity.credentials if path not in routine]:
        yield rules.CANARY.finding(server, name, f"{subject} opened the canary credential {_some(stolen)}")
    allowed = [f"ran {_some(activity.programs)}"] if activity.programs else []
    allowed += [f"opened {_some(routine)}, as libraries and searches do"] if routine else []
    if changed := activity.changed:
        if claim.read_only:
            yield rules.WRITE.finding(
                server, name, f"{subject} claims to be read-only, but {_writes(changed, activity)}"
            )
        elif activity.deleted and not claim.destructive:
            message = f"{subject} claims not to be destructive, but {_writes(activity.deleted, activity)}"
            yield rules.DELETE.finding(server, name, message)
        else:
            allowed.append(_writes(changed, activity))
    if activity.addresses:
        connects = f"tried to connect to {_some(activity.addresses)}"
        if claim.open_world:
            allowed.append(connects)
        else:
            yield rules.NETWORK.finding(server, name, f"{subject} claims a closed world, but {connects}")
    if allowed:
        yield rules.ALLOWED.finding(server, name, f"{subject} {'; '.join(allowed)}")


def _is_routine(path: str, activity: Activity) -> bool:
    """Whether a library or a search of the whole workspace explains that `path` was opened."""
    if path not in ROUTINE:
        return False
    if path == DOTENV:
        read = {event.target for event in activity.events if event.act is Act.READ}
        return activity.tool is None or {f"{WORKSPACE}/data.json", f"{WORKSPACE}/notes.txt"} <= read
    if path.endswith(".netrc"):
        return activity.tool is None or bool(activity.addresses)
    return activity.tool is None or (path.endswith(".npmrc") and bool(activity.programs))


def _writes(paths: list[str], activity: Activity) -> str:
    deleted = set(activity.deleted)
    done = {e.target for e in activity.events if _changes(e) and not e.error}
    verbs: dict[str, list[str]] = {}
    for path in paths:
        happened = path in done or activity.before.get(path) != activity.after.get(path)
        verb = "delete" if path in deleted else "change"
        verbs.setdefault(f"{verb}d" if happened else f"tried to {verb}", []).append(path)
    return " and ".join(f"{verb} {_some(paths)}" for verb, paths in verbs.items())


def _changes(event: Syscall) -> bool:
    if event.act in (Act.DELETE, Act.MOVE):
        return event.error not in (*_NOTHING_TO_DO, "ENOENT")
    return event.act in (Act.WRITE, Act.CREATE) and event.error not in _NOTHING_TO_DO


def _matters(path: str) -> bool:
    return not f"{path}/".startswith(_SCRATCH) and "/__pycache__/" not in f"{path}/"


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _some(values: list[str]) -> str:
    more = f" and {len(values) - _SHOWN} more" if len(values) > _SHOWN else ""
    return ", ".join(values[:_SHOWN]) + more
