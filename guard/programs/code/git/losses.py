"""What a git command would destroy in a repository as it is now."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from guard.programs.calls import ProgramCall
from guard.programs.code.git import discard
from guard.programs.code.git.checkout import overwrites_paths
from guard.programs.code.git.circumstances import RESET_BRANCH, Earlier
from guard.repository import Repository, find_repository, work
from guard.repository.files import content
from guard.repository.repository import BRANCHES
from guard.shell.command import Word

_CLEAN_FLAGS = {"-d": "-d", "-x": "-x", "-X": "-X", "-f": "-f", "--force": "-f"}
_NEW_BRANCH = ("-b", "-c", "--create", "--orphan")
SEQUENCES = ("merge", "rebase", "cherry-pick", "revert", "am")
"""The subcommands that may stop at a conflict."""


@dataclass(slots=True)
class Loss:
    """Paths are absolute."""

    changed: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    """Files and folders, ignored ones included."""
    commits: int = 0
    stashes: int = 0
    certain: bool = True
    """False if more may be lost."""
    rests_on: Sequence[str] = ()
    """The files and folders whose change would change this."""

    def __bool__(self) -> bool:
        return bool(self.changed or self.untracked or self.commits or self.stashes)


@dataclass(frozen=True, slots=True)
class Scene:
    call: ProgramCall
    repository: Repository
    folder: str
    earlier: Earlier

    def paths(self, names: Sequence[str]) -> list[str]:
        return [f"{self.repository.root}/{name}" for name in dict.fromkeys(names)]

    def commit(self, word: Word | None) -> str | None:
        text = "HEAD" if word is None else "@{-1}" if word.text == "-" else word.text
        return self.repository.commit(text) if word is None or (word.known and not word.pattern) else None

    def stranded(self, tips: Sequence[str], gone: Sequence[str], kept: Sequence[str] = ()) -> int:
        gone = [*self.earlier.gone, *gone]
        made = (commit for ref, commit in self.earlier.made.items() if not any(fnmatchcase(ref, each) for each in gone))
        return work.stranded(self.repository, tips, gone, [*kept, *made])


def _pathspecs(words: Sequence[Word]) -> list[str] | None:
    """None if they cannot be known. A shell's glob also names what is in the folders that it matches."""
    if not all(word.known and not word.found for word in words):
        return None
    return [text for word in words for text in (word.text, f"{word.text.rstrip('/')}/*")[: 2 if word.pattern else 1]]


def _may_be_fetched(revision: str, repository: Repository) -> bool:
    return any(sign in revision for sign in ("/", "@", "FETCH_HEAD", *repository.remotes))


def _overwrites(scene: Scene, source: str | None, words: Sequence[Word], *, index: bool) -> Loss:
    """Files are taken from the commit `source`, or from the index. With `index`, that is overwritten as well."""
    repository, folder, earlier = scene.repository, scene.folder, scene.earlier
    given = _pathspecs(words)
    names = work.tracked(repository, folder, given or ())
    arriving = work.arriving(repository, folder, source, given or ()) if source else []
    # To name a missing file is to ask for it back.
    wanted = {os.path.normpath(os.path.join(folder, text)) for text in given or ()}
    changed = scene.paths(list(work.changed(repository, names)))
    changed = [path for path in changed if path not in wanted or os.path.lexists(path)]
    if index:
        changed += scene.paths(sorted({*names, *arriving}.intersection(repository.staged())))
    untracked = list(work.in_the_way(repository, arriving))
    others = []
    fetched = earlier.fetched and source and any(_may_be_fetched(word.text, repository) for word in scene.call.args)
    if earlier.staged or fetched:  # which files it would take cannot be seen yet
        listed = ("ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--", *(given or [":/"]))
        others = repository.names(*listed, folder=folder)
    recurses = scene.call.arguments.has("--recurse-submodules") or repository.is_on("submodule.recurse")
    unlisted = scene.call.arguments.has("--pathspec-from-file") or (fetched and others)
    certain = given is not None and bool(names or arriving or not given) and not (unlisted or earlier.switched)
    return Loss(
        list(dict.fromkeys(changed)),
        scene.paths([*untracked, *others]),
        certain=certain and not (recurses and os.path.exists(f"{repository.root}/.gitmodules")),
        rests_on=scene.paths([*names, *arriving]) if given else [repository.root],
    )


def _leaves(scene: Scene, target: str | None, moved: str | None) -> Loss:
    """The work tree is set to the commit `target`, and so is the branch `moved`."""
    repository = scene.repository
    loss = _overwrites(scene, target, (), index=True)
    loss.certain &= target is not None
    gone = [BRANCHES + moved] if moved else []
    tips = list(filter(None, [*map(repository.ref, gone), None if repository.branch else repository.head]))
    if target and tips:
        loss.commits = scene.stranded(tips, gone, [target])
    if target != repository.head:
        scene.earlier.gone += gone
        scene.earlier.switched = True
    return loss


def takes_files(call: ProgramCall) -> bool:
    """Whether it may destroy files even where it is no `git.discard`, as giving up a merge does to its resolutions."""
    gives_up = call.program.name in SEQUENCES and call.arguments.has("--abort", "--skip")
    return (gives_up or call.program.name == "worktree") and not call.idle


def _reset(scene: Scene) -> Loss | None:
    if not discard.resets(scene.call):
        return None
    operands = scene.call.arguments.operands
    return _leaves(scene, scene.commit(next(iter(operands), None)), scene.repository.branch)


