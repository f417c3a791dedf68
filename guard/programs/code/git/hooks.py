"""Ways to commit or push without the repository's hooks."""

from guard.programs.calls import ProgramCall
from guard.programs.code.git.settings import CONFIG_READS, settings_of
from guard.programs.patterns import OFF

_SHORT_FORM = ("am", "commit")
_OFF_WHEN_FALSE = ("HUSKY", "LEFTHOOK")
_OFF_WHEN_SET = (
    "HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE PREK_SKIP SKIP SKIP_HOOKS SKIP_SIMPLE_GIT_HOOKS".split()
)
_HOOK_FOLDERS = ("hook", "hooks", "husky")
_NO_HOOKS = ("no", "empty", "disable")


def _disables(key: str, value: str) -> bool:
    """Pointing git at a folder of hooks, as a project's set-up does, is not switching them off."""
    if key == "core.hookspath":
        parts = [part.lstrip(".") for part in value.lower().split("/")]
        return not any(part.endswith(_HOOK_FOLDERS) and not part.startswith(_NO_HOOKS) for part in parts)
    return key.startswith("hook.") and key.endswith(".enabled") and value.lower() in OFF


def skips(call: ProgramCall) -> bool:
    flags = ("--no-verify", "-n") if call.words[0].text.lower() in _SHORT_FORM else ("--no-verify",)
    given = [name for name, _ in call.arguments.options if name in flags or name == "--verify"]
    env = {name: word.text.lower() for name, word in call.command.env.items()}
    return (
        (bool(given) and given[-1] != "--verify")
        or any(env.get(name) in OFF for name in _OFF_WHEN_FALSE)
        or any(env.get(name) and env[name] not in OFF for name in _OFF_WHEN_SET)
        or any(_disables(key, value) for key, value in settings_of(call).items())
    )


def switches_off(call: ProgramCall) -> bool:
    match call.arguments.texts:
        case ("set", key, value, *_) | (key, value, *_) if not call.arguments.has(*CONFIG_READS):
            return _disables(key.lower(), value)
    return False
