"""A server's fingerprint: what runs, in a line that holds no secret and that no other program shares.

What chooses the code is spelled out. Where that cannot be told from the rest, a digest stands for all of it.
"""

import hashlib
import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from guard.configs.endpoint import parse_endpoint
from guard.configs.launch import Launch
from guard.configs.variables import HOME, REFERENCE, WORKSPACE, name_of, names_in, with_folders
from guard.programs.spec import Starts
from guard.secrets import MASK, names_a_credential, redact_settled, secrets_in_words, without_userinfo

# Variables that decide where a program or a package comes from.
_SOURCE_VARIABLES = frozenset(
    "PATH HOME XDG_CONFIG_HOME NODE_PATH PYTHONPATH PYTHONHOME PYTHONUSERBASE VIRTUAL_ENV CLASSPATH RUBYLIB PERL5LIB "
    "LD_LIBRARY_PATH DYLD_LIBRARY_PATH ZDOTDIR DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG CONTAINER_HOST GOPROXY GOFLAGS "
    "JSR_URL".split()
)
_TOOL_PREFIXES = ("NPM_CONFIG_", "PNPM_", "YARN_", "BUN_", "COREPACK_", "UV_", "PIP_", "PIPX_", "GIT_CONFIG")
_NEUTRAL_WORDS = frozenset(
    "TOKEN AUTHTOKEN PASSWORD USERNAME YES LOGLEVEL TIMEOUT PROGRESS NOTIFIER FUND AUDIT COLOR QUIET MODE TLS".split()
)
# Packages, modules and scripts whose arguments choose the server: all of them belong to the fingerprint.
_LAUNCHERS = frozenset(
    "@smithery/cli smithery mcp fastmcp supergateway mcp-proxy mcpo @modelcontextprotocol/inspector debugpy uvicorn "
    "dotenv dotenv-cli @dotenvx/dotenvx cross-env env-cmd envmcp concurrently nodemon vite-node jiti esno zx nx turbo "
    "npm pnpm yarn pip pipx uv runpy pdb cprofile timeit coverage watch task run".split()
)
_RUNTIME_IMAGES = frozenset("node python deno bun uv ruby php perl bash".split())
# After an image, any other first word may replace the image's command.
_SERVE_WORDS = frozenset("stdio serve server start mcp".split())


def digest(words: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(words)).encode()).hexdigest()[:32]


def of_url(url: str) -> str:
    if not (endpoint := parse_endpoint(url)):
        return f"url:{digest([without_userinfo(url)])}"
    if not endpoint.host:
        return f"socket:{_word(url)}"
    host = f"[{endpoint.host}]" if endpoint.known and ":" in endpoint.host else endpoint.host
    address = f"{host}:{endpoint.port}" if endpoint.port else host
    defaulted = [f"${{{name}}}" for name in endpoint.variables if name not in names_in(address)]
    return "host:" + " ".join(map(_word, (address, *defaulted)))


def of_launch(launch: Launch, env: Mapping[str, str], cwd: str | None = None, env_file: str | None = None) -> str:
    """`env`, `cwd` and `env_file` are the config's own. They count only where they can change what runs."""
    # Not merged: a wrapper's PATH would hide the one by which the wrapper itself was found.
    variables = {*env.items(), *(pair for step in launch.chain() for pair in step.env.items())}
    parts = [_describe(launch)]
    used = {*names_in(parts[0]), *(name for step in launch.chain() for name in _hidden_variables(step))}
    for name, value in sorted(variables):
        if _chooses_source(name):
            plain = without_userinfo(value)
            is_private = names_a_credential(name) or redact_settled(plain) != plain
            parts.append(_word(f"{name}={digest([plain]) if is_private else plain}"))
        elif name in used:
            parts.append(_word(f"${name}") + f"={digest(_without_secrets([f'{name}={value}']))}")
    if cwd and with_folders(cwd, home="~", workspace=".").rstrip("/") != "." and _depends_on_folder(launch):
        parts.append(_word(f"cwd={cwd}"))
    if env_file:
        parts.append(_word(f"envFile={env_file}"))
    return " ".join(parts)


