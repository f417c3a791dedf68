"""All that the catalogue says of one command: the engine's way in."""

from collections.abc import Iterator, Sequence

from guard.model import RuleId
from guard.programs import verbs
from guard.programs.access import Access
from guard.programs.calls import ProgramCall, calls_of, launched
from guard.programs.files import accesses
from guard.programs.harms import Harm, harms
from guard.programs.requests import HttpRequest, requests
from guard.programs.spec import Trait
from guard.programs.sql.queries import Query, guessed, over_http, queries
from guard.shell.command import Command

_OF_LAUNCHED = (RuleId.DB_DESTROY, RuleId.INFRA_DESTROY, RuleId.RELEASE_PUBLISH, RuleId.RELEASE_DEPLOY)
"""A project's tools do these. `yarn shutdown` is a script of that name."""


class Deeds:
    traits: frozenset[Trait] = frozenset()
    launched: Sequence[ProgramCall] = ()
    requests: Sequence[HttpRequest] = ()
    queries: Sequence[Query] = ()
    accesses: Sequence[Access] = ()

    def __init__(self, command: Command) -> None:
        """Every command comes here, so each kind of deed is looked for only where an entry has its key."""
        self.command = command
        self.calls = calls = calls_of(command)
        asks = touches = self._has_rows = False
        for call in calls:
            program = call.program
            self.traits = self.traits | program.traits if call.parent else program.traits
            if program.requests or program.sql:
                asks = True
            if program.files:
                touches = True
            if program.does:
                self._has_rows = True
        if Trait.LAUNCHER in self.traits and not any(call.program.runs for call in calls[1:]):
            self.launched = launched(calls[0])
        if asks or self.launched:
            self.requests = tuple(requests(calls))
            sent = (query for request in self.requests for query in over_http(request))
            self.queries = (*queries([*calls, *self.launched]), *sent)
        if touches:
            self.accesses = tuple(accesses(calls))

    @property
    def uncatalogued(self) -> bool:
        command = self.command
        return bool(command.name) and not (self.calls or command.wraps or command.script or command.code)

    @property
    def may_wrap(self) -> bool:
        """Whether its arguments may be a command that its entry does not find, as after `ip netns exec`."""
        if not self.calls:
            return self.uncatalogued
        words = self.calls[0].lowered
        if "exec" not in words and not ("--" in words and Trait.SERVICE in self.traits):
            return False
        return (
            not any(call.program.runs or call.program.files for call in self.calls) and Trait.LOOKS not in self.traits
        )

    @property
    def harms(self) -> list[Harm]:
        found = list(harms(self.calls)) if self._has_rows else []
        if self.launched or not self.calls or Trait.SERVICE in self.traits:
            found += self._inferred_harms()
        return found

    def _inferred_harms(self) -> Iterator[Harm]:
        yield from (harm for harm in harms(self.launched) if harm.rule in _OF_LAUNCHED)
        for call in (*self.calls[:1], *self.launched[:1]):
            if Trait.SERVICE in call.program.traits and (line := verbs.line_of(call.command)):
                yield from verbs.service_harms(line)
        # A program that is run by a relative path is taken for the one under development.
        if self.uncatalogued and self.command.words[0].text.find("/") <= 0 and (line := verbs.line_of(self.command)):
            yield from verbs.guessed_harms(self.command.name, line)
            phrases = filter(None, (query.harm for query in guessed(self.command)))
            yield from (Harm(RuleId.INFRA_DESTROY, f"is given SQL that {phrase}") for phrase in phrases)
