"""Where the text in a word comes from."""

from collections.abc import Callable, Iterable, Iterator

from guard.model import GuardError
from guard.shell.command import Command, Word

_MAX_UPSTREAM = 512


def feeders(command: Command) -> Iterator[Command]:
    """The commands whose output `command` is given, on its input or in its arguments."""
    yield from command.stdin.sources
    for word in filter(None, (*command.words, command.stdin.text, command.stdin.file)):
        yield from word.sources


def sources_of(words: Iterable[Word]) -> Iterable[Command]:
    """The commands whose output is in the words, each once."""
    return dict.fromkeys(source for word in words for source in word.sources)


def on_socket(command: Command) -> bool:
    return any(redirect.target.text.startswith(("/dev/tcp/", "/dev/udp/")) for redirect in command.redirects)


def unread_code(command: Command) -> Word | None:
    """Code that `command` runs and that is neither in the text nor in a file that was there before."""
    script = command.script
    return command.code or (script if script and script.text.startswith("/dev/fd/") else None)


def unknown_program(command: Command) -> Word | None:
    word = command.words[0] if command.words and not command.name else None
    return word if word and (word.pattern or not word.known) else None


def upstream(words: Iterable[Word]) -> Iterator[Command]:
    """The commands whose output leads to `words`, nearest first."""
    found = list(sources_of(words))
    seen = set(found)
    for command in found:
        yield command
        found += (new := dict.fromkeys(feeder for feeder in feeders(command) if feeder not in seen))
        seen.update(new)
        if len(found) > _MAX_UPSTREAM:
            raise GuardError(f"more than {_MAX_UPSTREAM} commands feed one argument; split the command up")


class Trace:
    """Answers whether a command of some kind leads to a word, looking at each command of a text only once."""

    def __init__(self, is_origin: Callable[[Command], bool]) -> None:
        self._is_origin = is_origin
        self._reached: dict[Command, bool] = {}

    def reaches(self, word: Word) -> bool:
        stack = list(word.sources)
        while stack:
            command = stack[-1]
            if command in self._reached:
                stack.pop()
            elif self._is_origin(command):
                self._reached[command] = True
            elif pending := [feeder for feeder in feeders(command) if feeder not in self._reached]:
                stack += pending
            else:
                self._reached[command] = any(self._reached[feeder] for feeder in feeders(command))
        return any(self._reached[source] for source in word.sources)
