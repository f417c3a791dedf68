"""The verdict on a file tool's call: by its path, and for a read by the content too."""

import os
import stat
from collections.abc import Iterable
from dataclasses import replace

from guard.engine.access import Target
from guard.engine.disk import is_glob
from guard.engine.judge import THIS_CALL, Actor, Judge, shown
from guard.engine.rules import RULES
from guard.model import KIB, MAX_PAYLOAD, MIB, Delete, GuardError, Read, RuleId, Verdict, Write
from guard.programs.access import Access, Op
from guard.secrets import find_credential
from guard.shell.command import Word
from guard.text import encoding_of

_SNIFFED = 8 * KIB
_MISREAD_BOM = "\ufffd\ufffd".encode()


def judge_file(action: Read | Write | Delete, judge: Judge) -> None:
    sent = None if isinstance(action, Delete) else action.content
    content = None if sent is None else sent.encode(errors="replace")
    actor = replace(THIS_CALL, writer=action) if isinstance(action, Write) else THIS_CALL
    judge_accesses([_access(action)], judge.places.project.directory, judge, content, actor)


def judge_accesses(
    accesses: Iterable[Access], folder: str, judge: Judge, content: bytes | None = None, actor: Actor = THIS_CALL
) -> None:
    """Those of a tool, which shows the model all of a file that it reads."""
    for access in accesses:
        targets = list(judge.resolver.targets(access, folder))
        for target in targets:
            target.content = content
            target.wild |= access.op is Op.SEARCH and is_glob(target.name)
            judge.target(target, actor)
        if access.op is Op.READ and targets and not any(match.verdict is Verdict.DENY for match in judge.matches):
            _judge_content(judge, targets[0])


def _access(action: Read | Write | Delete) -> Access:
    word = Word(action.path)
    if isinstance(action, Read):
        return Access(Op.SEARCH, word, recursive=True) if action.search else Access(Op.READ, word)
    if isinstance(action, Write):
        return Access(Op.WRITE, word)
    return Access(Op.DELETE, word, recursive=os.path.isdir(action.path))


def _judge_content(judge: Judge, target: Target) -> None:
    rule, exempt = RULES[RuleId.FILES_SECRET], judge.policy.on_read(target.path).exempt
    if (
        judge.policy.weigh(rule.id, rule.default, "", exempt=exempt, effect=target.effect, door=judge.door).would
        is Verdict.ALLOW
    ):
        return
    # An agent sends no content for a file that it does not take for text.
    if kind := find_credential(_as_utf8(target.content or _read(target.path))):
        judge.add_path(rule, target, THIS_CALL, f"which holds a credential ({kind})", exempt)


def _read(path: str) -> bytes:
    """What the tool would be shown. A file that cannot be opened here shows it nothing either: it is the same user."""
    try:
        # Looked at first, since merely opening a device can act on it.
        if not stat.S_ISREG((status := os.stat(path)).st_mode):
            return b""
        too_large = status.st_size > MAX_PAYLOAD
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb") as file:
            data = file.read(_SNIFFED if too_large else status.st_size + _SNIFFED) or b""
    except (FileNotFoundError, NotADirectoryError, PermissionError, ValueError):
        return b""
    except OSError as error:
        raise GuardError(f"{shown(path)}: cannot be checked for credentials: {error.strerror}") from None
    if too_large and (b"\0" not in data or _is_wide(data)):
        raise GuardError(
            f"{shown(path)}: is larger than the limit of {MAX_PAYLOAD // MIB} MiB for text that is checked for "
            "credentials; read a part of it with head, tail or grep"
        )
    return data


def _is_wide(data: bytes) -> bool:
    """UTF-16 or UTF-32, even if the agent took it for UTF-8."""
    return not encoding_of(data.removeprefix(_MISREAD_BOM)).startswith("utf-8")


def _as_utf8(data: bytes) -> bytes:
    """Credentials are ASCII, so wide text holds them among zero bytes, whatever its byte order."""
    return data.replace(b"\0", b"") if _is_wide(data) else data