def _switch(scene: Scene) -> Loss | None:
    call, arguments = scene.call, scene.call.arguments
    if not call.on("--force", "-f", "--discard-changes"):
        return None
    moved = arguments.value(*RESET_BRANCH)
    loss = _leaves(scene, scene.commit(next(iter(arguments.operands), None)), moved.text if moved else None)
    loss.certain &= moved is None or moved.known
    scene.earlier.switched |= bool(arguments.operands) or arguments.has(*_NEW_BRANCH, *RESET_BRANCH, "--detach")
    return loss


def _checkout(scene: Scene) -> Loss | None:
    if not overwrites_paths(scene.call):
        return _switch(scene)
    arguments = scene.call.arguments
    words = arguments.operands
    source = (
        scene.commit(words[0]) if words and (arguments.dashes or (arguments.dashes is None and words[1:])) else None
    )
    loss = _overwrites(scene, source, words[arguments.dashes or bool(source) :], index=source is not None)
    loss.certain &= source is not None or not arguments.dashes
    return loss


def _restore(scene: Scene) -> Loss | None:
    call = scene.call
    if not discard.restores(call):
        return None
    named, index = call.arguments.value("-s", "--source"), call.on("--staged", "-S")
    source = scene.commit(named) if named or index else None
    loss = _overwrites(scene, source, call.arguments.operands, index=index)
    loss.certain &= source is not None or named is None
    return loss


def _clean(scene: Scene) -> Loss | None:
    arguments = scene.call.arguments
    if not discard.cleans(scene.call):
        return None
    given, excluded = _pathspecs(arguments.operands), arguments.values("-e", "--exclude")
    options = [_CLEAN_FLAGS[name] for name, _ in arguments.options if name in _CLEAN_FLAGS]
    options += (f"--exclude={word.text}" for word in excluded if word.known)
    names = work.cleaned(
        scene.repository, scene.folder, options if given is not None else [*options, "-d"], given or ()
    )
    certain = given is not None and all(word.known for word in excluded) and not scene.earlier.switched
    return Loss(untracked=scene.paths(names), certain=certain, rests_on=[scene.repository.root])


def _any_change(scene: Scene) -> Loss:
    """For what is not read closely: it is never shown to be safe, and all that it may take is saved."""
    return replace(_overwrites(scene, None, (), index=True), certain=False)


def _drops(scene: Scene, words: Sequence[Word], refs: Sequence[str], kept: Sequence[str] = ()) -> Loss:
    tips = list(filter(None, map(scene.repository.ref, refs)))
    known = bool(tips) and len(tips) == len(refs) and all(word.known and not word.pattern for word in words)
    loss = Loss(commits=scene.stranded(tips, refs, kept) if known else 0, certain=known)
    scene.earlier.gone += refs if known else [f"{BRANCHES}*"]
    return loss


def _branch(scene: Scene) -> Loss | None:
    call, words = scene.call, scene.call.arguments.operands
    if not discard.branch(call):
        return None
    if call.on("-D", "--delete", "-d"):
        return _drops(scene, words, [BRANCHES + word.text for word in words])
    start = scene.commit(words[1] if words[1:] else None)
    if not words or not start or scene.earlier.switched or call.arguments.has("--copy", "-c", "-C", "-M"):
        return Loss(certain=False)
    if words[0].known and not scene.repository.ref(ref := BRANCHES + words[0].text):
        return Loss()
    return _drops(scene, words[:1], [ref], [start]) if words[0].known else Loss(certain=False)


def _update_ref(scene: Scene) -> Loss | None:
    words = scene.call.arguments.operands[:1]
    named = scene.call.on("-d") and words and words[0].text.startswith((BRANCHES, "refs/tags/"))
    current = BRANCHES + (scene.repository.branch or "")
    return _drops(scene, words, [words[0].text]) if named and words[0].text != current else None


def _stash(scene: Scene) -> Loss | None:
    action = scene.call.arguments.texts[:1]
    if action not in (("drop",), ("clear",)):
        return None
    repository = scene.repository
    count = max(content(f"{repository.common}/logs/refs/stash").count(b"\n"), bool(repository.ref("refs/stash")))
    return Loss(stashes=count if action == ("clear",) else min(count, 1), certain=not scene.earlier.switched)


def _worktree(scene: Scene) -> Loss | None:
    """Even without `--force`, it deletes the ignored files."""
    words = scene.call.arguments.operands
    if len(words) != 2 or words[0].text != "remove" or not words[1].known:
        return None
    path = os.path.realpath(os.path.join(scene.folder, words[1].text))
    other = find_repository(path)
    if other is None or other.root != path or other.common != scene.repository.common or not other.head:
        return None
    there = replace(scene, repository=other, folder=path, earlier=replace(scene.earlier, fetched=False))
    loss = _overwrites(there, None, (), index=True)
    loss.untracked = there.paths(work.cleaned(other, path, ("-d", "-x", "-f", "-f"), ()))
    loss.commits = 0 if other.branch else scene.stranded([other.head], ())
    loss.certain &= not os.path.exists(f"{path}/.gitmodules")
    return loss


LOSSES: dict[str, Callable[[Scene], Loss | None]] = {
    "reset": _reset,
    "checkout": _checkout,
    "switch": _switch,
    "restore": _restore,
    **dict.fromkeys(("checkout-index", "read-tree", *SEQUENCES), _any_change),
    "clean": _clean,
    "branch": _branch,
    "update-ref": _update_ref,
    "stash": _stash,
    "worktree": _worktree,
}
"""By subcommand. Each gives None for a use that it knows nothing of, and may raise a `GitError`."""
