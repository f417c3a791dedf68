"""A request over HTTP, as a command spells it and in its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

from guard.effects import Request, Unknown
from guard.frozen import lazy
from guard.programs.calls import ProgramCall
from guard.programs.catalogue import function
from guard.shell.command import Word
from guard.urls import host_of


@dataclass(frozen=True)
class HttpRequest:
    """The parts are in lower case, and are found by hand: `urlsplit` refuses some URLs that still hold a variable."""

    verb: Word
    url: Word
    content: str = ""

    @property
    def effect(self) -> Request:
        url, verb = self.url.value, self.verb.value
        return Request(host_of(url), url, verb if isinstance(verb, Unknown) else verb.upper())

    @property
    def method(self) -> str:
        return self.verb.text.lower()

    @lazy
    def body(self) -> str:
        return self.content.lower()

    @property
    def query(self) -> str:
        return unquote_plus(self.url.text.lower().partition("?")[2])

    @property
    def host(self) -> str:
        """As it is written: a variable's name may say what it stands for."""
        return self._parts[0]

    @property
    def port(self) -> str:
        return self._parts[1]

    @property
    def path(self) -> tuple[str, ...]:
        return self._parts[2]

    @property
    def local(self) -> bool:
        return self.host in ("", "localhost", "0.0.0.0", "[::1]") or self.host.startswith("127.")

    @lazy
    def _parts(self) -> tuple[str, str, tuple[str, ...]]:
        authority, _, path = self.url.text.lower().partition("?")[0].split("://", 1)[-1].partition("/")
        authority = authority.rpartition("@")[2]
        host, colon, port = authority.rpartition(":")
        if not (colon and port.isdigit()):
            host, port = authority, ""
        return host, port, tuple(filter(None, unquote(path).split("/")))


def requests(calls: Sequence[ProgramCall]) -> Iterator[HttpRequest]:
    for call in calls:
        if call.program.requests and not call.line().wants_help:
            yield from function(call.program.requests)(call)
