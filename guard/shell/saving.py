"""Keeps track of the files that a text writes, in case it goes on to run them."""

from guard.shell.call import Context, ShellCall, file_key, resolve


def save(call: ShellCall, path: str, text: str, context: Context, *, append: bool = False) -> None:
    """What was there and has not run yet is kept, since this write may lie in a branch that is not taken."""
    key = file_key(call, path)
    before = (context.content(call, path) or "") if append or key not in context.ran else ""
    context.files[key] = before + "\n" * bool(before and not append) + text
    context.ran.discard(key)
    if not append:
        context.origins[key] = None


def copy(call: ShellCall, source: str, target: str, context: Context) -> None:
    if (text := context.content(call, source)) is not None:
        save(call, target, text, context)
    key = file_key(call, source)
    context.origins[file_key(call, target)] = context.origins.get(key, resolve(call.cwd, source))
