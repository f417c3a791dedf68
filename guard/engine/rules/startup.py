"""Writing to files that run later, outside the agent's sight: shell start-up files, git hooks, system folders."""

from guard.engine import protected
from guard.engine.access import Target
from guard.engine.places import Places, Zone, in_system_folder
from guard.programs.access import Op

_STARTUP = tuple(f"~/{name.lower()}/" for name in protected.STARTUP_IN_HOME)
_SYSTEM_ELSEWHERE = tuple(
    "/etc/ /boot/ /bin/ /sbin/ /lib/ /usr/bin/ /usr/sbin/ /usr/lib/ /usr/local/bin/ /usr/local/sbin/ /usr/local/etc/ "
    "/var/spool/cron/".split()
)
_GIT_SETTINGS = ("/.git/config", "/.git/config.worktree", "~/.gitconfig", "~/.config/git/config")


def runs_later(target: Target, _: Places) -> str | None:
    if target.zone is Zone.REMOTE:
        return _on_another_host(target) if target.login and target.op is not Op.MODE else None
    folder = f"/{target.key}/" if target.zone is Zone.UNKNOWN else f"{target.key}/"
    if target.zone is not Zone.TEMP and not target.name.endswith(".sample"):
        if "/.git/hooks/" in folder or ("/.git/modules/" in folder and "/hooks/" in folder):
            return "where git's hooks live"
        if folder[:-1].endswith(_GIT_SETTINGS):
            return "git's settings, which can make it run programs"
    if target.zone is Zone.SYSTEM and in_system_folder(target.key):
        return "in a system folder"
    if target.op is Op.MODE:
        return None
    if folder.startswith(_STARTUP):
        return "a start-up file"
    return "where SSH keeps its keys and settings" if folder.startswith("~/.ssh/") else None


def _on_another_host(target: Target) -> str | None:
    """A relative path starts in the login's home. `/opt` and `/var` are where applications are deployed."""
    folder = f"{target.key}/" if target.key.startswith(("/", "~")) else f"~/{target.key}/"
    if "/.ssh/" in folder:
        return "where SSH keeps its keys and settings on another host"
    if folder.startswith(_STARTUP):
        return "a start-up file on another host"
    return "in a system folder of another host" if folder.startswith(_SYSTEM_ELSEWHERE) else None
