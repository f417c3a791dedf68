"""Git commands that lose uncommitted work, or the history that could bring work back."""

from guard.programs.calls import ProgramCall
from guard.programs.code.git.checkout import overwrites_paths
from guard.programs.code.git.settings import settings_of
from guard.programs.patterns import OFF

_AT_ONCE = ("now", "all")


def resets(call: ProgramCall) -> bool:
    modes = [name for name, _ in call.arguments.options if name in ("--hard", "--merge", "--soft", "--mixed", "--keep")]
    return bool(modes) and modes[-1] in ("--hard", "--merge")


def cleans(call: ProgramCall) -> bool:
    return call.on("--force", "-f") or settings_of(call).get("clean.requireforce", "").lower() in OFF


def checks_out(call: ProgramCall) -> bool:
    return call.on("--force", "-f") or overwrites_paths(call)


def restores(call: ProgramCall) -> bool:
    has_paths = bool(call.arguments.operands) or call.arguments.has("--pathspec-from-file", "--patch", "-p")
    return has_paths and (call.on("--worktree", "-W") or not call.on("--staged", "-S"))


def branch(call: ProgramCall) -> str | None:
    forced = call.on("--force", "-f")
    if call.on("--remotes", "-r"):
        return None  # The next fetch brings a remote-tracking branch back.
    if call.on("-D") or (forced and call.on("--delete", "-d")):
        return "deletes a branch, merged or not"
    return "moves a branch off its commits" if forced and not call.arguments.has("--move", "-m") else None


def collects_at_once(call: ProgramCall) -> bool:
    expiries = [value for key, value in settings_of(call).items() if key.startswith("gc.") and "expire" in key]
    return any(expiry in _AT_ONCE for expiry in (*expiries, *(word.text for word in call.arguments.values("--prune"))))


def deletes_refs(call: ProgramCall) -> bool:
    stdin = call.command.stdin
    fed = [word.text for source in stdin.sources for word in source.args] + ([stdin.text.text] if stdin.text else [])
    return call.on("-d") or (call.on("--stdin") and any("delete " in text for text in fed))
