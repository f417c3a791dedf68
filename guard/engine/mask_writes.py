"""Stops an agent from saving the mask that it was shown over the value that the mask stood for."""

import re
from collections.abc import Iterator

from guard.effects import Effects
from guard.engine.dotenvs import known_secrets
from guard.model import MAX_PAYLOAD, Action, GuardError, Match, McpCall, Shell, Verdict, Write
from guard.policy.layers import Policy
from guard.project.locate import Project
from guard.secrets import MASKED, names_a_credential
from guard.secrets.dotenv import text_of
from guard.secrets.masking import mask
from guard.secrets.names import is_dotenv
from guard.text import read_bytes

RULE = "results.secrets"
_REASON = (
    f"this call would write {MASKED} into a file in place of a value, and the real one would be lost. Edit only "
    "the lines that hold no mask, refer to the value by a variable, or ask the user to put it in."
)
_PROSE = (".md", ".mdx", ".rst", ".adoc")
_CONTEXT = 80
_AS_VALUE = re.compile(
    r"""(?:(?P<name>[\w.-]++)\\?["']?\]?[ \t]*(?P<joint>:=|=>|=|:)[ \t]*|(?P<call>\w++)\()(?P<quote>\\?["'`])?\Z"""
    r"|(?:Bearer |Basic |://(?:[^\s/]*:)?|--(?:password|token) )\Z"
)
_ABOUT_MASKS = re.compile(r"(?i)mask|redact|placeholder|expect|assert|replace|contain|include|equal|toBe|match|count")


def written_mask(action: Action, effects: Effects, project: Project, policy: Policy) -> Match | None:
    """Text that only speaks of the mask passes, and so does a mask that the file holds already."""
    texts = _with_mask(action)
    if not texts or policy.result_secrets == "off":
        return None
    paths = [str(effect.path) for effect in effects.files if effect.kind == "write"]
    paths = [path for path in paths if not path.startswith("/dev/")]
    if isinstance(action, McpCall) and not paths and "file" in action.tool.lower():
        paths = [""]  # A file in a remote repository.
    if any(_loses_value(text, path, project) for path in paths for text in texts):
        return policy.default(RULE, Verdict.DENY, _REASON, '"results": {"secrets": "off"}')
    return None


def _with_mask(action: Action) -> list[str]:
    """Of the texts that it may write, those that hold the mask."""
    pending: list[object] = []
    if isinstance(action, Shell):
        pending.append(action.command)
    elif isinstance(action, Write):
        pending.append(action.content)
    elif isinstance(action, McpCall):
        pending.append(action.arguments)
    found = []
    for value in pending:
        if isinstance(value, str) and MASKED in value:
            found.append(value)
        elif isinstance(value, dict):
            pending += [inner for key, inner in value.items() if not str(key).startswith("old")]
        elif isinstance(value, list):
            pending += value
    return found


def _loses_value(text: str, path: str, project: Project) -> bool:
    present, name = _content(path), path.rpartition("/")[2].lower()
    shown = str(mask(present, known_secrets(project))[0])
    replaced, kept = set(_leads(shown)), set(_leads(present))
    for lead in set(_leads(text)):
        if lead in kept and shown == present:
            continue
        if any(lead.endswith(other) and (other or not lead) for other in replaced - kept):
            return True
        if lead not in kept and not name.endswith(_PROSE) and _is_value(lead, name):
            return True
    return False


def _leads(text: str) -> Iterator[str]:
    """What stands before each mask on its line."""
    return (before[-_CONTEXT:].rpartition("\n")[2].lstrip() for before in text.split(MASKED)[:-1])


def _is_value(lead: str, file: str) -> bool:
    if is_dotenv(file) or file.endswith((".pem", ".key")):
        return not lead.startswith("#")
    if not (found := _AS_VALUE.search(lead)):
        return False
    if not (name := found["name"] or found["call"]):
        return True
    if _ABOUT_MASKS.search(name):
        return False
    is_setting = found["name"] and (found["joint"] == "=" or found.start() == 0 or names_a_credential(name))
    return bool(found["quote"] or is_setting)


def _content(path: str) -> str:
    try:
        return text_of(read_bytes(path, MAX_PAYLOAD) or b"")
    except (GuardError, ValueError):
        return ""
