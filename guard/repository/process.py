"""Runs git for what its files do not give away cheaply.

Only commands that never look at a work tree's content belong here: `status`, `diff` and their kin run the repository's
filters, and no option switches those off.
"""

import os
from functools import cache

from guard.model import GuardError

SECONDS = 4
# The system's folders come first, since an agent can write to a project's folders on the PATH.
_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "-c", "core.untrackedCache=false")
# A partial clone would fetch a missing object, with a program of its own choice.
_ENVIRONMENT = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class GitError(GuardError):
    """Git is missing, failed, or took too long."""


@cache
def _program() -> str:
    for folder in (*_FOLDERS, *os.get_exec_path()):
        if folder.startswith("/") and os.access(path := f"{folder}/git", os.X_OK):
            return path
    raise GitError("git is not installed")


def run_git(folder: str, *arguments: str, stdin: bytes = b"", seconds: float = SECONDS) -> bytes:
    """What git prints when it is run in `folder`."""
    import subprocess  # most daemons never need it

    try:
        done = subprocess.run(
            [_program(), "--no-pager", *_SETTINGS, *arguments],
            cwd=folder,
            env=_ENVIRONMENT | {"HOME": os.path.expanduser("~"), "PATH": os.defpath},
            input=stdin,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {seconds:g} s in {folder}") from None
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git in {folder}: {error}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git failed in {folder}: {said or f'exit code {done.returncode}'}")
    return done.stdout
