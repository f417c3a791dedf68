"""Handing a shell to another host."""

from guard.programs.calls import ProgramCall, is_a
from guard.programs.catalogue import lookup
from guard.programs.flow import on_socket
from guard.programs.spec import Trait


def shell(call: ProgramCall) -> bool:
    command = call.command
    return on_socket(command) and not command.wraps and not command.script


def netcat(call: ProgramCall) -> bool:
    if any(is_a(source, Trait.SHELL) and source.code for source in call.command.stdin.sources):
        return True
    texts = [word.text for word in call.args]
    runs = any(text in ("--exec", "--sh-exec") or (text[:1] == "-" != text[1:2] and text[-1] in "ec") for text in texts)
    named = (lookup(text.rpartition("/")[2].partition(" ")[0]) for text in texts)
    return runs and any(program and Trait.SHELL in program.traits for program in named)


def socat(call: ProgramCall) -> bool:
    kinds = {text.partition(":")[0] for text in call.lowered}
    return any(kind.startswith(("tcp", "udp", "openssl")) for kind in kinds) and bool(kinds & {"exec", "system"})
