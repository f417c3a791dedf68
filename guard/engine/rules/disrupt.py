"""Taking the machine, or the user's session on it, out of service."""

from guard.effects import Extent
from guard.engine.access import Target
from guard.engine.places import SYSTEM_FOLDERS, Places, Zone, in_system_folder
from guard.project.locate import within

_OTHER_ROOTS = ("/home", "/users", "/dev")


def permissions(target: Target, places: Places) -> str | None:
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


def kernel_switch(target: Target, _: Places) -> str | None:
    return "which commands the kernel" if target.key in ("/proc/sysrq-trigger", "/sys/power/state") else None
