"""Redis commands and MongoDB scripts that wipe data."""

import re
from collections.abc import Sequence
from functools import lru_cache

from guard.programs.calls import ProgramCall, calls_of
from guard.programs.flow import sources_of
from guard.programs.inputs import piped_text, spelled_out
from guard.shell.command import Command

_REDIS_WIPES = [
    wipe.split() for wipe in ("flushall", "flushdb", "flush_all", "cluster reset", "function flush", "shutdown nosave")
]
_REDIS_RELAYS = frozenset(("redis:cli", "redis", "redis:connect", "6379", "11211"))
_REDIS_DELETES = ("del", "unlink")
_WIPES_KEYS = "wipes the store's keys"

# Possessive, and a string or comment that is never closed runs to the end, so this cannot backtrack.
_SCRIPT_NOISE = re.compile(
    r"""
    "(?>(?:[^"\\]++|\\.?)*)"? | '(?>(?:[^'\\]++|\\.?)*)'? | //[^\n]*+ | /\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)? | \s++
    """,
    re.VERBOSE | re.DOTALL,
)
_MONGO_WIPES = {
    "drops a database": (".dropDatabase(", "Command({dropDatabase:"),
    "drops a collection": (".drop(", ".dropCollection(", "Command({drop:"),
    "drops users or roles": (".dropUser(", ".dropRole(", ".dropAllUsers(", ".dropAllRoles("),
    "deletes every document of a collection": tuple(
        f".{method}({everything}" for method in ("deleteMany", "remove") for everything in ("{})", "{},", ")")
    ),
    "overwrites every document of a collection": (".updateMany({},",),
}


def redis(call: ProgramCall) -> str | None:
    arguments = call.arguments
    words = [text.lower() for text in arguments.texts]
    if arguments.has("--cluster") and words[:1] == ["call"]:
        words = words[2:]
    if words and words[0] in _REDIS_DELETES:
        every_key = any(map(_lists_every_key, sources_of(arguments.operands)))
        return _WIPES_KEYS if every_key else None
    lines = (
        [words] if words else [line.split() for text in piped_text(call.command) for line in text.lower().splitlines()]
    )
    return _WIPES_KEYS if any(map(_wipes_redis, lines)) else None


def relayed(call: ProgramCall) -> str | None:
    """A hosting CLI's Redis prompt, or a bare connection to Redis or Memcached."""
    if _REDIS_RELAYS.isdisjoint(word.text for word in call.args):
        return None
    lines = (line.split() for text in piped_text(call.command) for line in text.lower().splitlines())
    return _WIPES_KEYS if any(map(_wipes_redis, lines)) else None


def _wipes_redis(words: Sequence[str]) -> bool:
    words = [word.strip("\"';") for word in words]
    if words[:1] == ["eval"]:
        script = "".join(words[1:]).replace('"', "'").replace(" ", "")
        return any(f"call('{name}'" in script for name in ("flushall", "flushdb")) or (
            "call('keys','*')" in script and any(f"call('{name}'" in script for name in _REDIS_DELETES)
        )
    return any(words[: len(wipe)] == wipe for wipe in _REDIS_WIPES)


def _lists_every_key(source: Command) -> bool:
    calls = calls_of(source)
    if not calls or calls[0].program.name != "redis-cli":
        return False
    arguments = calls[0].arguments
    if arguments.has("--scan"):
        return all(pattern.text == "*" for pattern in arguments.values("--pattern"))
    return [text.lower() for text in arguments.texts] == ["keys", "*"]


@lru_cache(maxsize=16)
def destructive_script(script: str) -> str | None:
    """For the MongoDB shell's JavaScript."""
    code = _SCRIPT_NOISE.sub(_keep_method_name, script).replace("[drop]", ".drop")
    code = code.replace("[dropDatabase]", ".dropDatabase")
    return next((phrase for phrase, calls in _MONGO_WIPES.items() if any(call in code for call in calls)), None)


def _keep_method_name(noise: re.Match[str]) -> str:
    """A string may be a key, as in `runCommand({"drop": "users"})`. Any other stands as a placeholder."""
    text = noise[0]
    if text[0] not in "\"'":
        return ""
    return text[1:-1] if text[1:-1] in ("drop", "dropDatabase") else "_"


def mongo(call: ProgramCall) -> str | None:
    arguments = call.arguments
    scripts = [*spelled_out(arguments.values("--eval")), *piped_text(call.command)]
    return next(filter(None, map(destructive_script, scripts)), None)
