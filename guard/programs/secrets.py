"""The secrets among a command's words, so that no log, report or reply repeats them. Errs towards masking."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from guard.programs.calls import ProgramCall, calls_of, is_a, is_program
from guard.programs.catalogue import function, names_with
from guard.programs.spec import Secrets, Trait
from guard.secrets import mask_words, redact
from guard.secrets.names import secrecy
from guard.secrets.shapes import compiled, utf8
from guard.secrets.values import looks_like_password
from guard.shell.command import Command, Word
from guard.shell.options import tail

_NAME = re.compile(r"[a-z0-9][\w.-]*+")
_TAKES_ONE = re.compile(r"(?i)passw|secret|token|login|stdin")
_ANNOUNCING = re.compile(r"(?:pass|password|passphrase|pwd|secrets?|token|key|login|credentials?)[\"']?[ =]")
_PIPED_ECHO = r"(?:echo|printf) [^|;&\n]*\|[^|]"
_PIECE = re.compile(r"""(?<![^\s"'=:,;|&()<>\\])(?=[^\s\d]{0,40}+\d)[^\s"'=:,;|&()<>\\]{8,}+""")
_LOOSE_WORD = re.compile(
    r"""[;|&\n]|(?>(?:[^\s"'\\;|&()\[\],`]|,(?![\s"'])|\\.|"(?>(?:[^"\\]|\\.)*)"|'[^']*+')+)""", re.DOTALL
)
_QUOTING = re.compile(r"""'([^']*+)'|"((?>(?:[^"\\]|\\.)*))"|\\\n|\\(.)""", re.DOTALL)
_VARIABLE = re.compile(r"(?:-\w|[\w-]++[:=])?\$(?=[A-Za-z_{(]|\Z)")
_LOGIN = re.compile(r"([^:%,/]*+)[:%,/]?(.*)", re.DOTALL)
_NO_PASSWORD = ("", "x", "x-oauth-basic", "api_token")
_ADDRESS = re.compile(r"[\w.@-]+\.[a-z]{2,}(?:[:/].*)?|\w+://.*|localhost.*|[~./].*|[a-z_-]*+")
_STORING = frozenset("set put create add update write".split())
_MAX_WORDS, _MAX_DEPTH = 200, 3


def redact_command(text: str, commands: Iterable[Command] = ()) -> str:
    """`text` with its secrets masked. `commands` are those that it was parsed into, if it was."""
    found = {*map(_literal, _mentioned_secrets(text))}
    for command in commands:
        found.update(_secrets_of(command))
    return redact(text, found)


def redact_words(words: Sequence[str]) -> list[str]:
    """A launch or a hook from a config, fit for a report."""
    own = set(map(_literal, _mentioned_secrets(shlex.join(words))))
    return [redact(word, own) for word in mask_words(words)]


def is_worth_parsing(text: str) -> bool:
    """Whether `redact_command` may find more in the parsed commands than in the text."""
    is_fed = "<<<" in text or ("|" in text and ("echo " in text or "printf " in text) and _is_piped_echo(text))
    if is_fed and (_TAKES_ONE.search(text) or _names_a_taker(text.partition("|")[2] or text)):
        return True
    if "$" in text and "=" in text and not all(word.known for word in _mentioned_secrets(text)):
        return True
    return bool(_ANNOUNCING.search(text.lower())) or any(map(looks_like_password, _PIECE.findall(text)))


def _is_piped_echo(text: str) -> bool:
    return compiled(_PIPED_ECHO).search(utf8(text)) is not None


def secret_words(calls: Sequence[ProgramCall]) -> Iterator[Word]:
    """Those that the catalogue knows to be secret by their place."""
    for call in calls:
        if secrets := call.program.secrets:
            yield from _by_entry(call, secrets)


def takes_secret_input(call: ProgramCall) -> bool:
    secrets = call.program.secrets
    return secrets is not None and secrets.input and (not secrets.when or secrets.uses.match(call.line()))


def _by_entry(call: ProgramCall, secrets: Secrets) -> Iterator[Word]:
    program, words = call.program, call.lowered
    if not (secrets.uses.may_match(words) or secrets.logins or secrets.code or secrets.after):
        return
    line = call.line(program.syntax_with(f"{secrets.options} {secrets.logins}", stop=program.syntax.stop))
    if not secrets.when or secrets.uses.match(line):
        yield from line.arguments.values(*secrets.options.split())
        if secrets.input and (given := call.command.stdin.text):
            yield from map(Word, _typed(given))
    for word in line.arguments.values(*secrets.logins.split()):
        user, password = found.groups() if (found := _LOGIN.match(word.text)) else ("", "")
        is_token = looks_like_password(user) or (password.lower() in _NO_PASSWORD and user != word.text)
        if is_token or word.unknown_from == 0:
            yield replace(word, text=user)
        if password.lower() not in _NO_PASSWORD:
            yield tail(word, len(word.text) - len(password))
    if secrets.code:
        yield from function(secrets.code)(call)
    if (start := secrets.leads.end(line)) is not None:
        yield from (tail(word, word.text.rstrip("=").find("=") + 1) for word in line.arguments.operands[start:])


def _secrets_of(command: Command) -> Iterator[str]:
    yield from map(_literal, secret_words(calls_of(command)))
    yield from (_literal(word) for name, word in command.env.items() if secrecy(name) in ("password", "token"))
    texts = [word.text for word in command.args[:_MAX_WORDS]]
    if is_program(command, "echo", "printf"):
        yield from (piece for text in texts for piece in _doubtful(text.replace("\\n", "\n")))
    if is_a(command, Trait.FILTER) or is_a(command, Trait.LOOKS) or is_program(command, "git"):
        return
    yield from (_literal(word) for word in _announced(command.args[:_MAX_WORDS]))
    yield from (piece for text in texts if " " not in text and "\n" not in text for piece in _doubtful(text))
    if (given := command.stdin.text) and not command.wraps and any(map(_TAKES_ONE.search, (command.name, *texts))):
        yield from _typed(given)


def _announced(words: Sequence[Word]) -> Iterator[Word]:
    """In any program: the word after `--password`, `login` or `api_key`, and what `secret set` is given last."""
    for before, word in pairwise(words):
        name, equals, _ = word.text.partition("=")
        if equals and secrecy(name) in ("password", "token"):
            yield tail(word, len(name) + 1)
        elif word.text.startswith("-") or "=" in before.text or " " in before.text or "/" in before.text:
            continue
        elif before.text == "login" or secrecy(before.text) in ("password", "token"):
            is_option = before.text.startswith("-")
            if (is_option and secrecy(before.text) == "password") or not _is_readable(word.text):
                yield word
    texts = {word.text for word in words}
    if not texts.isdisjoint(("secret", "secrets", "--secret")) and not texts.isdisjoint(_STORING):
        yield from (tail(word, word.text.index("=") + 1) for word in words if re.match(r"\w++=", word.text))


def _is_readable(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text)) or text.isupper() or len(text) < 6


def _doubtful(text: str) -> Iterator[str]:
    return filter(looks_like_password, _PIECE.findall(text))


def _typed(given: Word) -> Iterator[str]:
    """The answers in a program's input. Of `user:password`, the user stays."""
    for line in _literal(given).splitlines()[:_MAX_WORDS]:
        if line not in ("y", "n", "yes", "no"):
            yield re.sub(r"^[a-z_][\w-]{0,15}[:=]", "", line.strip())


def _literal(word: Word) -> str:
    return word.text[: word.unknown_from]


def _names_a_taker(text: str) -> bool:
    return not names_with("secrets").isdisjoint(_NAME.findall(text.lower()))


def _loose_word(text: str) -> Word:
    """Whether a `$` was in single quotes is lost, so it is taken for a variable only where a value starts."""
    return Word(text, found.end() - 1 if (found := _VARIABLE.match(text)) else None)


def _mentioned_secrets(text: str) -> Iterator[Word]:
    for command in _mentioned(text, 0) if _names_a_taker(text) else ():
        yield from secret_words(calls_of(command))


def _mentioned(text: str, depth: int) -> Iterator[Command]:
    """The commands that `text` spells out, also in quotes, in a comment or past a syntax error."""
    words = [
        _QUOTING.sub(lambda found: found[1] or found[2] or found[3] or "", word) for word in _LOOSE_WORD.findall(text)
    ]
    for at, word in enumerate(words):
        if (name := word.rpartition("/")[2].lower()) in names_with("secrets"):
            own = words[at : at + _MAX_WORDS]
            own = own[: next((end for end, each in enumerate(own) if each in (";", "|", "&", "\n")), None)]
            yield Command(tuple(_loose_word(each) for each in own if each), name, None)
        elif " " in word and depth < _MAX_DEPTH and _names_a_taker(word):
            yield from _mentioned(word, depth + 1)
