"""What a configured command really starts, once wrappers such as `cmd /c` and `env` are taken off."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from guard.configs.endpoint import is_web_url
from guard.configs.packages import Package, parse_package
from guard.configs.scripts import commands_in
from guard.frozen import lazy
from guard.programs.spec import Starts
from guard.programs.starts import LaunchScript, Option, StartLine, is_runner, is_shell, program_name, script_of, use_of

_MAX_DEPTH = 12
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "c:/windows/system32")
# Packages that relay stdio to the URL in their arguments.
_BRIDGES = frozenset("mcp-remote mcp-proxy supergateway mcp-remote-client mcp-proxy-for-aws".split())


@dataclass(frozen=True)
class Launch:
    command: str
    args: tuple[str, ...]
    """Without those that belong to `inner`."""
    env: Mapping[str, str] = field(default_factory=dict)
    """What wrappers, or a container's `-e`, set."""
    key: str = ""
    """The runner and its subcommands, such as `uv run`, if the catalogue knows it."""
    runner: Starts | None = None
    options: tuple[Option, ...] = ()
    target: str = ""
    """The package, image or script that the runner starts."""
    rest: tuple[str, ...] = ()
    """The server's own arguments."""
    inline: bool = False
    """The config itself holds the code."""
    inner: tuple["Launch", ...] = ()
    """What this one starts in turn."""

    @property
    def in_container(self) -> bool:
        return self.runner is not None and self.runner.kind in ("image", "container")

    @lazy
    def program(self) -> str:
        """The name of what serves in the end, without folder or version."""
        if self.runner and self.runner.kind in ("npm", "python", "image"):
            return parse_package(self.runner.kind, self.target).name.lower()
        return program_name(self.target or self.command)

    @property
    def packages(self) -> list[Package]:
        """What is downloaded in order to start."""
        if not (runner := self.runner) or self.inline:
            return []
        named = self.values(*runner.packages.split()) or [self.target]
        extras = [spec for value in self.values(*runner.extras.split()) for spec in _requirements(value)]
        return [
            *(parse_package(runner.kind, spec) for spec in named if spec),
            *(parse_package("python", spec) for spec in extras),
        ]

    @property
    def is_bridge(self) -> bool:
        return self.program.rpartition("/")[2].replace("_", "-") in _BRIDGES

    @property
    def urls(self) -> list[str]:
        """The remote servers that a bridge such as `mcp-remote` relays to."""
        words = (word.partition("=")[2] if word.startswith("-") else word for word in self.rest)
        return list(filter(is_web_url, words)) if self.is_bridge else []

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names and value is not None]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def chain(self, *, containers: bool = True) -> Iterator["Launch"]:
        """This launch and all that it starts; without `containers`, only those that run on the host."""
        yield self
        for inner in self.inner if containers or not self.in_container else ():
            yield from inner.chain(containers=containers)


def unwrap(command: str, args: Sequence[str], depth: int = 0) -> Launch:
    args = tuple(args)
    if depth > _MAX_DEPTH:
        return Launch(command, args, inline=True)
    if script := script_of(command, args):
        return _script(command, args, script, depth)
    use = use_of(command, args)
    if use and use.row.kind == "wrapper" and use.is_neutral:
        settings = list(takewhile(lambda word: use.row.assigns and "=" in word[1:], use.operands))
        if words := use.operands[use.row.skip + len(settings) :]:
            inner = unwrap(words[0], words[1:], depth + 1)
            return _through(command, replace(inner, env={**_assignments(settings), **inner.env}))
    is_read = use and use.row.kind not in ("wrapper", "cmd", "powershell")
    return _delegating(_by_runner(command, args, use) if use and is_read else Launch(command, args, rest=args), depth)


def unwrap_line(line: str) -> Launch:
    """A command line that a client hands to a shell."""
    return unwrap("sh", ("-c", line))


