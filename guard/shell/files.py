"""What is in the files that a text may run: what it has written to them itself, and what the disk holds."""

from collections.abc import Callable

from guard.model import MIB
from guard.shell.call import Context, ShellCall, file_key, resolve
from guard.shell.command import ScriptFile
from guard.shell.disk import UnreadableError
from guard.shell.marks import inert, is_known, is_literal, without_marks

_MAX_READ = 2 * MIB


def script_text(call: ShellCall, path: str, context: Context) -> str | None:
    """The code that running a file would run, unless the file is trusted as it is."""
    written = context.content(call, path)
    stored = None if context.disk is None else _stored(call, path, context, context.disk.script)
    return written if stored is None else stored + (written or "")


def any_text(call: ShellCall, path: str, context: Context) -> str | None:
    written = context.content(call, path)
    return written if written is not None or context.disk is None else _stored(call, path, context, context.disk.text)


def entered(call: ShellCall, path: str, text: str, context: Context, entry: str = "") -> ScriptFile | None:
    """None for a script that runs itself in a way that has been followed already."""
    file, outer = ScriptFile(context.holes.spelled(path), entry, context.within), context.within
    if outer and any((each.path, each.entry) == (file.path, entry) for each in outer.chain):
        given = (*call.argv[1:], *(f"{name}={value}" for name, value in call.env.items()))
        way = (path, text, frozenset(word if is_known(word) else "" for word in given))
        if way in context.reentries:
            return None
        context.reentries.add(way)
    return file


def _stored(call: ShellCall, path: str, context: Context, read: Callable[[str], str | None]) -> str | None:
    origin = context.origins.get(file_key(call, path), resolve(call.cwd, path))
    if origin is None or call.remote or not is_literal(origin) or not context.afford(8):
        return None
    try:
        text = read(inert(origin))
    except UnreadableError as error:
        context.give_up(str(error))
        return None
    if text and origin not in context.sizes:
        context.sizes[origin] = len(text)
        if sum(context.sizes.values()) > _MAX_READ:
            context.give_up(f"it runs more than {_MAX_READ // MIB} MiB of scripts")
            return None
        context.fuel += len(text)  # as for the text itself
    if text and not context.afford(len(text) // 256):
        return None
    return text and without_marks(text).replace("\0", "")
