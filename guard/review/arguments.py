"""Which changes to a server's arguments and variables are known to tighten. Any other may loosen."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from guard.audit.launching import NO, YES, unsafe_variables
from guard.audit.quoting import quoted
from guard.configs.launch import split_command
from guard.configs.server import Server
from guard.configs.variables import REFERENCE, with_defaults
from guard.programs.secrets import redact_words
from guard.secrets import name_words, names_a_credential, secrets_in_words, secrets_under
from guard.text import shorten

_ON, _OFF = f"(?:=(?:{'|'.join(YES)}))?", f"=(?:{'|'.join(NO)})"
_PREFIX = r"(?:(?!no-|not-|non-|disable|skip|ignore|bypass)[a-z0-9]++-){0,3}"
_SAFE = r"read-?only|restricted|safe-mode|dry-run|lockdown|(?:no|disable)-(?:writes?|delete|destructive)"
_RISKY = (
    r"(?:allow|enable)-(?:write|insert|update|delete|ddl|exec|all|sensitive|unsafe|dangerous|unrestricted)[\w-]*"
    r"|privileged|insecure|no-sandbox|unrestricted|yolo|(?:dangerous|unsafe)[\w-]*"
)
_RESTRAINT = re.compile(
    rf"{_PREFIX}(?:(?:{_SAFE})(?:-mode|-tools)?{_ON}|(?:{_RISKY}){_OFF}|(?:mode|access)=(?:read-?only|restricted|safe))"
    r"|cap-drop=.+|network=none|security-opt=no-new-privileges"
)
_LICENCE = re.compile(rf"{_PREFIX}(?:{_RISKY}){_ON}|cap-add=.+")
_LIMITING = frozenset(
    "allow allowed deny denied block blocked exclude excluded only readonly restrict restricted limit max mode "
    "root roots tools toolsets scope scopes disable disabled safe sandbox filter verify require dry".split()
)
_NEUTRAL = ("-y", "--yes", "-q", "--quiet", "--rm", "--")


def _meaning(setting: str) -> str:
    name, equals, value = setting.lower().partition("=")
    return f"{name.lstrip('-').replace('_', '-')}{equals}{value}"[:200]


def _restrains(setting: str) -> bool:
    return bool(_RESTRAINT.fullmatch(_meaning(setting)))


def _licenses(setting: str) -> bool:
    return bool(_LICENCE.fullmatch(_meaning(setting)))


def loosened_command(old: Server, new: Server) -> Iterator[tuple[str, str]]:
    """Each change, after some text on its line."""
    (checks_before, was), (checks, now) = (_without_launcher(server) for server in (old, new))
    if checks_before is not None and checks is None:
        yield new.command or "", "it no longer starts through guard launch"
    elif checks_before is not None and checks is not None:
        for option in sorted({name for name, _ in checks - checks_before if name.startswith("--allow")}):
            yield option, f"guard launch lets more through with {option}"
        pin_before, pin = (
            {each for each in side if not each[0].startswith("--allow")} for side in (checks_before, checks)
        )
        if "--pinned" in dict(pin_before) and pin != pin_before:
            yield "launch", "guard launch no longer holds it to the same pin"
    pinned = _newly_pinned(old, new)
    before, after = _items([pinned.get(word, word) for word in was]), _items(now)
    for tag, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        removed, added = before[start:end], after[first:last]
        if tag != "equal" and not _only_tightens(removed, added, before[:start], after):
            shown = [_shown(removed, was), _shown(added, now)]
            how = (
                f'"{shown[0]}" becomes "{shown[1]}"'
                if all(shown)
                else f'"{"".join(shown)}" is {"added" if added else "removed"}'
            )
            yield added[0].partition("=")[2] or added[0] if added else "args", f"in its command, {how}"


def _shown(items: Sequence[str], words: Sequence[str]) -> str:
    """A secret may be known only by the `words` around it."""
    safe = dict(zip(words, redact_words(words), strict=True))
    parts = ((item, *item.partition("=")) for item in items)
    return shorten(
        " ".join(safe.get(item) or name + equals + safe.get(value, value) for item, name, equals, value in parts), 120
    )


def _without_launcher(server: Server) -> tuple[set[tuple[str, str]] | None, list[str]]:
    """The options of a leading `guard launch`, and the words after them."""
    words = [*split_command(server.command or ""), *server.args]
    if words[:2] != ["guard", "launch"] or "--" not in words:
        return None, words
    end = words.index("--")
    return {item.partition("=")[::2] for item in _items(words[2:end])}, words[end + 1 :]


def _newly_pinned(old: Server, new: Server) -> dict[str, str]:
    """The packages that floated, each with the exact version that it now has."""
    before, after = ([package for launch in server.launches for package in launch.packages] for server in (old, new))
    exact = {p.name: p.spec for p in after if not p.floats and re.fullmatch(r"(?:sha256:)?[\w.+-]+", p.version)}
    return {package.spec: exact[package.name] for package in before if package.floats and package.name in exact}


def _items(words: Sequence[str]) -> list[str]:
    """With a long option joined to the word after it, so that `--a b` and `--a=b` are the same."""
    items: list[str] = []
    for before, word in pairwise(["", *words]):
        is_switch = before in _NEUTRAL or ((_restrains(before) or _licenses(before)) and word.lower() not in YES + NO)
        if before.startswith("--") and "=" not in before and not word.startswith("-") and not is_switch:
            items[-1] += f"={word}"
        elif word not in _NEUTRAL:
            items.append(word)
    return items


def _only_tightens(removed: Sequence[str], added: Sequence[str], earlier: Sequence[str], after: Sequence[str]) -> bool:
    # Only a list of folders can be told to shrink: after an option, a path may be one to leave out.
    are_folders = (
        not any(item.startswith("-") for item in earlier[-1:])
        and len(earlier) > 1
        and not any(word in item.lower() for item in earlier for word in ("exclude", "deny", "ignore", "block"))
    )

    def replaces(new: str, old: str) -> bool:
        same_option = new.startswith("-") and new.partition("=")[0] == old.partition("=")[0]
        narrows = (
            are_folders
            and _is_folder(old)
            and posixpath.normpath(new).startswith(posixpath.normpath(old).rstrip("/") + "/")
        )
        return (same_option and _restrains(new)) or narrows or is_secured(old, new) or new == f"{old}:ro"

    def is_safe_to_drop(item: str) -> bool:
        return _licenses(item) or (are_folders and _is_folder(item) and _is_folder(after[-1]))

    return all(
        (new.startswith("-") and _restrains(new)) or any(replaces(new, old) for old in removed) for new in added
    ) and all(is_safe_to_drop(old) or any(replaces(new, old) for new in added) for old in removed)


def _is_folder(item: str) -> bool:
    return item.startswith(("/", "~", "./", "${")) and "." not in item.rpartition("/")[2][1:]


def is_secured(old: str, new: str, name: str = "") -> bool:
    """Whether `new` is `old` over TLS, or with a reference in place of a literal secret."""
    if new == old:
        return True
    secrets = [found.value for found in (secrets_under(name, old) if name else secrets_in_words([old]))]
    for secret in secrets:
        old = old.replace(secret, "\0")
    if secrets and new == with_defaults(new):
        old, new = REFERENCE.sub("\0", old), REFERENCE.sub("\0", new)
    return new in (old, old.replace("http://", "https://", 1), old.replace("ws://", "wss://", 1))


def loosened_values(kind: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Variables or headers, by name alone: a value may be a secret."""
    for name, value in new.items():
        if not _restrains(f"{name}={value}") and not (name in old and is_secured(old[name], value, name)):
            yield name, f"the {kind} {quoted(name)} is {'changed' if name in old else 'set'}"
    for name, value in old.items():
        is_limit = _restrains(f"{name}={value}") or not _LIMITING.isdisjoint(name_words(name))
        is_risk = _licenses(f"{name}={value}") or names_a_credential(name) or any(unsafe_variables({name: value}))
        if name not in new and is_limit and not is_risk:
            yield "", f"the {kind} {quoted(name)}, which may be a limit, is removed"
