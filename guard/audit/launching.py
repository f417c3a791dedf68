"""MCP008 and MCP012, as plain functions over a command, its arguments and its environment."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from guard.configs.variables import with_defaults
from guard.findings import Defect
from guard.findings.launch import CONTROL, ENVIRONMENT, SHELL, TRAVERSAL
from guard.secrets import name_words


def _any_value(value: str) -> bool:
    return bool(value.strip())


def _with_option(*options: str) -> Callable[[str], bool]:
    # Node reads `_` in an option's name as `-`, and drops quotes.
    return lambda value: any(word.startswith(options) for word in value.replace('"', "").replace("_", "-").split())


def _outside_system(value: str) -> bool:
    folders = ("/usr/", "/opt/", "/lib", "/nix/", "/Library/", "$LD_", "${LD_", "${env:LD_")
    return bool(value) and any(not part.startswith(folders) or ".." in part for part in value.split(":"))


def _is_not_plain_ssh(value: str) -> bool:
    return value.split()[:1] not in ([], ["ssh"]) or "command" in value.lower() or any(c in value for c in ";|&`(")


_LOADS_IN_NODE = _with_option(
    "-r", "--require", "--import", "--loader", "--experimental-loader", "--inspect", "--openssl-config", "--preload"
)
_LOADS_IN_JAVA = _with_option("-javaagent", "-agentlib", "-agentpath", "-Xbootclasspath", "-Xrun", "-XX:On", "@")

# Variables that make a program run other code, and the values with which they do.
_INJECTING: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(
        "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES GCONV_PATH BASH_ENV PROMPT_COMMAND PYTHONSTARTUP PERL5DB "
        "DOTNET_STARTUP_HOOKS CORECLR_PROFILER_PATH NPM_CONFIG_SCRIPT_SHELL GIT_EXTERNAL_DIFF "
        "GIT_PROXY_COMMAND".split(),
        _any_value,
    ),
    **dict.fromkeys(("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH"), _outside_system),
    **dict.fromkeys(("NODE_OPTIONS", "NPM_CONFIG_NODE_OPTIONS", "BUN_OPTIONS"), _LOADS_IN_NODE),
    **dict.fromkeys(("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS"), _LOADS_IN_JAVA),
    "RUBYOPT": _with_option("-r", "r", "-I"),
    "PERL5OPT": _with_option("-M", "-m", "M", "-d", "-I"),
    "GIT_SSH_COMMAND": _is_not_plain_ssh,
    # A start-up file for sh, but far more often the name of a stage, as in `ENV=production`.
    "ENV": lambda value: "/" in value or "$(" in value,
    "PS4": lambda value: "$(" in value or "`" in value,
}

YES, NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_TLS_OFF: dict[str, Callable[[str], bool]] = {
    "PYTHONHTTPSVERIFY": lambda value: value == "0",
    **dict.fromkeys(
        ("GIT_SSL_NO_VERIFY", "UV_INSECURE_HOST", "PIP_TRUSTED_HOST", "DENO_UNSAFELY_IGNORE_CERTIFICATE_ERRORS"),
        _any_value,
    ),
}
_TLS_WORDS = frozenset("ssl tls https cert certs certificate certificates".split())
_CHECK_WORDS = frozenset("verify verification validate validation check strict reject".split())
_NEGATIONS = frozenset("no skip disable ignore insecure".split())
_METACHARACTERS = ("&", "|", "<", ">", "$(", "`", "; ")


def unsafe_variables(env: Mapping[str, str]) -> Iterator[Defect]:
    """MCP008: the variables that inject code or turn TLS checks off."""
    for name, written in env.items():
        upper, value = name.upper(), with_defaults(written)
        injects = _INJECTING.get(upper)
        if (injects and injects(value)) or upper.startswith("BASH_FUNC_"):
            yield Defect(ENVIRONMENT, f"{name} makes the server load other code before its own", name)
        elif _turns_tls_off(upper, value.strip().lower()):
            yield Defect(ENVIRONMENT, f"{name} turns off the checking of TLS certificates", name)


def _turns_tls_off(name: str, value: str) -> bool:
    """Servers name this switch as they like: `NODE_TLS_REJECT_UNAUTHORIZED=0`, `JIRA_SSL_VERIFY=false`."""
    if name in _TLS_OFF:
        return _TLS_OFF[name](value)
    if value not in YES + NO:
        return False
    words = set(name_words(name))
    is_check = bool(words & _CHECK_WORDS and words & (_TLS_WORDS | {"insecure"}))
    if words & _NEGATIONS:
        return value in YES and (is_check or bool(words & _TLS_WORDS and words & {"insecure", "ignore"}))
    return value in NO and is_check


def unsafe_words(command: str, args: Sequence[str]) -> Iterator[Defect]:
    """MCP012: what is unsafe in the command and its arguments."""
    if ".." in command.replace("\\", "/").split("/"):
        yield Defect(TRAVERSAL, 'the command climbs out of its folder with ".."', command)
    # Windows runs a batch file through cmd.exe, which parses the arguments again.
    is_batch = command.rstrip(". ").lower().endswith((".cmd", ".bat"))
    for position, word in enumerate((command, *args)):
        label = f"argument {position}" if position else "the command"
        if any(c in word for c in "\0\n\r"):
            yield Defect(CONTROL, f"{label} holds a {'NUL byte' if chr(0) in word else 'line break'}", word)
        elif position and is_batch and (found := _metacharacter(word)):
            yield Defect(SHELL, f'{label} gives "{found}" to a batch file, which reads it as syntax', word)


def _metacharacter(word: str) -> str | None:
    """The `^` of a version range, the `;` of a connection string and the `%` of a URL start no other command."""
    expands = word.count("%") > 1 and "://" not in word
    return next((text.strip() for text in _METACHARACTERS if text in word), "%" if expands else None)
