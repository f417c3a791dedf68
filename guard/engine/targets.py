"""From a word to the paths that it stands for: through the directory, unknown parts, globs, searches and symlinks."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from glob import escape
from posixpath import basename, dirname, normpath

from guard.effects import Extent, Unknown
from guard.engine.access import Target
from guard.engine.contents import Contents
from guard.engine.disk import DiskView, is_folder, is_glob, join
from guard.engine.places import TEMP_FOLDERS, Places, Zone, in_trash
from guard.frozen import lazy
from guard.policy.layers import Policy
from guard.programs.access import CHANGING, EXPOSING, Access, Op
from guard.project.locate import within
from guard.shell.command import Found, Word

_PATH_COST = 15

# These name the caller's own streams; resolved here, they would lead to the daemon's.
_STREAMS = frozenset({"", "-", "/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"})
_OWN_FOLDER = "/proc/self/cwd"
_ON_THE_LINK = frozenset({Op.DELETE, Op.MOVE, Op.LINK, Op.MKDIR})


class Resolver:
    """Finds all the targets of one call, or raises `TooMuch`. `denied` says whether the call is denied already."""

    def __init__(self, places: Places, policy: Policy, denied: Callable[[], bool] = bool) -> None:
        self._places, self._policy = places, policy
        self._disk = DiskView(*places.trees, places.home)
        self._spend = self._disk.budget.spend
        self._contents = Contents(places, policy, self._disk.budget, denied)
        self.listed = self._contents.listed
        """The ops that the policy has `files` entries for."""

    @lazy
    def _linked_policies(self) -> dict[str, str]:
        """The policy files that are reached through a symlink, by where they really are."""
        paths = (layer.path for layer in self._policy.layers)
        return {real: path for path in paths if (real := self._disk.resolve(path)) != path}

    def targets(self, access: Access, cwd: str | None, *, remote: bool = False) -> Iterator[Target]:
        targets = self._targets(access, cwd, remote)
        for target in self._moved(targets, access.to, cwd) if access.to and not remote else targets:
            target.keeps |= access.keeps
            yield target

    def _moved(self, targets: Iterator[Target], to: Word, cwd: str | None) -> Iterator[Target]:
        """`targets`, each with the path that the move gives it."""
        if not to.known or to.pattern or (cwd is None and not to.text.startswith("/")):
            yield from (replace(target, to=Unknown(to.text)) for target in targets)
            return
        place = self._disk.resolve(_absolute(to.text, cwd or "/"))
        into, trashed = to.text.endswith("/") or os.path.isdir(place), in_trash(self._places.key(place))
        source = arrival = ""
        for target in targets:
            if not source or not within(target.path, source):
                named = into and target.extent not in (Extent.CONTENTS, Extent.PART)
                source, arrival = target.path, join(place, basename(target.path)) if named else place
            target.to, target.keeps = arrival + target.path[len(source) :], trashed
            yield target

    def _targets(self, access: Access, cwd: str | None, remote: bool) -> Iterator[Target]:
        word = access.word
        self._spend(len(word.text) // 8 + len(cwd or "") // 8)
        if word.text in _STREAMS or word.text.startswith(("/dev/fd/", "/proc/self/fd/")):
            return
        extent = _extent(access)
        if remote or access.remote:
            yield from self._unplaced(access, extent, Zone.REMOTE, cwd if remote else None)
        elif word.unknown_from == 0 or (cwd is None and not word.text.startswith("/")):
            yield from self._unplaced(access, extent, Zone.UNKNOWN, None)
        elif word.unknown_from is not None:
            yield self._partly_known(access.op, word, cwd or "/", extent)
        elif cwd and is_glob(cwd) and not word.text.startswith("/") and not os.path.isdir(cwd):
            # After `cd packages/*`, the directory itself is a pattern.
            spelt = replace(word, text=f"{cwd}/{word.text}", pattern=f"{cwd}/{word.pattern or escape(word.text)}")
            yield from self._glob(replace(access, word=spelt), "/", extent)
        elif word.pattern:
            yield from self._glob(access, cwd or "/", extent)
        elif access.origin:
            yield from self._arrivals(access, access.origin, cwd)
        else:
            yield from self._at(access.op, _absolute(word.text, cwd or "/"), extent, word.found)

    def _target(self, op: Op, path: str, extent: Extent = Extent.ONE, *, wild: bool = False) -> Target:
        self._spend(_PATH_COST + len(path) // 32)
        return Target(op, path, self._places.key(path), self._places.zone(path), extent, wild=wild)

    def _unplaced(self, access: Access, extent: Extent, zone: Zone, cwd: str | None) -> Iterator[Target]:
        """A path that is not on this disk, or not known to be, can only be judged by its names."""
        word = access.word
        path = normpath(word.text if cwd is None or word.text.startswith(("~", "$")) else _absolute(word.text, cwd))
        names = [*word.found.names] if word.found else [basename(access.origin.text)] if access.origin else []
        for each in path, *(join(path, name) for name in names):
            self._spend(_PATH_COST + len(each) // 8)
            wild = is_glob(basename(each))
            yield Target(access.op, each, self._places.key(each), zone, extent, certain=False, wild=wild, start="")

    def _partly_known(self, op: Op, word: Word, cwd: str, extent: Extent) -> Target:
        """`build/$X` lies in `build`, but `./$X` may be anything."""
        known, rest = word.text[: word.unknown_from], word.text[word.unknown_from :]
        folder, slash, stem = known.rpartition("/")
        start = join(self._disk.resolve(_absolute(folder + slash, cwd)), stem)
        places = self._places
        roots = (places.home, *TEMP_FOLDERS, *places.trees, *self._contents.landmarks(start))
        target = self._target(op, start + rest, extent)
        target.certain = "/.." not in rest and not any(f"{root}/".startswith(start) for root in roots)
        target.start = "" if "/.." in rest else re.split(r"[*?[]", start)[0] if word.pattern else start
        return target

    def _glob(self, access: Access, cwd: str, extent: Extent) -> Iterator[Target]:
        op, word = access.op, access.word
        written = _absolute(word.text, cwd)
        pattern = _absolute(word.pattern or "", escape(cwd))
        whole = op is Op.SEARCH or extent in (Extent.TREE, Extent.CONTENTS)
        if whole and (folder := _emptied(written)):
            # `grep x *` and `cp -r * x` are judged as the folder itself would be.
            if op in EXPOSING:
                yield from self._at(op, folder, Extent.CONTENTS)
                for path in self._disk.glob(pattern) if op is Op.SEARCH and op in self.listed else ():
                    if self._contents.is_listed(op, path, is_dir=False):
                        yield from self._at(op, path, Extent.ONE)
                return
            # What is lost is told by the matches, which leave out dot files.
            yield replace(self._target(op, self._disk.resolve(folder), Extent.CONTENTS), keeps=op is not Op.MOVE)
        if not (matches := self._disk.glob(pattern)):
            yield self._target(op, self._disk.resolve(written, follow=False), extent, wild=True)
        for path in matches:
            if access.origin:
                yield from self._arrivals(replace(access, word=Word(path)), access.origin, cwd)
            else:
                yield from self._at(op, path, extent, word.found)

    def _arrivals(self, access: Access, origin: Word, cwd: str | None) -> Iterator[Target]:
        """Where a copy, a move or a link puts `origin`, and the protected files that come along inside it."""
        place = _absolute(access.word.text, cwd or "/")
        into = access.into and (place.endswith("/") or os.path.isdir(place))
        source = _absolute(origin.text, cwd or "/")
        sources = self._disk.glob(_absolute(origin.pattern, cwd or "/")) if origin.pattern else None
        if origin.found and into:
            sources = [join(source, name) for name in origin.found.names or ("*",)]
        for each in sources or [source]:
            name = basename(each.rstrip("/"))
            arrival = f"{place}/{name}" if into else place
            # A symlink's destination is relative to the link.
            brought = _absolute(origin.text, dirname(arrival)) if access.symbolic and not sources else each
            brings = access.recursive and origin.known and not origin.found and os.path.isdir(brought)
            folder = self._disk.resolve(brought) if brings else None
            for target in self._at(access.op, arrival, Extent.ONE):
                target.origin = None if access.symbolic else folder
                if into and origin.found and is_glob(name):
                    target.start, target.extent = join(dirname(target.path), ""), Extent.TREE
                elif into and not origin.known and "/" not in origin.text[origin.unknown_from :]:
                    target.start = join(dirname(target.path), "")
                elif not (folder or access.symbolic) and is_folder(target.path):
                    # What a folder on another host, or one that is yet to be made, brings cannot be seen.
                    target.start, target.extent = join(target.path, ""), Extent.TREE
                yield target
            real = self._disk.resolve(arrival, follow=not access.symbolic)
            if access.symbolic and origin.known:
                self._disk.expect_link(real, origin.text)
            for path in self._contents.arriving(access.op, folder, real) if folder else ():
                yield replace(self._target(access.op, path), keeps=True)

    def _at(self, op: Op, written: str, extent: Extent, found: Found | None = None) -> Iterator[Target]:
        """One path as it resolves and as it is written, and what the access reaches below it."""
        real = self._disk.resolve(written, follow=op not in _ON_THE_LINK)
        single = extent is Extent.ONE or _is_single(real)
        if op is Op.DELETE and extent is Extent.TREE and single:
            extent = Extent.ONE
        names = found.names if found else ()
        target = self._target(op, real, extent)
        if extent is Extent.PART:
            target.names, target.keeps = names, op is not Op.MOVE and found is not None and found.hollow
        if not (names and op in EXPOSING):
            yield target
        linked = self._linked_policies.get(real) if op in CHANGING else None
        alias = linked or (real if real == written else "/" + normpath(written).lstrip("/"))
        if alias != real:
            yield replace(self._target(op, alias, extent), real=real, names=target.names)
        for name in names:
            sought = self._target(op, join(real, name), Extent.TREE, wild=is_glob(name))
            yield replace(sought, sought=True, keeps=target.keeps)
        if not single and op is not Op.MODE and op is not Op.SEARCH:
            yield from (self._target(op, path) for path in self._contents.below(target))


def _extent(access: Access) -> Extent:
    if found := access.word.found:
        narrowed = found.filtered and not any(_matches_all(name) for name in found.names)
        return Extent.PART if narrowed else Extent.CONTENTS
    return Extent.TREE if access.recursive and not access.origin else Extent.ONE


def _absolute(path: str, cwd: str) -> str:
    if path[1:3] in (":/", ":\\") and path[0].isalpha():  # a Windows drive, where WSL mounts it
        return f"/mnt/{path[0].lower()}" + path[2:].replace("\\", "/")
    if path.startswith(_OWN_FOLDER):
        return cwd + path[len(_OWN_FOLDER) :]
    return path if path.startswith("/") else join(cwd, path)


def _matches_all(pattern: str) -> bool:
    return "*" in pattern and not pattern.replace("?", "", 1).strip("*")


def _emptied(pattern: str) -> str | None:
    """The folder that `folder/*` or `folder/**/*` leaves empty."""
    names = pattern.rstrip("/").split("/")
    count = len(names)
    while _matches_all(names[-1]):
        names.pop()
    return "/".join(names) + "/" if len(names) < count and not any(map(is_glob, names[-1:])) else None


def _is_single(path: str) -> bool:
    return os.path.islink(path) or os.path.isfile(path)
