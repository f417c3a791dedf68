"""What shell text comes down to: the commands that would run. Rules read only this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from guard.effects import Text, Unknown
from guard.frozen import frozen


@frozen()
class Found:
    """Says that a word stands for each path that a search such as `find ROOT …` yields below the word's text."""

    filtered: bool
    """Some test narrows the search to part of the tree. `-type`, `-depth` and depth limits alone do not."""
    names: tuple[str, ...] = ()
    """The `-name` patterns, of which a path matches one."""
    hollow: bool = False
    """It yields only empty files and folders."""


@frozen()
class Word:
    """One argument after expansion and quote removal. Globs are not expanded: the disk is the engine's business."""

    text: str
    """Parts that cannot be known stay as written: `$X/build`."""
    unknown_from: int | None = None
    """Where in `text` the first such part starts."""
    pattern: str | None = None
    """If the word has an unquoted `*`, `?` or `[…]`: the word as an `fnmatch` pattern, quoted parts escaped."""
    sources: tuple[Command, ...] = ()
    """The commands whose output is in the word, by `$(…)`, `<(…)`, a variable, `read` or `xargs`."""
    found: Found | None = None

    @property
    def known(self) -> bool:
        return self.unknown_from is None

    @property
    def value(self) -> Text:
        return self.text if self.unknown_from is None else Unknown(self.text, self.text[: self.unknown_from])


@frozen()
class Redirect:
    """A file that the shell opens for a command. Here-documents are not listed, nor copies other than `>&2`."""

    mode: Literal["read", "write", "append"]
    target: Word
    mutes: bool = False
    """It sends the standard output to `/dev/null`, and no later redirection takes that back."""
    takes_output: bool = False
    """It is the standard output that goes there."""


@frozen()
class Input:
    """Where a command's standard input comes from."""

    text: Word | None = None
    """The content, from a here-document, a here-string, or an `echo`, `printf` or `cat` piped in."""
    file: Word | None = None
    sources: tuple[Command, ...] = ()
    """The commands that feed it, nearest first."""


@frozen()
class ScriptFile:
    """A file that the text runs, and whose commands are listed with its own."""

    path: str
    entry: str = ""
    """For a `package.json`, the name of the script."""
    outer: ScriptFile | None = None
    """The one that runs it."""

    @property
    def chain(self) -> list[ScriptFile]:
        return [self, *(self.outer.chain if self.outer else ())]


@frozen(eq=False)
class Command:
    """One program run. A wrapper and the command behind it are each listed: `sudo ls` gives two."""

    words: tuple[Word, ...]
    """Empty for a bare redirection, and for the redirections of a compound command."""
    name: str
    """The program without folder or `.exe`, in lower case; empty if there is none or it is unknown."""
    cwd: str | None
    """None after a `cd` to somewhere unknown. A glob or a late unknown part stays as written: `/tmp/b-$$`."""
    env: dict[str, Word] = field(default_factory=dict)
    """The variables that the text itself sets or exports for this command."""
    redirects: tuple[Redirect, ...] = ()
    stdin: Input = Input()
    remote: bool = False
    """It runs on another host or in a container, so its paths are not this machine's."""
    code: Word | None = None
    """For a shell, an interpreter, `eval` or `source`: code that it would run and that cannot be read."""
    script: Word | None = None
    """For a shell, an interpreter or `source`: the script file that it runs."""
    wraps: bool = False
    """Its arguments are another command or inline code, which is listed by itself."""
    typed: str = ""
    """What was written, if this command only stands for it, as `rm -r` does for `find -delete`. Refusals quote this."""
    or_cwd: str | None = None
    """Where it runs instead, because the `cd` before it names a folder that is not there."""
    within: ScriptFile | None = None
    diverted: bool = False
    """In a script file: its output goes to another command, a variable or a file, and is not the script's own."""
    origin: str = ""
    """What was written, if its words were put together by another program, as by `xargs`, or are another host's."""

    @property
    def args(self) -> tuple[Word, ...]:
        return self.words[1:]

    def __str__(self) -> str:
        return " ".join(word.text for word in self.words)


@frozen()
class Analysis:
    commands: tuple[Command, ...]
    """In order of execution. Deletes, reads and writes in inline code appear as `rm`, `cat` and `tee`."""
    unreadable: tuple[str, ...] = ()
    """Why some of the text could not be read, such as a syntax error. The commands before it are still listed."""
    fork_bomb: bool = False
    ends_in: tuple[str | None, ...] = ()
    """Each folder that the shell may be in afterwards. None is one that cannot be known."""
    captured: frozenset[Command] = frozenset()
    """The commands whose output a `$(…)` takes."""
    followed_by: Mapping[Command, str] = field(default_factory=dict, compare=False)
    """The `&&` or `||` after each command that has one. `|| exit` counts as `&&`."""