def _script(command: str, args: tuple[str, ...], script: LaunchScript, depth: int) -> Launch:
    commands, plain = commands_in(script)
    steps = tuple(unwrap("env", words, depth + 1) for words in commands)
    # In PowerShell a bare word may be any cmdlet, so only a known runner counts as a plain command.
    if plain and (steps[0].key or not (use := use_of(command, args)) or use.row.kind != "powershell"):
        return _through(command, steps[0])
    return Launch(command, args, inline=True, inner=steps)


def _through(wrapper: str, inner: Launch) -> Launch:
    """Only the system's own wrapper leaves no trace: `./tools/env` may do anything."""
    folder, slash, _ = wrapper.replace("\\", "/").rpartition("/")
    is_system = (folder.lower() if ":" in folder else folder or slash) in _SYSTEM_FOLDERS
    return inner if is_system else Launch(wrapper, (), inner=(inner,))


def _by_runner(command: str, args: tuple[str, ...], use: StartLine) -> Launch:
    launch = Launch(command, args, {}, use.key, use.row, use.options, "".join(use.operands[:1]), use.operands[1:])
    loaded = (launch.target, *launch.values("--import", "--loader", "--experimental-loader", "--preload"))
    shell_entry = any(is_shell(program_name(entry)) for entry in launch.values("--entrypoint"))
    inline = (
        launch.has(*use.row.code.split())
        or (launch.key, launch.target) == ("deno", "eval")
        or any(text.startswith("data:") for text in loaded if use.row.kind == "script")
        or (shell_entry and "-c" in launch.rest)
    )
    return replace(launch, env=_assignments(launch.values("-e", "--env") if launch.in_container else ()), inline=inline)


def _assignments(words: Iterable[str]) -> dict[str, str]:
    return {name: value for name, equals, value in (word.partition("=") for word in words) if equals}


def _delegating(launch: Launch, depth: int) -> Launch:
    """`launch` with the command among its arguments, if it has one, moved to `inner`."""
    rest, kind = launch.rest, launch.runner.kind if launch.runner else None
    if launch.inline:
        return launch
    if kind in ("npm", "python", "command") and is_runner(launch.program):
        # `npx tsx server.ts`, `uv run python server.py`
        words, rest = (launch.program, *rest), ()
    elif (start := _start_of_command(rest)) is not None:
        # `op run -- npx server`, `docker exec box node server.js`
        words, rest = rest[start:], rest[:start]
    else:
        return launch
    own = launch.args[: len(launch.args) - len(launch.rest) + len(rest)]
    # As in `sudo A=1 node server.js`.
    env = {**launch.env, **_assignments(word for word in rest if not word.startswith("-"))}
    return replace(launch, args=own, env=env, rest=rest, inner=(unwrap(words[0], words[1:], depth + 1),))


def _start_of_command(words: Sequence[str]) -> int | None:
    for position, word in enumerate(words[:-1]):
        before = words[position - 1] if position else ""
        is_value = before.startswith("-") and "=" not in before and before not in ("--", "-e", "--exec", "--command")
        if not is_value and is_runner(program_name(word)):
            return position
    return None


def _requirements(value: str) -> list[str]:
    """`a,b==1` is two requirements; `a>=1,<2` and `a[x,y]` are one."""
    return [value] if any(c in value for c in "[<>") else value.split(",")


def split_command(command: str) -> list[str]:
    """The words of a `command` that holds a whole command line, which some clients accept."""
    text = command.strip()
    first = text.partition(" ")[0]
    is_path_with_spaces = any(c in first for c in "/\\") and first[0] not in "\"'" and " -" not in text
    if first == text or (is_path_with_spaces and not is_runner(program_name(first)) and "|" not in text):
        return [text]
    try:
        return shlex.split(text.replace("\\", "\\\\")) or [text]
    except ValueError:
        return text.split()


def unwrap_configured(command: str, args: Sequence[str]) -> Launch:
    first, *more = split_command(command)
    if more and not commands_in(LaunchScript(command))[1] and not script_of(first, (*more, *args)):
        return unwrap_line(f"{command} {shlex.join(args)}")
    return unwrap(first, (*more, *args))
