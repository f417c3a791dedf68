"""The one place that finds configs: those of an agent that is opened in a folder, and those anywhere in a tree."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from guard.agents.client import Client
from guard.configs.clients import CLIENTS, PRECEDENCE, Place, place_of, project_places, system_places, user_places
from guard.configs.files import DISK, Tree
from guard.configs.reader import Config, read_config
from guard.configs.server import Server


def _by_name(names: Callable[[Client], Iterable[str]]) -> dict[str, str]:
    return {name: client.id for client in CLIENTS.values() for name in names(client)}


CONFIG_NAMES = _by_name(lambda client: client.project)
HOOK_FILES = _by_name(lambda client: client.hooks)
SUBAGENTS = _by_name(lambda client: (f"{name}/**/*.md" for name in client.prompts if name.endswith("/agents")))
STEERING = CONFIG_NAMES | HOOK_FILES | _by_name(lambda c: (*c.settings, *(f"{name}/**/*.md" for name in c.prompts)))
"""Every file of a repository that tells some client what to run or to permit, with that client."""
_WITHOUT_SERVERS = STEERING.keys() - CONFIG_NAMES - SUBAGENTS.keys()


@dataclass(frozen=True)
class FoundConfigs:
    configs: Sequence[Config]
    places: Sequence[Place]
    """Where a project's hooks or settings may be. Most configs hold those too."""
    unlisted: Sequence[str]
    """Folders that could not be searched."""


def search(paths: Iterable[str], home: str, tree: Tree = DISK, *, include_user: bool = False) -> FoundConfigs:
    """Each of `paths` is a folder to search, or a file of any name."""
    places: dict[str, Place] = {}
    unlisted = []
    for path in paths:
        if os.path.isdir(path):
            found, failed = tree.find(path, STEERING)
            places |= {file: _place(file, name, home) for file, name in found.items()}
            unlisted += failed
        else:
            places[path] = _place(path, _name_of(path, tree), home)
    if include_user:
        places |= {place.path: place for place in (*system_places(), *user_places(home))}
        for name, client in SUBAGENTS.items():
            places |= {path: Place(path, client, "user", name) for path in tree.matching(home, name.split("/"))}
    declaring = (p for p in places.values() if p.name not in _WITHOUT_SERVERS)
    configs = [config for place in declaring if (config := read_config(place, tree=tree))]
    return FoundConfigs(configs, [place for place in places.values() if place.scope == "project"], unlisted)


def _name_of(path: str, tree: Tree) -> str:
    for name in STEERING:
        first, *rest = name.split("/")
        start = path.lower().rfind(f"/{first}") + 1
        if start and path in tree.matching(path[: start + len(first)], rest):
            return name
    return ""


def _place(path: str, name: str, home: str) -> Place:
    place = place_of(path, home)
    if place.name or not name:
        return place
    base = path[: path.lower().rfind(f"/{name.partition('/')[0]}/")] or "/"
    return replace(place, client=STEERING[name], name=name, base=base)


def opened_in(home: str, folders: Sequence[str]) -> list[Place]:
    """`folders` run from the root down. Within a scope, the file that wins a name comes first."""
    project = [place for folder in reversed(folders) for place in project_places(folder)]
    return [*system_places(), *project, *_above(home, folders), *user_places(home)]


def _above(home: str, folders: Sequence[str]) -> Iterator[Place]:
    """Claude Code also reads a `.mcp.json` above the repository. Those within the home are the user's own."""
    folder = os.path.dirname(folders[0]) if folders else home
    while f"{folder}/".startswith(f"{home}/"):
        yield Place(f"{folder}/.mcp.json", "claude", "user", base=folder)
        folder = os.path.dirname(folder)


def rank(server: Server) -> tuple[bool, int, int]:
    """The server that wins a name comes first: by scope, then the project's that is nearest to the agent's folder."""
    return server.stray, PRECEDENCE.index(server.scope), -len(server.base or "")
