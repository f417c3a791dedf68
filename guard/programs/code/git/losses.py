"""What a git command would destroy in a repository as it is now, and what it leaves as it was for the next one."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from guard.programs.calls import ProgramCall
from guard.programs.code.git import discard
from guard.programs.code.git.checkout import overwrites_paths
from guard.programs.code.git.settings import settings_of
from guard.repository import Repository, find_repository, work
from guard.repository.files import content
from guard.shell.command import Word

_BRANCHES, _REMOTES = "refs/heads/", "refs/remotes/*"
_CLEAN_FLAGS = {"-d": "-d", "-x": "-x", "-X": "-X", "-f": "-f", "--force": "-f"}
_NEW_BRANCH = ("-b", "-c", "--create", "--orphan")
_RESET_BRANCH = ("-B", "-C", "--force-create")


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


@dataclass(slots=True)
class Earlier:
    """What the git commands before this one, in the same text, have done."""

    gone: list[str] = field(default_factory=list)
    """The refs that may no longer keep their commits."""
    fetched: bool = False
    switched: bool = False
    """HEAD and the files may be others, but no branch has gained work of its own."""
    staged: bool = False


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
        return work.stranded(self.repository, tips, [*self.earlier.gone, *gone], kept)


def aims_elsewhere(call: ProgramCall) -> bool:
    """Whether git is told to use other files than those around its folder."""
    told = call.parent is not None and call.parent.leading.has("--git-dir", "--work-tree", "--namespace", "--bare")
    places = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE")
    return told or any(name in call.command.env for name in places) or "core.worktree" in settings_of(call)


def is_configured(call: ProgramCall) -> bool:
    """Whether the command line changes how git reads paths, or its settings."""
    options = (name for name, _ in call.parent.leading.options) if call.parent else ()
    variables = (name for name in call.command.env if name == "HOME" or name.startswith(("GIT_CONFIG", "XDG_")))
    named = (*options, *call.command.env)
    return bool(settings_of(call)) or any(variables) or any(name.lower().endswith("pathspecs") for name in named)


def _pathspecs(words: Sequence[Word]) -> list[str] | None:
    """None if they cannot be known. A shell's glob also names what is in the folders that it matches."""
    if not all(word.known and not word.found for word in words):
        return None
    return [text for word in words for text in (word.text, f"{word.text.rstrip('/')}/*")[: 2 if word.pattern else 1]]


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
    if earlier.staged or (earlier.fetched and source):  # which files it would take cannot be seen yet
        untracked += repository.names("ls-files", "-z", "--others", "--exclude-standard")
    recurses = scene.call.arguments.has("--recurse-submodules") or repository.is_on("submodule.recurse")
    unlisted = scene.call.arguments.has("--pathspec-from-file")
    certain = given is not None and bool(names or arriving or not given) and not (unlisted or earlier.switched)
    return Loss(
        list(dict.fromkeys(changed)),
        scene.paths(untracked),
        certain=certain and not (recurses and os.path.exists(f"{repository.root}/.gitmodules")),
        rests_on=scene.paths([*names, *arriving]) if given else [repository.root],
    )


def _leaves(scene: Scene, target: str | None, moved: str | None) -> Loss:
    """The work tree is set to the commit `target`, and so is the branch `moved`."""
    repository = scene.repository
    loss = _overwrites(scene, target, (), index=True)
    loss.certain &= target is not None
    gone = [_BRANCHES + moved] if moved else []
    tips = list(filter(None, [*map(repository.ref, gone), None if repository.branch else repository.head]))
    if target and tips:
        loss.commits = scene.stranded(tips, gone, [target])
    if target != repository.head:
        scene.earlier.gone += gone
        scene.earlier.switched = True
    return loss


def _reset(scene: Scene) -> Loss | None:
    if not discard.resets(scene.call):
        return None
    operands = scene.call.arguments.operands
    return _leaves(scene, scene.commit(next(iter(operands), None)), scene.repository.branch)


