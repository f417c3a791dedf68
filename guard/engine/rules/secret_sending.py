"""Credentials on their way to a server: in a tool's arguments, a URL or a search."""

from collections.abc import Iterator
from urllib.parse import unquote

from guard.engine.dotenvs import known_secrets
from guard.engine.rule import ShellText
from guard.model import Action, Fetch, McpCall, WebSearch
from guard.project.locate import Project
from guard.secrets import without_userinfo
from guard.secrets.masking import mask
from guard.shell.command import Command


def sent_secret(action: Action, project: Project) -> str | None:
    """What the call would give away, as a phrase."""
    if isinstance(action, Fetch):
        return _sent([action.url, unquote(action.url)], project)
    if isinstance(action, WebSearch):
        return _sent(action.query, project)
    return _sent(action.arguments, project) if isinstance(action, McpCall) and action.arguments else None


def requested_with_secret(text: ShellText) -> Iterator[tuple[Command, str]]:
    """A command may log in, by a header or by a URL's user, and may tell this machine anything."""
    for command, deeds in text.deeds.items():
        for request in deeds.requests:
            if not request.local and (
                phrase := sent_secret(Fetch(without_userinfo(request.url.text)), text.places.project)
            ):
                yield command, phrase


def _sent(value: object, project: Project) -> str | None:
    seen = mask(value, known_secrets(project))[1]
    return f"would send a credential ({seen[0]})" if seen else None
