"""Which files steer an agent: its hooks, settings and MCP configs."""

import re
from collections.abc import Iterable
from functools import cache

from guard.configs.clients import CLIENTS, is_config_path
from guard.engine import protected
from guard.engine.access import Target
from guard.engine.places import Places, Zone

_MANAGED = tuple(folder.lower() for client in CLIENTS.values() for folder in client.managed)


def _either(patterns: Iterable[str]) -> str:
    return "|".join(re.escape(each.lower()).replace(r"\*\*", ".*").replace(r"\*", "[^/]*") for each in patterns)


@cache
def _listed() -> re.Pattern[str]:
    anywhere, in_home = _either(protected.AGENT_PATTERNS), _either(protected.AGENT_PATTERNS_IN_HOME)
    return re.compile(rf"/(?:{anywhere})\Z|\A/~/(?:{in_home})\Z", re.DOTALL)


def configures_agent(target: Target, places: Places) -> str | None:
    if target.zone in (Zone.REMOTE, Zone.TEMP):
        return None
    listed = target.key.startswith(_MANAGED) or _listed().search(f"/{target.key}")
    servers = is_config_path(target.path if target.path.startswith("/") else f"/{target.path}", places.home)
    return "which configures an agent" if listed or servers else None
