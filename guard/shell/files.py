"""What is in the files that a text may run: what it has written to them itself, and what the disk holds."""

from collections.abc import Callable, Sequence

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
    if stored is None:
        return written
    context.fuel += len(stored)  # as for the text itself
    return stored + (written or "")


def any_text(call: ShellCall, path: str, context: Context) -> str | None:
    written = context.content(call, path)
    return written if written is not None or context.disk is None else _stored(call, path, context, context.disk.text)


def entered(context: Context, path: str, arguments: Sequence[str], entry: str = "") -> ScriptFile | None:
    """None for a script that runs itself in a way that has been followed already."""
    file, outer = ScriptFile(context.holes.spelled(path), entry, context.within), context.within
    if outer and any((each.path, each.entry) == (file.path, entry) for each in outer.chain):
        way = (path, entry, frozenset(word if is_known(word) else "" for word in arguments))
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
    context.bytes_read += len(text or "")
    if text and context.bytes_read > _MAX_READ:
        context.give_up(f"it runs more than {_MAX_READ // MIB} MiB of scripts")
        return None
    return text and without_marks(text).replace("\0", "")
