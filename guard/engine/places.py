"""Where a path lies: in the project, a temp folder, the home or elsewhere."""

import re
from enum import Enum, auto

from guard.project.locate import Project, within

TEMP_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp")
SYSTEM_FOLDERS = frozenset(
    "/etc /usr /bin /sbin /lib /lib32 /lib64 /boot /opt /var /snap /nix /sys /proc".split()
    + "/system /library /applications".split()
)
_MACOS_TEMP = ("/var/folders/", "/private/var/folders/")
_MACOS_ALIASES = ("/private/", "/system/volumes/data/")
_HOMES = ("/home/", "/users/")
_PACKAGE_CACHES = ("/var/cache/", "/var/lib/apt/lists")
_TRASH = re.compile(r"^~/\.trash/|^~/\.local/share/trash/|^/.*/\.trash(es|-\d+)/")
_DISPOSABLE = frozenset("node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .cache cache tmp".split())


class Zone(Enum):
    PROJECT = auto()
    TEMP = auto()
    HOME = auto()
    SYSTEM = auto()
    """Anywhere else on this machine."""
    REMOTE = auto()
    UNKNOWN = auto()


def temp_folder(path: str) -> str | None:
    """The temp folder that `path` is, or lies in."""
    if path.startswith(TEMP_FOLDERS):
        return next((folder for folder in TEMP_FOLDERS if within(path, folder)), None)
    if path.startswith(_MACOS_TEMP):
        # Each user has one, two random names down: /var/folders/zz/abc123/T.
        depth = 7 if path.startswith("/private") else 6
        return "/".join(names[:depth]) if len(names := path.split("/", depth)) >= depth else None
    return None


def in_system_folder(key: str) -> bool:
    return "/".join(key.split("/", 2)[:2]) in SYSTEM_FOLDERS


def in_trash(key: str) -> bool:
    """Whether a path is in the trash of macOS or of a Linux desktop, in the home or on another volume."""
    return bool(_TRASH.search(f"{key}/"))


def is_disposable(key: str) -> bool:
    """Whether a path that cannot be placed is in a folder that tools fill again by themselves."""
    return key.removesuffix("/*").rpartition("/")[2] in _DISPOSABLE or key.startswith(_PACKAGE_CACHES)


class Places:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.home = project.home
        self.trees = project.worktrees

    def tree_of(self, path: str) -> str | None:
        """The innermost work tree that `path` is, or lies in."""
        found = None
        for tree in self.trees:
            if within(path, tree) and (found is None or len(tree) > len(found)):
                found = tree
        return found

    def zone(self, path: str) -> Zone:
        """The innermost zone counts, so a home stays a home inside a temp folder."""
        if self.tree_of(path):
            return Zone.PROJECT
        temp = temp_folder(path)
        if self.home != "/" and within(path, self.home) and len(self.home) > len(temp or ""):
            return Zone.HOME
        return Zone.TEMP if temp else Zone.SYSTEM

    def key(self, path: str) -> str:
        """In lower case, with `~` for anyone's home and without the prefixes under which macOS mounts its folders."""
        key, home = path.lower(), self.home.lower()
        if home != "/" and within(key, home):
            return "~" + key[len(home) :]
        if key.startswith(_MACOS_ALIASES):
            key = key.removeprefix("/system/volumes/data").removeprefix("/private")
        if key.startswith(_HOMES):
            return "/".join(["~", *key.split("/", 3)[3:]])
        return "~" + key[len("/root") :] if within(key, "/root") else key

    def show(self, path: str) -> str:
        """As short as a reader can still place it."""
        root = self.project.root
        if root and path != root and within(path, root):
            return path[len(root) + 1 :]
        return self.from_home(path)

    def from_home(self, path: str) -> str:
        return "~" + path[len(self.home) :] if self.home != "/" and within(path, self.home) else path
