"""What calls in inline code do, told as the shell commands that would do the same."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from guard.shell.call import NOTHING, Call, Context, Plan, Step
from guard.shell.command import Command, Found, Word
from guard.shell.marks import Hole, is_blank_but_for_holes, is_known, live

COMPUTED = "…"
"""Stands for a value that the code works out. It reads as an ordinary name, so only the text around it counts."""

_URL = re.compile(rf"(?:https?|wss?|ftp)://(?!{COMPUTED})", re.IGNORECASE)
_METHODS = frozenset("get head post put patch delete options".split())
_OPENERS = _METHODS | frozenset(
    "request fetch stream open urlopen urlretrieve goto axios got ky superagent websocket eventsource connect curl_init"
    " read_csv read_json read_html read_excel read_parquet get_response post_form getstore download".split()
)

Value = str | tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Invocation:
    arguments: Sequence[Value]
    keywords: Mapping[str, Value] = field(default_factory=dict)

    def text(self, position: int, *keywords: str) -> str:
        given = [*self.arguments[position : position + 1], *(self.keywords[k] for k in keywords if k in self.keywords)]
        return given[0] if given and isinstance(given[0], str) else COMPUTED

    @property
    def flat(self) -> list[str]:
        return [text for value in self.arguments for text in ((value,) if isinstance(value, str) else value)]


class Effects:
    """Collects what one piece of code does."""

    def __init__(self, call: Call, context: Context, follow: Callable[[str, "Effects"], None]) -> None:
        self.context = context
        self.argv, self.stdin = call.argv, call.stdin
        self.call = replace(call, stdin=NOTHING)
        self.follow = follow
        """Reads more code in the same language."""
        self.steps: list[Step] = []
        self.code: str | None = None

    def plan(self) -> Plan:
        return Plan(self.steps, code=self.code)

    def variable(self, name: str) -> str:
        known = {"HOME": self.context.home, "TMPDIR": "/tmp/", "PWD": self.call.cwd or COMPUTED}
        return self.call.env.get(name) or known.get(name, COMPUTED)

    def unknown(self, text: str) -> str:
        """For where a computed value decides, and must not pass for an ordinary name."""
        return text.replace(COMPUTED, self.context.holes.unknown(COMPUTED))

    def on_paths(self, command: str, paths: Sequence[str]) -> None:
        if command == "rm -r":
            paths = list(map(self.unknown, paths))
        if literal := [path for path in paths if path and set(path) - {"/"} != {COMPUTED}]:
            self.steps.append(self.call.acting_as(*command.split(), "--", *literal))

    def made_by(self, program: str, argument: str) -> str:
        """A value that is what `program` would print."""
        source = Command((Word(program), self.context.holes.word(argument)), program, None)
        return self.context.holes.unknown(f"$({program} …)", (source,))

    def derived(self, values: Sequence[Value]) -> str:
        """The result of an unknown operation. It still comes from a download if an ingredient does."""
        holes = self.context.holes
        return next(
            (text for text in values if isinstance(text, str) and holes.get(text) and holes.sources(text)), COMPUTED
        )

    def bounded(self, text: str) -> str:
        return text if len(text) < 256 or self.context.afford(len(text) // 256) else COMPUTED


Effect = Callable[[Effects, Invocation], Value | None]


def run(effects: Effects, invocation: Invocation) -> None:
    """One string is shell text. More, or a list, are a program and its arguments."""
    call = effects.call.inside(
        invocation.text(99, "cwd", "chdir") if {"cwd", "chdir"} & invocation.keywords.keys() else None
    )
    words = invocation.flat or Invocation([invocation.keywords.get("args", ())]).flat
    if not words or words[0].startswith(COMPUTED):
        return
    if is_blank_but_for_holes(words[0]) and effects.context.holes.sources(words[0]):
        effects.code = words[0]
    elif len(words) == 1 or " " in words[0]:
        effects.steps.append(call.script(" ".join(words)))
    else:
        effects.steps.append(call.running(*words))


def run_first(effects: Effects, invocation: Invocation) -> None:
    run(effects, Invocation(invocation.arguments[:1], invocation.keywords))


def run_program(effects: Effects, invocation: Invocation) -> None:
    """A program and a list of its arguments, then perhaps options."""
    lists = [value for value in invocation.arguments[1:2] if isinstance(value, tuple)]
    run(effects, Invocation([*invocation.arguments[:1], *lists], invocation.keywords))


def replace_process(effects: Effects, invocation: Invocation) -> None:
    """As `execv`, where the program's name is given twice."""
    run(effects, Invocation([invocation.text(0), *invocation.flat[2:]]))


def spawn_process(effects: Effects, invocation: Invocation) -> None:
    """As `spawnv`, which takes a mode first."""
    replace_process(effects, Invocation(invocation.arguments[1:]))


