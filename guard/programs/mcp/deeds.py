"""An MCP call as the files, commands, requests and queries that it comes down to."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from guard.effects import Push, Text, Unknown
from guard.frozen import frozen, lazy
from guard.model import RuleId
from guard.programs.access import Access, Op
from guard.programs.catalogue import lookup
from guard.programs.harms import Harm
from guard.programs.mcp import arguments as general
from guard.programs.mcp.entries import KnownServer, ToolRow, servers
from guard.programs.mcp.names import destroys, only_reads, words_of
from guard.programs.patches import patched_files
from guard.programs.requests import HttpRequest
from guard.programs.sql.kinds import reads_as_sql
from guard.programs.sql.lexer import DIALECTS
from guard.programs.sql.queries import Query
from guard.shell.command import Word

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PYTHON, _NODE = "python3 -c", "node -e"
_LANGUAGES = {
    **dict.fromkeys(("python", "python3", "ipython", "py"), _PYTHON),
    **dict.fromkeys(("javascript", "js", "node", "nodejs"), _NODE),
    **dict.fromkeys(("bash", "sh", "shell", "shellscript", "zsh"), "sh -c"),
    **dict.fromkeys(("powershell", "pwsh"), "pwsh -c"),
    "applescript": "osascript -e",
    "perl": "perl -e",
    "ruby": "ruby -e",
}
_MAY_RUN = frozenset("args arguments code code_snippet script source subcommand".split())
"""These may hold a command although no row names them."""
_MAX_REMEMBERED = 1000
_RUNNING = frozenset("call cli cmd command exec execute run".split())


@frozen()
class Site:
    """What is known of the server."""

    entry: KnownServer | None = None
    local: bool = True
    """It runs on this machine, or may."""
    args: Sequence[str] = ()
    cwd: str | None = None


class _Reading(NamedTuple):
    """What a tool's name and the names of its arguments say."""

    recognised: bool
    known: Sequence[ToolRow]
    """The rows of entries, among all its `rows`."""
    rows: Sequence[ToolRow]
    only_reads: bool
    destroys: str | None


def _read(entry: KnownServer | None, tool: str, action: str, *keys: str) -> _Reading:
    """A server that is not recognised may be a fork of one that is, so both readings of its tool count."""
    if own := entry and entry.row(tool):
        return _Reading(True, [own], [own], only_reads(tool), destroys(tool))
    alike = [] if entry else [row for other in servers() if (row := other.row(tool, exactly=True))]
    guessed = general.guessed_row(tool, keys, action)
    says_nothing = guessed == ToolRow() and _MAY_RUN.isdisjoint(keys)
    return _Reading(
        False, alike, alike if says_nothing else [*alike, guessed], only_reads(tool), destroys(tool, action)
    )


_remembered = lru_cache(maxsize=256)(_read)


