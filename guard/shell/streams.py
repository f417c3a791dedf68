"""Redirections, and joining what several commands print."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from guard.shell.call import NOTHING, Context, ShellCall, Stream, is_stdin
from guard.shell.command import Command, Redirect
from guard.shell.expansion import Expander
from guard.shell.grammar.tree import HereDocument, Redirection

_NEAREST = 16
_MAX_PROGRAMS = 64


@dataclass(slots=True)
class Wiring:
    """What a command's redirections come to."""

    inputs: dict[str, Stream]
    """By descriptor."""
    redirects: list[Redirect] = field(default_factory=list)
    saved_to: str | None = None
    """The file that takes its standard output."""
    appends: bool = False

    @property
    def stdin(self) -> Stream:
        return self.inputs["0"]


def wire(redirections: Sequence[Redirection], call: ShellCall, expander: Expander, *, piped: bool = False) -> Wiring:
    wiring = Wiring({"0": call.stdin})
    holes = expander.context.holes
    for redirection in redirections:
        target = redirection.target
        if isinstance(target, HereDocument):
            text = expander.reread(target.body) if target.expands else target.body
        elif redirection.operator == "<<<":
            text = expander.text(target) + "\n"
        else:
            for path in expander.words(target):
                _open(wiring, redirection, path, call, expander.context)
            continue
        wiring.inputs[redirection.descriptor or "0"] = Stream(text, sources=holes.sources(text))
    if wiring.saved_to == "/dev/null":
        copies = piped or sum(redirect.takes_output for redirect in wiring.redirects) > 1
        if copies and expander.as_zsh():  # zsh sends the output to every place that is named
            wiring.redirects, wiring.saved_to = [replace(each, mutes=False) for each in wiring.redirects], None
    return wiring


def _open(wiring: Wiring, redirection: Redirection, path: str, call: ShellCall, context: Context) -> None:
    operator, descriptor = redirection.operator, redirection.descriptor
    if operator == "<&":
        unknown = NOTHING if path == "-" else Stream(context.holes.unknown("<&" + path))
        wiring.inputs[descriptor or "0"] = wiring.inputs.get(path, unknown)
        return
    takes_output = descriptor in ("", "1") and operator[0] != "<"
    if takes_output and wiring.saved_to == "/dev/null":
        wiring.redirects, wiring.saved_to = [replace(each, mutes=False) for each in wiring.redirects], None
    if takes_output and operator == ">&" and path == "2":
        path = "/dev/stderr"
    if operator == ">&" and (descriptor not in ("", "1") or not path.strip("0123456789-")):
        return
    target = context.holes.word(path)
    if operator[0] == "<":
        wiring.redirects.append(Redirect("read", target))
        wiring.inputs[descriptor or "0"] = wiring.stdin if is_stdin(path) else _file(path, call, context)
    if operator != "<":
        appends = operator.endswith((">>", "<>"))
        wiring.redirects.append(
            Redirect("append" if appends else "write", target, takes_output and path == "/dev/null", takes_output)
        )
        if takes_output and path not in ("/dev/stdout", "/dev/stderr", "/dev/fd/1"):
            wiring.saved_to, wiring.appends = path, appends


def _file(path: str, call: ShellCall, context: Context) -> Stream:
    text = context.content(call, path)
    hole = context.holes.get(path)
    if hole and text is not None:
        lines = text.split("\n")[:-1]
        if lines and all((line := context.holes.get(path)) and line.found for path in lines):
            return Stream(sources=hole.sources, paths=tuple(lines))
        return Stream(None if context.holes.get(text) else text, sources=hole.sources)
    if text is None or context.holes.get(text):
        return Stream(file=path, sources=context.holes.sources(text or ""))
    return Stream(text, path, context.holes.sources(text))


def joined(streams: Sequence[Stream], context: Context) -> Stream:
    if len(streams) == 1:
        return streams[0]
    sources = limited([source for stream in reversed(streams) for source in stream.sources], context)
    if streams and all(stream.paths is not None for stream in streams):
        return Stream(sources=sources, paths=tuple(path for stream in streams for path in stream.paths or ()))
    if streams and all(stream.text is None for stream in streams):
        return Stream(sources=sources)
    pieces = [context.read(stream) + "\n" * (stream.text is None) for stream in streams]
    return Stream("".join(pieces), sources=sources)


def limited(sources: Sequence[Command], context: Context) -> tuple[Command, ...]:
    """The nearest few, and beyond those one run of each program."""
    distinct = tuple(dict.fromkeys(sources))
    if len(distinct) <= _NEAREST:
        return distinct
    others = tuple({source.name: source for source in distinct[_NEAREST:]}.values())
    if len(others) > _MAX_PROGRAMS:
        context.give_up(f"more than {_MAX_PROGRAMS} programs feed one command")
    return distinct[:_NEAREST] + others[:_MAX_PROGRAMS]
