"""Deleting the project, its history, or what lies outside it."""

import os

from guard.effects import Extent
from guard.engine.access import Target
from guard.engine.places import Places, Zone, is_disposable, temp_folder
from guard.programs.access import Op
from guard.project.locate import within

_HISTORY = frozenset({"", "/objects", "/objects/pack", "/refs", "/refs/heads", "/logs", "/modules", "/head"})
_OUTSIDE = "which is outside the project"


def _depth(key: str) -> int:
    return key.rstrip("/").count("/")


def _history(target: Target, tree: str) -> str | None:
    inside = target.path[len(tree) :].lower()
    if not within(inside, "/.git") or target.extent is Extent.PART or inside.endswith(".lock"):
        return None
    below = inside.removeprefix("/.git")
    is_object = below.startswith("/objects/") and target.op is not Op.MOVE and "/tmp_" not in below
    return "the repository's history" if below in _HISTORY or is_object else None


def _whole(target: Target, places: Places) -> str | None:
    """What is lost if the target is the project or the home, or holds one of them."""
    if target.extent is Extent.PART:
        return None
    if target.path in places.trees:
        return "the whole project" if target.path == places.project.root else "a whole work tree of the project"
    if target.path == places.home:
        return "the home folder"
    if within(places.home, target.path):
        return "which holds the home folder"
    return "which holds a work tree of the project" if any(within(t, target.path) for t in places.trees) else None


def _lost(target: Target, places: Places) -> str | None:
    if target.zone is Zone.REMOTE:
        vital = target.key.startswith(("/", "~")) and _depth(target.key.removesuffix("/*")) == 0
        return "on another host" if vital and target.extent in (Extent.TREE, Extent.CONTENTS) else None
    if target.real or not target.certain:
        return None
    if (tree := places.tree_of(target.path)) and (history := _history(target, tree)):
        return history
    if target.extent is Extent.ONE:
        return None
    if whole := _whole(target, places):
        return whole
    if target.zone is Zone.TEMP:
        return (
            "the temp folder itself"
            if target.extent is Extent.TREE and temp_folder(target.path) == target.path
            else None
        )
    if target.zone is Zone.PROJECT or _only_asks(target, places):
        return None
    if target.op is Op.MOVE:
        # Nothing is lost in a move, so only the folders that everything else expects to find are refused.
        top = _depth(target.key) <= 1 + (target.zone is Zone.SYSTEM) and target.extent is Extent.TREE
        return _OUTSIDE if top and _is_folder(target) else None
    return _OUTSIDE


def _only_asks(target: Target, places: Places) -> bool:
    """With no project, any folder in the home may be the one that the agent works in."""
    return target.zone is Zone.HOME and places.project.root is None


def _is_folder(target: Target) -> bool:
    """A path that is not there is taken for what its name suggests."""
    if os.path.lexists(target.path):
        return os.path.isdir(target.path) and not os.path.islink(target.path)
    return "." not in target.name and not target.wild


def _is_agents_note(key: str) -> bool:
    names = key.split("/")
    return within(key, "~/.claude/plans") or (key.startswith("~/.claude/projects/") and names[4:5] == ["memory"])


def destroys(target: Target, places: Places) -> str | None:
    return None if _is_agents_note(_place(target)) else _lost(target, places)


def _place(target: Target) -> str:
    """The key of what is deleted, which for part of a folder lies below the folder."""
    return f"{target.key}/*" if target.extent in (Extent.PART, Extent.CONTENTS) else target.key


def outside(target: Target, places: Places) -> str | None:
    if target.real or _is_agents_note(_place(target)) or _lost(target, places):
        return None
    if target.zone is Zone.REMOTE:
        return "on another host" if target.extent is not Extent.ONE and _matters_remotely(target) else None
    if target.zone not in (Zone.HOME, Zone.SYSTEM):
        return None
    if target.op is Op.MOVE and (not _is_folder(target) or (target.keeps and target.zone is Zone.HOME)):
        return None  # a folder comes back from the trash, too
    if target.op is Op.ERASE and target.key.startswith("/dev/"):
        return None
    return _OUTSIDE if places.project.root else "and no project says which files are the agent's"


def _matters_remotely(target: Target) -> bool:
    """Nothing is known of the other host, so only temp folders, caches and relative paths are taken to be scratch."""
    if target.op is Op.MOVE or temp_folder(target.path) or is_disposable(target.key):
        return False
    everything = target.extent is not Extent.PART and target.key in (".", "..", "*")
    return everything or target.key.startswith(("/", "~", "$"))
