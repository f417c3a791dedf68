"""Where each client keeps its MCP servers. A guarded agent says so in its own file, and the others are rows here."""

from dataclasses import dataclass
from typing import Literal, get_args

from guard.agents import gemini
from guard.agents.client import Client, Grant, TrustStore, UserFiles, app_data, editor_data, grants
from guard.agents.registry import AGENTS
from guard.jsonc import table

Scope = Literal["system", "local", "project", "user", "builtin"]
"""`local` is Claude Code's list for one project, which it keeps in the user's own file."""

PRECEDENCE = get_args(Scope)
"""The scope that wins a name comes first."""

UNKNOWN = "unknown"


def _qwen_trust(user: UserFiles) -> TrustStore:
    path = f"{user.home}/.qwen/trustedFolders.json"
    found = {grant.folder: grant for grant in gemini.folder_levels(user, path)}
    for folder, servers in table(user.read(f"{user.home}/.qwen/mcpApprovals.json")).items():
        names = sorted(name for name, entry in table(servers).items() if table(entry).get("status") == "approved")
        found[folder] = Grant(folder, found[folder].trusted if folder in found else None, tuple(names))
    # Folder trust is off until it is switched on.
    settings = user.read(f"{user.home}/.qwen/settings.json")
    return TrustStore("qwen", path, grants(found.values()), settings is not None and not gemini.folder_trust(settings))


_ROWS = (
    *(agent.client for agent in AGENTS.values()),
    Client("claude-desktop", "Claude Desktop", user=app_data("Claude/claude_desktop_config.json")),
    Client(
        "qwen",
        "Qwen Code",
        (".qwen/settings.json",),
        (".qwen/settings.json",),
        borrows=(".mcp.json",),
        trust=_qwen_trust,
        hooks=(".qwen/settings.json",),
        in_home=(".qwen/trustedFolders.json", ".qwen/mcpApprovals.json"),
        prompts=(".qwen/agents", ".qwen/commands", ".qwen/skills"),
    ),
    Client(
        "windsurf",
        "Windsurf",
        (".devin/mcp_config.json",),
        (".codeium/windsurf/mcp_config.json", ".config/devin/mcp_config.json"),
        hooks=(".windsurf/hooks.json",),
        settings=(".devin/hooks*.json", ".devin/config*.json"),
        in_home=(".codeium/windsurf/hooks.json", ".codeium/hooks.json"),
    ),
    Client("goose", "Goose", user=(".config/goose/config.yaml",), key="extensions"),
    Client("zed", "Zed", (".zed/settings.json",), (".config/zed/settings.json",), key="context_servers"),
    Client(
        "roo",
        "Roo Code",
        (".roo/mcp.json",),
        editor_data("globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"),
    ),
    Client(
        "kilo",
        "Kilo Code",
        (".kilocode/mcp.json",),
        editor_data("globalStorage/kilocode.kilo-code/settings/mcp_settings.json"),
    ),
    Client(
        "kiro",
        "Kiro",
        (".kiro/settings/mcp.json",),
        (".kiro/settings/mcp.json",),
        settings=(".kiro/hooks/*", ".kiro/agents/*.json"),
    ),
)
CLIENTS = {client.id: client for client in _ROWS}

# Files that are mostly about something else, and the key, if any, under which they hold servers.
# They count as MCP configs only when they say something about MCP.
INCIDENTAL = {
    ".claude/settings.json": "",
    ".vscode/settings.json": "mcp.servers",
    ".devcontainer/devcontainer.json": "customizations.vscode.mcp.servers",
}
_BORROWERS = {name: [other.id for other in _ROWS if name in other.borrows] for row in _ROWS for name in row.borrows}


@dataclass(frozen=True)
class Place:
    """A path where a config may be."""

    path: str
    client: str
    scope: Scope
    name: str = ""
    """The path as the client's row spells it."""
    base: str | None = None
    """The folder that a project file belongs to, which its relative paths start from."""

    @property
    def readers(self) -> tuple[str, ...]:
        return (self.client, *_BORROWERS.get(self.name, ()))

    @property
    def key(self) -> tuple[str, ...]:
        """Empty if the file has no known place for servers."""
        key = INCIDENTAL.get(self.name, CLIENTS[self.client].key if self.client in CLIENTS else "")
        return tuple(key.split(".")) if key else ()


def title_of(client: str) -> str:
    return CLIENTS[client].title if client in CLIENTS else "unknown client"


def project_places(folder: str) -> list[Place]:
    return [Place(f"{folder}/{name}", row.id, "project", name, folder) for row in _ROWS for name in row.project]


def user_places(home: str) -> list[Place]:
    return [Place(f"{home}/{name}", row.id, "user", name) for row in _ROWS for name in row.user]


def system_places() -> list[Place]:
    return [Place(path, row.id, "system", path) for row in _ROWS for path in row.system]


def place_of(path: str, home: str) -> Place:
    """What the absolute `path` is, to judge by its name. A file that no client would find is read like any of them."""
    lowered = path.lower()
    if fixed := _fixed_place(lowered, home):
        return Place(path, fixed.client, fixed.scope, fixed.name)
    if ending := max((place for place in _ENDINGS if lowered.endswith(place.path)), key=_depth, default=None):
        return Place(path, ending.client, "project", ending.name, path[: -len(ending.path)] or "/")
    return Place(path, UNKNOWN, "project", base=path.rpartition("/")[0] or "/")


def _depth(place: Place) -> int:
    return place.name.count("/")


_ENDINGS = project_places("")
_CONFIG_ENDINGS = tuple(place.path for place in _ENDINGS if place.name not in INCIDENTAL)
_IN_HOME = {place.path.lower(): place for place in user_places("")}
_IN_SYSTEM = {place.path.lower(): place for place in system_places()}


def _fixed_place(lowered: str, home: str) -> Place | None:
    in_home = _IN_HOME.get(lowered[len(home) :]) if lowered.startswith(home.lower()) else None
    # On macOS, /etc is a link to /private/etc.
    return in_home or _IN_SYSTEM.get(lowered.removeprefix("/private"))


def is_config_path(path: str, home: str) -> bool:
    """Whether the absolute `path`, in any letter case, is a file that some client keeps for its MCP servers."""
    lowered = path.lower()
    return lowered.endswith(_CONFIG_ENDINGS) or _fixed_place(lowered, home) is not None
