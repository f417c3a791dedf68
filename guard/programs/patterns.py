"""The language in which an entry picks out a use of its program.

Patterns are separated by `;`. A pattern is made of terms, and a term of alternatives joined by `|`:

    volume rm|remove    the first operands, in any letter case; `*` stands for any text
    ... delete          `...` skips operands, but not a verb of another meaning: `list delete` names a thing
    down -v|--volumes   an option that is switched on, anywhere; `--rmi=all` also tests its value
    rm !--staged        an option that is not
    up -e=<production>  one of the kinds of name in `_KINDS`

Few entries can list every option that takes a value, so an operand right after any option may also be that option's
value, and is skipped if need be. `values` is for those whose value could be taken for a subcommand.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from guard.frozen import lazy
from guard.shell.command import Word
from guard.shell.options import Arguments

OFF = frozenset(("false", "0", "no", "none", "off"))
OTHER_VERBS = frozenset(
    """add call cat consume copy cp create describe download exec execute get help inspect invoke list ls put read
    restart set show ssh start tail update upload view""".split()
)
_KINDS = {
    "<production>": r"(?:.*[\W_])?(?<!non.)(?<!pre.)(?:prod|production|prd)(?:[\W_\d].*)?",
    "<vital-service>": r"(?:sshd?|docker|containerd|kubelet|network(?:ing|manager)?|systemd-.*|dbus|firewalld|ufw)"
    r"(?:\.service)?",
}


def fits(text: str, wanted: str) -> bool:
    return bool(re.fullmatch(_KINDS[wanted], text)) if wanted in _KINDS else fnmatchcase(text, wanted)


def _is_plain(wanted: str) -> bool:
    return "*" not in wanted and wanted not in _KINDS


def enabled(arguments: Arguments, *names: str) -> bool:
    """Whether a switch is on, after a later `--no-switch` or `--switch=false` has had its say."""
    for name, value in reversed(arguments.options):
        if name in names:
            return value is None or value.text.lower() not in OFF
        if name.startswith("--no-") and f"--{name[5:]}" in names:
            return False
    return False


def without_equals(value: str) -> str:
    """Go's and Python's parsers take `-n=prod` for `-n prod`."""
    return value.removeprefix("=") or value


def may_take_value(text: str) -> bool:
    return text.startswith("-") and text != "--" and "=" not in text


class CommandLine:
    """One command's arguments, ready for patterns."""

    def __init__(self, words: Sequence[Word], arguments: Arguments) -> None:
        self.words, self.arguments = words, arguments

    @lazy
    def operands(self) -> list[tuple[str, bool]]:
        """Each in lower case, and whether it may be an option's value."""
        after_option = {id(word) for before, word in pairwise(self.words) if may_take_value(before.text)}
        return [(word.text.lower(), id(word) in after_option) for word in self.arguments.operands]

    @lazy
    def wants_help(self) -> bool:
        """A short form counts only as a word of its own that takes no value: to many clients, `-h` names the host."""
        return enabled(self.arguments, "--help", "-help") or any(
            (short, None) in self.arguments.options and any(word.text == short for word in self.words)
            for short in ("-h", "-?")
        )

    def idle(self, dry_run: str) -> bool:
        """Whether it does nothing: a request for help or for its version, or a dry run."""
        if len(self.words) == 1 and self.words[0].text in ("-V", "--version", "-version"):
            return True
        return bool(self.arguments.options) and (self.wants_help or self._surely_on(*dry_run.split()))

    def is_spared_by(self, option: str) -> bool:
        return self.has(option) if "=" in option else self._surely_on(option)

    def _surely_on(self, *names: str) -> bool:
        """npm takes `--dry-run false` for off, and Go's parser `-d=false`."""
        if not enabled(self.arguments, *names):
            return False
        texts = [word.text.lower() for word in self.words]
        pairs = {*pairwise(texts), *(text.partition("=")[::2] for text in texts)}
        return pairs.isdisjoint((name.lower(), "false") for name in names)

    def has(self, option: str) -> bool:
        name, _, wanted = option.partition("=")
        if not wanted:
            return enabled(self.arguments, name)
        return any(fits(without_equals(value.text.lower()), wanted) for value in self.arguments.values(name))


class Pattern:
    def __init__(self, text: str) -> None:
        terms = text.split()
        self.path = [term.split("|") for term in terms if term[0] not in "-!"]
        self.required = [term.split("|") for term in terms if term[0] == "-"]
        self.forbidden = [option for term in terms if term[0] == "!" for option in term[1:].split("|")]
        self.needs = [frozenset(term) for term in self.path if term != ["..."] and all(map(_is_plain, term))]
        """Of each of these sets, one word must be among the arguments."""

    def end(self, line: CommandLine) -> int | None:
        """How many operands it takes to match, if it does."""
        end = self._path_end(line)
        if end is None or any(map(line.is_spared_by, self.forbidden)):
            return None
        return end if all(any(map(line.has, options)) for options in self.required) else None

    def _path_end(self, line: CommandLine) -> int | None:
        """Tracks every term that the operands so far could have led to, so that time stays linear."""
        reached = {0}
        for count, (text, may_be_value) in enumerate(line.operands):
            if len(self.path) in reached:
                return count
            following = set(reached) if may_be_value else set()
            for place in reached:
                if self.path[place] == ["..."]:
                    if text not in OTHER_VERBS:
                        following.add(place)
                    place += 1
                if any(text == word if _is_plain(word) else fits(text, word) for word in self.path[place]):
                    following.add(place + 1)
            if not (reached := following):
                return None
        return len(line.operands) if len(self.path) in reached else None


class Patterns:
    def __init__(self, text: str) -> None:
        self._patterns = [Pattern(part) for part in text.split(";") if part.strip()]

    @property
    def tested(self) -> list[str]:
        """The options whose value is looked at, and which must therefore take one."""
        groups = (group for each in self._patterns for group in (*each.required, each.forbidden))
        return [option.partition("=")[0] for group in groups for option in group if "=" in option]

    def may_match(self, words: frozenset[str]) -> bool:
        """A quick test on the arguments in lower case, which spares most commands the parser."""
        for pattern in self._patterns:
            if not any(map(words.isdisjoint, pattern.needs)):
                return True
        return not self._patterns

    def end(self, line: CommandLine) -> int | None:
        for pattern in self._patterns:
            if (end := pattern.end(line)) is not None:
                return end
        return None

    def match(self, line: CommandLine) -> bool:
        return self.end(line) is not None