def of_smuggled(args: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """The variables through which a shell could be handed a second command, as `%X%` or `${X@P}` would."""
    line = " ".join(word for word in args if any(text in word for text in ("%", "${", "$["))).lower()
    names = (name for name, value in sorted(env.items()) if any(text in value for text in ("&", "|", "$(", "`")))
    return [f"{_word(f'${name}')}={digest([env[name]])}" for name in names if _is_expanded(name.lower(), line)]


def _is_expanded(name: str, line: str) -> bool:
    """The client's own `${NAME}` and `${env:NAME}` are filled in once, and not parsed again."""
    return name in line.replace(f"${{{name}}}", "").replace(f"${{env:{name}}}", "")


def of_script(launch: Launch) -> str:
    return digest(_without_secrets(launch.args))


def _describe(launch: Launch) -> str:
    runner = launch.runner
    if launch.inline:
        return f"{_label(launch)}:inline={of_script(launch)}"
    if runner is None:
        text = f"exec:{_word(launch.command)}"
        arguments = launch.args
    else:
        options = [
            name if value is None else f"{name}={value}"
            for name, value in launch.options
            if name in runner.listed and _changes_program(runner, name, value)
        ]
        text = f"{_label(launch)}:{' '.join(map(_word, filter(None, (*options, launch.target))))}"
        unsure = any(name not in runner.listed for name, _ in launch.options)
        arguments = launch.args if unsure else launch.rest if _arguments_choose(launch, runner) else ()
    if arguments:
        text += f" args={digest(_without_secrets(arguments))}"
    return " > ".join((text, *map(of_url, launch.urls), *map(_describe, launch.inner)))


def _label(launch: Launch) -> str:
    """`npx`, `uv-run`, `docker`. A program that is named by its path keeps it."""
    command = launch.command
    if not any(c in command for c in "/\\"):
        command = command.lower().removesuffix(".exe").removesuffix(".cmd")
    is_image = launch.runner is not None and launch.runner.kind == "image"
    return _word("-".join([command, *([] if is_image else launch.key.split()[1:])]))


def _changes_program(runner: Starts, option: str, value: str | None) -> bool:
    return option not in runner.neutral or (
        option in runner.interpreter.split() and any(c in (value or "") for c in "/\\$")
    )


def _arguments_choose(launch: Launch, runner: Starts) -> bool:
    if launch.inner or runner.kind == "container" or launch.has("--entrypoint") or launch.program in _LAUNCHERS:
        return True
    if runner.kind == "command":
        return not launch.target.endswith(".py")
    if runner.kind == "image":
        replaces = any(not word.startswith("-") and word not in _SERVE_WORDS for word in launch.rest[:1])
        return replaces or launch.program.rpartition("/")[2] in _RUNTIME_IMAGES
    # A bridge's URL, or the target itself, may come from a variable.
    variable = REFERENCE.match(launch.target)
    return (launch.is_bridge and not launch.urls) or bool(variable and name_of(variable) not in HOME | WORKSPACE)


def _hidden_variables(launch: Launch) -> Iterator[str]:
    """The variables in arguments that a digest may stand for."""
    if launch.inline or launch.runner is None or _arguments_choose(launch, launch.runner):
        for word in launch.args:
            yield from names_in(word)


def _chooses_source(name: str) -> bool:
    upper = name.upper()
    is_tool_setting = upper.startswith(_TOOL_PREFIXES) and upper.rpartition("_")[2] not in _NEUTRAL_WORDS
    return upper in _SOURCE_VARIABLES or is_tool_setting


def _depends_on_folder(launch: Launch) -> bool:
    is_script = launch.runner is not None and launch.runner.kind == "script" and not launch.options
    is_relative = "/" in launch.command[1:] and not launch.command.startswith("/")
    return is_relative or not (launch.in_container or (is_script and launch.target.startswith("/")))


def _without_secrets(words: Sequence[str]) -> list[str]:
    """So that a new password is not a new program, and so that a digest cannot be used to guess one."""
    words = list(words)
    for found in secrets_in_words(words):
        # In a script, anything with more punctuation could be code.
        if all(c.isalnum() or c in "-_.+/=@!" for c in found.value):
            words[found.position] = words[found.position].replace(found.value, MASK, 1)
    return words


def _word(text: str) -> str:
    """One word that cannot be taken for two. A credential in it gives way to its digest."""
    text = without_userinfo(text)
    for found in secrets_in_words([text]):
        text = text.replace(found.value, f"[{digest([found.value])}]")
    return shlex.quote(text) if text in (">", "+") or any(c.isspace() or c in "'\"" for c in text) else text