def _switch(scene: Scene) -> Loss | None:
    call, arguments = scene.call, scene.call.arguments
    if not call.on("--force", "-f", "--discard-changes"):
        return None
    moved = arguments.value(*_RESET_BRANCH)
    loss = _leaves(scene, scene.commit(next(iter(arguments.operands), None)), moved.text if moved else None)
    loss.certain &= moved is None or moved.known
    scene.earlier.switched |= bool(arguments.operands) or arguments.has(*_NEW_BRANCH, *_RESET_BRANCH, "--detach")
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
    """For plumbing, which is not read closely: it asks, and all that it may take is saved."""
    return replace(_overwrites(scene, None, (), index=True), certain=False)


def _drops(scene: Scene, words: Sequence[Word], refs: Sequence[str], kept: Sequence[str] = ()) -> Loss:
    tips = list(filter(None, map(scene.repository.ref, refs)))
    known = bool(tips) and len(tips) == len(refs) and all(word.known and not word.pattern for word in words)
    loss = Loss(commits=scene.stranded(tips, refs, kept) if known else 0, certain=known)
    scene.earlier.gone += refs if known else [f"{_BRANCHES}*"]
    return loss


def _branch(scene: Scene) -> Loss | None:
    call, words = scene.call, scene.call.arguments.operands
    if not discard.branch(call):
        return None
    if call.on("-D", "--delete", "-d"):
        return _drops(scene, words, [_BRANCHES + word.text for word in words])
    start = scene.commit(words[1] if words[1:] else None)
    if not words or not start or scene.earlier.switched or call.arguments.has("--copy", "-c", "-C", "-M"):
        return Loss(certain=False)
    if words[0].known and not scene.repository.ref(ref := _BRANCHES + words[0].text):
        return Loss()
    return _drops(scene, words[:1], [ref], [start]) if words[0].known else Loss(certain=False)


def _update_ref(scene: Scene) -> Loss | None:
    words = scene.call.arguments.operands[:1]
    named = scene.call.on("-d") and words and words[0].text.startswith((_BRANCHES, "refs/tags/"))
    current = _BRANCHES + (scene.repository.branch or "")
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
    "checkout-index": _any_change,
    "read-tree": _any_change,
    "clean": _clean,
    "branch": _branch,
    "update-ref": _update_ref,
    "stash": _stash,
    "worktree": _worktree,
}
"""By subcommand. Each gives None for a use that it knows nothing of, and may raise a `GitError`."""


def makes_no_work(call: ProgramCall, repository: Repository | None, earlier: Earlier) -> bool:
    """For a command that discards nothing: whether `earlier` can say all that matters of it, and now does."""
    name, arguments = call.program.name, call.arguments
    prunes = arguments.has("--prune", "-p", "-P", "--prune-tags") or not repository or _always_prunes(repository)
    if name == "push" or (name in ("fetch", "pull") and prunes):
        earlier.gone += [_REMOTES, "refs/tags/*"]
    if name == "branch" and call.on("-d", "-D", "--delete") and not call.on("--remotes", "-r"):
        earlier.gone += (_BRANCHES + (word.text if word.known else "*") for word in arguments.operands)
        return True
    # With a refspec or a new name, these can move any branch.
    moves = any(":" in text for text in arguments.texts) or arguments.has(*_RESET_BRANCH)
    earlier.staged |= name == "add"
    earlier.fetched |= name in ("fetch", "pull")
    earlier.switched |= name in ("checkout", "switch", "pull", "merge")
    if name in ("branch", "tag", "remote", "reflog") and not arguments.operands:
        return True
    if name in ("worktree", "stash"):
        return arguments.texts[:1] in (("list",), ("show",), ("prune",), ("remove",))
    return name == "push" or (name in ("fetch", "pull", "checkout", "switch", "merge") and not moves)


def _always_prunes(repository: Repository) -> bool:
    return any(key.endswith((".prune", ".prunetags")) and repository.is_on(key) for key in repository.settings)