class ToolDeeds:
    def __init__(self, tool: str, arguments: object, site: Site, project: str, home: str) -> None:
        self._tool, self._site, self._project, self._home = tool, site, project, home
        self._arguments: Mapping[str, object] = arguments if isinstance(arguments, dict) else {}
        self._texts: dict[str, list[str]] = {}
        for key, text in general.members(arguments):
            self._texts.setdefault(key, []).append(text)
        action = "" if site.entry else general.action_in(self._arguments)
        read = _read if len(tool) + sum(map(len, self._texts)) > _MAX_REMEMBERED else _remembered
        reading = read(site.entry, tool, action, *self._texts)
        self._recognised, self._known, self._rows, self._only_reads, self.destroys = reading

    @lazy
    def _here(self) -> bool:
        site, arguments = self._site, self._arguments
        remote = site.entry.remote if site.entry else general.names_service(arguments)
        return site.local and not remote and (self._recognised or not general.names_host(self._tool, arguments))

    @property
    def has_any(self) -> bool:
        """Whether some argument may be a file, a command, a URL, a query or a branch."""
        return bool(self._rows)

    def _values(self, keys: str) -> list[str]:
        return [text for key in keys.split() for text in self._texts.get(key, ())]

    def changes(self, *, pinned_as_reading: bool) -> bool:
        said = [row.changes for row in self._known if row.changes is not None and (self._recognised or row.changes)]
        if said:
            return any(said)
        if self._rows and self.queries and not any(row.command for row in self._known):
            kinds = {effect.statement for query in self.queries for effect in query.effects}
            if kinds - {"select"} or self._recognised or general.only_runs_sql(self._tool):
                return bool(kinds - {"select"})
        return not (pinned_as_reading or self._only_reads)

    @lazy
    def folders(self) -> list[str]:
        """Where its relative paths may start."""
        site = self._site
        start = self._absolute(site.cwd, self._project) if site.cwd and "$" not in site.cwd else self._project
        named = [text for row in self._rows for text in self._values(row.folder) if "\0" not in text]
        if not named and site.entry and site.entry.roots:
            named = [text for text in site.args if "\0" not in text and os.path.isdir(self._absolute(text, start))]
        return list(dict.fromkeys(os.path.normpath(self._absolute(text, start)) for text in named)) or [start]

    def _absolute(self, path: str, start: str) -> str:
        return self._home + path[1:] if path == "~" or path.startswith("~/") else os.path.join(start, path)

    def _paths(self, keys: str) -> Iterator[Word]:
        for text in self._values(keys):
            path = unquote(text[7:].removeprefix("localhost")) if text[:7].lower() == "file://" else text.strip()
            if path and "://" not in path and "\n" not in path and "\0" not in path:
                yield Word(self._absolute(path, "") if path.startswith("~") else path)

    @property
    def accesses(self) -> Iterator[Access]:
        for row in self._rows if self._here else ():
            yield from (Access(Op.READ, word) for word in self._paths(row.reads))
            yield from (Access(Op.SEARCH, word, recursive=True) for word in self._paths(row.searches))
            yield from (Access(Op.SEND, word, recursive=True) for word in self._paths(row.sends))
            yield from (Access(Op.WRITE, word) for word in self._paths(row.writes))
            yield from (Access(Op.MKDIR, word) for word in self._paths(row.creates))
            yield from (Access(Op.DELETE, word, recursive=True) for word in self._paths(row.deletes))
            yield from (access for text in self._values(row.patch) for access in patched_files(text))
            local = (key for key in row.url.split() if any(t[:5].lower() == "file:" for t in self._values(key)))
            yield from (Access(Op.READ, word) for key in local for word in self._paths(key))

    @property
    def commands(self) -> Iterator[tuple[str, bool]]:
        """Shell text, each with whether it surely is that: a `command` may be in any language."""
        for row in self._rows:
            sure = row in self._known or general.is_a_shell(self._tool)
            given = self._arguments.get("args")
            extra = given if isinstance(given, str) else shlex.join(self._values("args arguments"))
            texts = [f"{text} {extra}".rstrip() for text in self._command_texts(row)]
            if re.search("powershell|pwsh", self._tool.lower()):
                texts = [f"pwsh -c {shlex.quote(text)}" for text in texts]
            if row not in self._known:
                texts += (
                    *self._code(),
                    *self._for_named_program(texts or [" ".join([*self._values("subcommand"), extra]).strip()]),
                )
            yield from ((text if self._here else f"ssh server {shlex.quote(text)}", sure) for text in texts)
            yield from ((text, False) for text in self._values(row.types))
            if row.runs and self._site.local:
                yield self._filled(row.runs), True
            if self._here and row.moves:
                ends = [[word.text for word in self._paths(key)] for key in row.moves.split()]
                yield from ((shlex.join(["mv", "--", *ends[0], place]), True) for place in ends[1] if ends[0])

    def _command_texts(self, row: ToolRow) -> Iterator[str]:
        """A list is one command's words, unless the key says that it holds several commands."""
        for key in row.command.split():
            texts = self._values(key)
            as_words = isinstance(self._arguments.get(key), list) and not key.endswith("s")
            yield from [shlex.join(texts)] if as_words and texts and " " not in texts[0] else texts

    def _code(self) -> list[str]:
        """Where no language is named, a tool that just runs code is a notebook's, in Python."""
        if not re.search("run|exec|eval|repl", self._tool.lower()) or self._only_reads:
            return []
        names = [name.lower() for name in self._values("language lang languageId")] or words_of(self._tool)
        usual = _PYTHON if {*names} <= {"run", "execute", "code", "cell"} else None
        runner = next((_LANGUAGES[name] for name in names if name in _LANGUAGES), usual)
        texts = self._values("code" if _LANGUAGES.keys().isdisjoint(names) else "code code_snippet script source")
        return [f"{runner} {shlex.quote(text)}" for text in texts] if runner else []

    def _for_named_program(self, texts: Sequence[str]) -> list[str]:
        """A tool such as `run_gcloud_command` may take the arguments alone."""
        match [word for word in words_of(self._tool) if word not in _RUNNING]:
            case [word] if (program := lookup(name := word) or lookup(name := f"{word}-cli")) and (
                program.does or program.commands
            ):
                return [f"{name} {text}" for text in texts if text and text.partition(" ")[0] != name]
        return []

    def _filled(self, template: str) -> str:
        words = []
        for word in template.split():
            if not (key := _PLACEHOLDER.search(word)):
                words.append(word)
            elif self._arguments.get(key[1]) is True:
                words.append(word.replace(key[0], ""))
            elif type(number := self._arguments.get(key[1])) is int:
                words.append(word.replace(key[0], str(number)))
            else:
                words += (word.replace(key[0], text) for text in self._values(key[1]) if text)
        return shlex.join(words)

    @lazy
    def requests(self) -> Sequence[HttpRequest]:
        method = Word(next(iter(self._values("method")), "GET"))
        urls = dict.fromkeys(text.strip() for row in self._rows for text in self._values(row.url))
        body = " ".join(self._values("body data"))
        return [HttpRequest(method, Word(url), body) for url in urls if _is_web(url)]

    def _is_sql(self, text: str) -> bool:
        return any(reads_as_sql(text, dialect) for dialect in Query(text).dialects)

    @lazy
    def queries(self) -> Sequence[Query]:
        dialect = self._site.entry and self._site.entry.dialect
        texts = dict.fromkeys(
            text
            for row in self._rows
            for key in row.sql.split()
            for text in self._values(key)
            if self._recognised or general.is_plainly_sql(key) or self._is_sql(text)
        )
        return [Query(text, (DIALECTS[dialect],)) if dialect else Query(text) for text in texts]

    @property
    def pushes(self) -> Iterator[Push]:
        for row in self._known:
            if row.pushes and not self._here:
                remote = "/".join(self._values("owner repo")) or Unknown()
                branches: list[Text] = [text.removeprefix("refs/heads/") for text in self._values(row.pushes)]
                yield from (Push(remote, branch) for branch in branches or [Unknown()])

    @property
    def release(self) -> Harm | None:
        name = self._tool.lower()
        if not self._rows and "deploy" not in name and "publish" not in name and "release" not in name:
            return None
        says = next((row.deploys for row in self._rows if row.deploys), "")
        if says or general.deploys_to_production(self._tool, self._arguments):
            return Harm(RuleId.RELEASE_DEPLOY, says or "deploys to production")
        publishes = general.publishes(self._tool, self._arguments)
        return Harm(RuleId.RELEASE_PUBLISH, "publishes a package or a release") if publishes else None


def _is_web(url: str) -> bool:
    """Servers take a bare host for one too. `notes://a` and `/users` are neither."""
    scheme, colon, _ = url.lower().partition("://")
    if colon and scheme.isalnum():
        return scheme in ("http", "https", "ws", "wss", "ftp")
    return "." in url.partition("/")[0].strip(".") or url.startswith(("localhost", "//", "http:", "https:"))
