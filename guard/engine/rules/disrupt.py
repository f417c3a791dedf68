"""Taking the machine, or the user's session on it, out of service."""

from guard.effects import Extent
from guard.engine.access import Target
from guard.engine.places import SYSTEM_FOLDERS, Places, Zone, in_system_folder
from guard.engine.rule import Rule
from guard.model import RuleId, Verdict
from guard.programs.access import WRITING, Op
from guard.project.locate import within

_OTHER_ROOTS = ("/home", "/users", "/dev")


def _permissions(target: Target, places: Places) -> str | None:
    if target.real or target.zone in (Zone.PROJECT, Zone.TEMP, Zone.UNKNOWN):
        return None
    key = target.key.removesuffix("/*").rstrip("/")
    if not key:
        return "the root of the file system"
    if target.extent is Extent.ONE:
        return None
    if key == "~" or (target.zone is not Zone.REMOTE and within(places.home, target.path)):
        return "a whole home folder"
    # Deeper down, a container's folders are often the application's own.
    vital = key in SYSTEM_FOLDERS if target.zone is Zone.REMOTE else in_system_folder(key) or key in _OTHER_ROOTS
    return "a system folder" if vital else None


def _kernel_switch(target: Target, _: Places) -> str | None:
    return "which commands the kernel" if target.key in ("/proc/sysrq-trigger", "/sys/power/state") else None


RULES = (
    Rule(
        RuleId.SYSTEM_DISRUPT,
        Verdict.ASK,
        stops="Shutdown, killing every process or a vital one, wiping the crontab, removing accounts, turning off the "
        "firewall, stopping a service as root on another host, and "
        "recursive `chown` or `chmod` of system folders.",
        remedy="Act only on what you started, as in `kill 4711`, or say why the machine needs this.",
        matches=("shutdown -h now", "systemctl reboot", "kill -9 -1", "crontab -r", "chown -R nobody /etc"),
        passes=("kill -1 4711", "pkill -f 'vite dev'", "crontab -l", "systemctl status ssh", "chown -R app build"),
        paths={Op.MODE: _permissions} | dict.fromkeys(WRITING, _kernel_switch),
    ),
)
