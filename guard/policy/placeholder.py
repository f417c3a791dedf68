"""While a command runs, a sandbox on Linux keeps an empty read-only file where the command must not create one."""

import os
import stat
from pathlib import Path


def is_placeholder(path: str | Path) -> bool:
    """A file that is half saved is writable, and git checks out none that is not."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size and not status.st_mode & 0o222
