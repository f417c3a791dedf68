"""Reads the log of `strace -f -ttt -y` as file, network and exec events."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from guard.scan.sandbox.canaries import WORKSPACE


class Act(Enum):
    READ = auto()
    WRITE = auto()
    CREATE = auto()
    """A file that did not exist before."""
    DELETE = auto()
    MOVE = auto()
    """The source of a rename."""
    LINK = auto()
    """The source of a hard link."""
    CONNECT = auto()
    EXEC = auto()


@dataclass(frozen=True)
class Syscall:
    act: Act
    target: str
    """A path, an address or a program."""
    error: str = ""
    """The errno of an attempt that failed."""
    destination: str = ""


# What each call does to its first and second path. A leading `?` tells strace that not every processor has the call.
_PATH_CALLS: dict[str, tuple[Act | None, ...]] = {
    **dict.fromkeys("unlink unlinkat rmdir".split(), (Act.DELETE,)),
    **dict.fromkeys("rename renameat renameat2".split(), (Act.MOVE, Act.WRITE)),
    **dict.fromkeys("link linkat".split(), (Act.LINK, Act.CREATE)),
    **dict.fromkeys("symlink symlinkat".split(), (None, Act.CREATE)),
    **dict.fromkeys("mkdir mkdirat mknod mknodat".split(), (Act.CREATE,)),
    **dict.fromkeys("creat truncate chmod fchmodat chown lchown fchownat setxattr lsetxattr".split(), (Act.WRITE,)),
    **dict.fromkeys("execve execveat".split(), (Act.EXEC,)),
}
_OPEN_CALLS = ("open", "openat", "openat2")
_NETWORK_CALLS = ("connect", "sendto", "sendmsg", "sendmmsg")
_TRACED = ",".join(
    f"?{name}" for name in (*_PATH_CALLS, *_OPEN_CALLS, *_NETWORK_CALLS, "chdir", "fchdir", "io_uring_setup")
)
# Files and sockets used through io_uring would not show in the trace, so it is made to look absent.
TRACING = (
    *"-f -ttt -y -qq --seccomp-bpf -e signal=none -e inject=io_uring_setup:error=ENOSYS -e".split(),
    f"trace={_TRACED}",
)
"""strace's options."""

# None of these can backtrack, and a trace has tens of thousands of lines.
_LINE = re.compile(r"(\d++) ++[\d.]++ (?:<\.\.\. \w++ resumed>)?(.*)")
_TEXT = r'"((?>(?:[^"\\]++|\\.)*))"'
_PATH = re.compile(rf"(?:<([^>]*+)>(?:\(deleted\))?, )?{_TEXT}")
_ANY_TEXT = re.compile(rf"{_TEXT}|<[^>]*+>")
_FOLDER = re.compile(r"\w++\((?:AT_FDCWD|\d++(?=<[^>]*+>$))<([^>]*+)>")
_RESULT = re.compile(r"-1 (\w++)|\d++<([^>]*+)>")
_INTERNET = re.compile(r'sin6?_port=htons\((\d++)\), (?:sin6_flowinfo=htonl\(\d++\), )?[^"]{0,40}+"([^"]*+)"')
_LOCAL = re.compile(rf"sun_path=(@?){_TEXT}")
_UNFINISHED = " <unfinished ...>"
# The C library tries these by itself, to look up a user or to log.
_SYSTEM_SOCKETS = ("/var/run/nscd/", "/run/nscd/", "/run/systemd/", "/dev/log")


@dataclass
class TraceReader:
    """Fed the log piece by piece, since a call can begin in one piece and end in the next."""

    execs_to_skip: int = 0
    """Until so many programs have started, the calls are the sandbox's own."""
    _begun: dict[str, str] = field(default_factory=dict)
    _folders: dict[str, str] = field(default_factory=dict)
    _last_folder: str = WORKSPACE

    def events(self, lines: Iterable[str]) -> Iterator[Syscall]:
        for line in lines:
            if not (parts := _LINE.match(line)):
                continue
            pid, text = parts[1], self._begun.pop(parts[1], "") + parts[2]
            if text.endswith(_UNFINISHED):
                self._begun[pid] = text.removesuffix(_UNFINISHED)
                continue
            call, _, result = text.rpartition(" = ") if text.count(" = ") < 2 else _split_with_care(text)
            if self.execs_to_skip:
                self.execs_to_skip -= call.startswith("execve(") and result == "0"
            else:
                yield from self._events(pid, call.rstrip().removesuffix(")"), result)

    def _events(self, pid: str, call: str, result: str) -> Iterator[Syscall]:
        name = call.partition("(")[0]
        outcome = _RESULT.match(result)
        error, opened = (outcome[1] or "", outcome[2] or "") if outcome else ("", "")
        if name in _NETWORK_CALLS:
            yield from (Syscall(Act.CONNECT, address, error) for address in _addresses(call))
            return
        if folder := _FOLDER.match(call):
            self._folders[pid] = self._last_folder = _unescape(folder[1])
        # Threads share a folder and children inherit one, so the last one seen is the best guess for a newcomer.
        here = self._folders.get(pid, self._last_folder)
        paths = [_absolute(_unescape(base) or here, _unescape(path)) for base, path in _PATH.findall(call)[:2]]
        if name == "chdir" and paths and not error:
            self._folders[pid] = self._last_folder = paths[0]
        elif name in _OPEN_CALLS and paths:
            # The descriptor shows the path with its links resolved.
            path = _unescape(opened) if opened.startswith("/") else paths[0]
            yield from (Syscall(act, path, error) for act in _opening(call.rpartition('"')[2]))
        else:
            for act, path in zip(_PATH_CALLS.get(name, ()), paths, strict=False):
                if act:
                    yield Syscall(act, path, error, paths[-1] if act is Act.MOVE else "")


def _split_with_care(text: str) -> tuple[str, str, str]:
    """A file's name may itself hold " = ", in the call or in its result."""
    at = _ANY_TEXT.sub(lambda quoted: "x" * len(quoted[0]), text).rfind(" = ")
    return text[:at], " = ", text[at + 3 :]


def _opening(flags: str) -> Iterator[Act]:
    """A database is opened for both and may only be read; whether it changed shows when files are compared."""
    if "O_PATH" in flags or "O_DIRECTORY" in flags or "O_TMPFILE" in flags:
        return
    if "O_WRONLY" not in flags:
        yield Act.READ
    if "O_CREAT" in flags and "O_EXCL" in flags:
        yield Act.CREATE
    elif "O_WRONLY" in flags or "O_TRUNC" in flags or "O_APPEND" in flags:
        yield Act.WRITE


def _addresses(call: str) -> Iterator[str]:
    for port, host in _INTERNET.findall(call):
        if port == "53":
            yield "a name server"
        elif port != "0":  # The C library connects to port 0 only to sort addresses.
            yield f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    for abstract, path in _LOCAL.findall(call):
        if not path.startswith(_SYSTEM_SOCKETS):
            yield f"the socket {abstract}{_unescape(path)}"


def _absolute(folder: str, path: str) -> str:
    return "/" + os.path.normpath(os.path.join(folder, path)).lstrip("/")


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return os.fsdecode(text.encode().decode("unicode_escape", "replace").encode("latin-1", "replace"))
