"""The step in `.cursor/environment.json` that installs the guard on a cloud agent's machine."""

import json
import re
import shlex
from collections.abc import Collection
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from guard.agents.cursor import ENVIRONMENT as ENVIRONMENT
from guard.install.editor import Editor
from guard.install.git import git
from guard.jsonc import Json, KeyPath, value_at
from guard.model import GuardError
from guard.secrets import find_credential

# Ubuntu ships `venv` without `ensurepip`. The system's own pip then fills the environment.
_HEAD = '(venv="$HOME/.local/share/guard" source='
_TAIL = (
    '; { python3 -m venv --clear "$venv" && "$venv/bin/pip" install -q "$source"'
    ' || python3 -m pip --python "$venv/bin/python" install -q "$source"; }'
    ' && mkdir -p "$HOME/.local/bin" && ln -sf "$venv"/bin/guard* "$HOME/.local/bin")'
)
_ARCHIVES = (".whl", ".tar.gz", ".zip")
_SCP_STYLE = re.compile(r"([\w.-]++@[\w.-]++):/?(.+)")


def install_step(source: str) -> str:
    return _HEAD + shlex.quote(source) + _TAIL


def add_step(editor: Editor, source: str) -> list[str]:
    """It goes first: what is there may change directory or exit."""
    editor.ensure(("install",), "")
    before = str(editor.get(("install",)))
    head, step, tail = _split(before)
    after = head + install_step(source) + (tail if step or not tail.strip() else f" && {tail}")
    if after != before:
        editor.set(("install",), after)
    if editor.original is not None:
        return []
    return [
        f"{editor.path}: Cursor prefers this file to an environment in its dashboard. If you have one, copy it here."
    ]


def remove_step(editor: Editor, created: Collection[KeyPath]) -> list[str]:
    head, step, tail = _split(str(editor.get(("install",))))
    if step:
        editor.set(("install",), head + tail.removeprefix(" && ") if tail else head.removesuffix(" && "))
        editor.prune(created)
    return []


def lacks_step(path: Path) -> bool:
    """The file exists and nothing in it hints at the guard, which a script or an image might install."""
    return path.is_file() and b"guard" not in path.read_bytes()


def _split(script: str) -> tuple[str, str, str]:
    """What stands before the guard's step, the step, and what follows it."""
    start = script.find(_HEAD)
    if start < 0 or (end := script.find(_TAIL, start)) < 0:
        return "", "", script
    return script[:start], script[start : end + len(_TAIL)], script[end + len(_TAIL) :]


def requirement(source: str) -> str:
    """`source` as pip takes it: a repository's address in any of git's spellings becomes `git+…`."""
    source = source.strip()
    if not source or source.startswith("-") or not source.isprintable():
        raise GuardError("--source must be a git URL, or the URL of a wheel")
    if "://" not in source and (scp := _SCP_STYLE.fullmatch(source)):
        source = f"ssh://{scp[1]}/{scp[2]}"
    try:
        url = urlsplit(source)
    except ValueError as error:
        raise GuardError(f"--source is not a URL: {error}") from None
    if find_credential(source) or (url.password and not url.password.startswith("${")):
        raise GuardError(f"the source URL holds a credential, which must not be committed in {ENVIRONMENT}")
    is_repository = url.scheme in ("https", "http", "ssh", "git", "file") and not url.path.endswith(_ARCHIVES)
    return f"git+{source}" if is_repository else source


def own_source() -> str:
    """The repository and commit that this copy was installed from, as its installer recorded them (PEP 610)."""
    try:
        origin: Json = json.loads(distribution("hook-guard").read_text("direct_url.json") or "{}")
    except (PackageNotFoundError, ValueError):
        origin = None
    url, commit = value_at(origin, "url"), value_at(origin, "vcs_info", "commit_id")
    if isinstance(url, str) and value_at(origin, "dir_info") is not None:
        # A clone's own commit may never have been pushed, so take the last one that its remote is known to have.
        clone = unquote(urlsplit(url).path)
        url = git(clone, "remote", "get-url", "origin") if git(clone, "rev-parse", "--show-prefix") == "" else None
        commit = git(clone, "merge-base", "HEAD", "@{upstream}") or git(clone, "rev-parse", "origin/HEAD")
    if not isinstance(url, str) or not commit:
        raise GuardError("this copy was not installed from a git URL; name one with --source URL")
    return f"{requirement(f'file://{url}' if url.startswith('/') else url)}@{commit}"