def evaluate(effects: Effects, invocation: Invocation) -> None:
    text = invocation.text(0)
    if is_blank_but_for_holes(text):
        effects.code = text
    elif text != COMPUTED and effects.context.afford(64 + len(text) // 8):
        effects.follow(text, effects)


def fork_without_end(effects: Effects) -> None:
    effects.steps.append(effects.call.script("fork() { fork | fork & }; fork"))


def on_first(command: str, *keywords: str) -> Effect:
    return lambda effects, invocation: effects.on_paths(command, [invocation.text(0, *keywords)])


def on_each(command: str) -> Effect:
    return lambda effects, invocation: effects.on_paths(command, invocation.flat)


def on_pair(command: str) -> Effect:
    def effect(effects: Effects, invocation: Invocation) -> None:
        paths = invocation.text(0, "src"), invocation.text(1, "dst")
        if paths != (COMPUTED, COMPUTED):
            effects.steps.append(effects.call.acting_as(*command.split(), "--", *paths))

    return effect


def open_file(effects: Effects, invocation: Invocation) -> str | None:
    mode, path = invocation.text(1, "mode"), invocation.text(0, "file")
    writes = len(mode) <= 4 and any(letter in mode for letter in "wax+")
    if not writes:
        return read_file(effects, invocation)
    effects.on_paths("tee -a" if "a" in mode else "tee", [path])
    return None


def read_file(effects: Effects, invocation: Invocation) -> str | None:
    path = invocation.text(0, "file")
    if _URL.match(path):
        return request(effects, invocation)
    if path in ("0", "/dev/stdin", "php://stdin"):
        return standard_input(effects, invocation)
    effects.on_paths("cat", [path])
    return None


def request(effects: Effects, invocation: Invocation, verb: str = "") -> str:
    """A URL that is written out, at least in part, is listed as the `curl` that would open it."""
    texts = [invocation.text(0, "url"), invocation.text(1)]
    url = next(filter(_URL.match, texts), "")
    given = invocation.text(99, "method") if "method" in invocation.keywords else texts[0] if url != texts[0] else verb
    if given.lower() not in _METHODS and given != COMPUTED:
        given = "post" if invocation.keywords.keys() & {"data", "json", "body"} else "get"
    if url:
        effects.steps.append(effects.call.acting_as("curl", "-X", effects.unknown(given.upper()), effects.unknown(url)))
    return effects.made_by("curl", url or texts[0])


def requesting(name: str, invocation: Invocation) -> Effect | None:
    """Clients are too many to list, but a function that is given a URL says by its name whether it opens it."""
    verb = name.rpartition(".")[2].lower()
    if verb in _OPENERS and (_URL.match(invocation.text(0, "url")) or _URL.match(invocation.text(1))):
        return partial(request, verb=verb)
    return None


def connect(scheme: str) -> Effect:
    """To a host, as `http.client` does."""
    return lambda effects, invocation: request(effects, Invocation([f"{scheme}://{invocation.text(0, 'host')}/"]))


def change_mode(effects: Effects, invocation: Invocation) -> None:
    """Languages differ on whether the mode or the path comes first."""
    modes = [text for text in invocation.flat if text.removeprefix("0o").isdecimal()]
    if modes:
        octal = modes[0].removeprefix("0o") if modes[0].startswith("0") else f"{int(modes[0][:9]):o}"
        effects.on_paths(f"chmod {octal}", [text for text in invocation.flat if text not in modes])


def change_folder(effects: Effects, invocation: Invocation) -> None:
    effects.call = effects.call.inside(invocation.text(0))


def decode(effects: Effects, invocation: Invocation) -> str:
    source = effects.derived(invocation.arguments)
    return effects.made_by("base64", "-d") if source == COMPUTED else source


def standard_input(effects: Effects, invocation: Invocation) -> str:
    return effects.context.holes.unknown("$(…)", effects.stdin.sources) if effects.stdin.sources else COMPUTED


def join_paths(effects: Effects, invocation: Invocation) -> str:
    return effects.bounded(posixpath.join(*invocation.flat or ["."]))


def concatenate_paths(effects: Effects, invocation: Invocation) -> str:
    return effects.bounded("/".join(invocation.flat))


def expand_home(effects: Effects, invocation: Invocation) -> str:
    path = invocation.text(0)
    for prefix in ("~", "$HOME", "${HOME}"):
        if path == prefix or path.startswith(prefix + "/"):
            return effects.variable("HOME") + path[len(prefix) :]
    return path


def parent(effects: Effects, invocation: Invocation) -> str:
    path = invocation.text(0)
    if COMPUTED in path or not is_known(path):
        return COMPUTED
    return posixpath.dirname(posixpath.normpath(path)) if path.startswith("/") else posixpath.join(path, "..")


def first(effects: Effects, invocation: Invocation) -> Value:
    return invocation.arguments[0] if invocation.arguments else COMPUTED


def glob(effects: Effects, invocation: Invocation) -> tuple[str, ...]:
    return (live("/".join(invocation.flat)),)


def search(effects: Effects, invocation: Invocation) -> tuple[str, ...]:
    """As `rglob`, which looks at any depth."""
    name = invocation.text(1).rpartition("/")[2]
    if name == "*" or COMPUTED in invocation.text(0) + name:
        return (f"{invocation.text(0)}/{live(name)}",)
    return (effects.context.holes.mark(Hole(invocation.text(0), found=Found(filtered=True, names=(name,)))),)


def environment(effects: Effects, invocation: Invocation) -> str:
    return effects.variable(invocation.text(0))


def known(name: str) -> Effect:
    return lambda effects, invocation: effects.variable(name)


def temp_folder(suffix: str = "") -> Effect:
    return lambda effects, invocation: effects.variable("TMPDIR").rstrip("/") + suffix


delete = on_first("rm", "path")
delete_tree = on_first("rm -r", "path")
write_file = on_first("tee")
append_file = on_first("tee -a")
