"""The text that reaches a program, as far as the command line shows it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from guard.programs.flow import sources_of
from guard.shell.command import Command, Word


def _written_by(sources: Iterable[Command]) -> Iterator[str]:
    for source in sources:
        if source.name in ("echo", "printf"):
            yield " ".join(word.text for word in source.args if word.text not in ("-e", "-n")).replace("\\n", "\n")
        elif source.stdin.text:
            yield source.stdin.text.text


def substituted(words: Sequence[Word]) -> Iterator[str]:
    """What a `$(cat <<EOF …)` or `<(echo …)` in the words would give."""
    return _written_by(sources_of(words))


def spelled_out(words: Sequence[Word]) -> list[str]:
    return [*(word.text for word in words), *substituted(words)]


def piped_text(command: Command) -> Iterable[str]:
    """The standard input, even if it passes through a filter such as `tee` or `envsubst` first."""
    stdin = command.stdin
    if stdin.text:
        return spelled_out([stdin.text])
    if stdin.file and stdin.file.sources:
        return substituted([stdin.file])
    # What an earlier run of the client was given has been judged there.
    return _written_by(takewhile(lambda source: source.name != command.name, stdin.sources))
