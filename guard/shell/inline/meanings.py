"""What calls in inline code do, told as the shell commands that would do the same."""

import posixpath
import re
from collections.abc import Callable
from functools import partial

from guard.shell.command import Found
from guard.shell.inline.snippet import COMPUTED, Invocation, Snippet, Value
from guard.shell.marks import Hole, is_blank_but_for_holes, is_known, live

_URL = re.compile(rf"(?:https?|wss?|ftp)://(?!{COMPUTED})", re.IGNORECASE)
_METHODS = frozenset("get head post put patch delete options".split())
_SENT = frozenset("data json body files content params".split())
_OPENERS = _METHODS | frozenset(
    "request fetch stream open urlopen urlretrieve goto axios got ky superagent websocket eventsource connect curl_init"
    " read_csv read_json read_html read_excel read_parquet get_response post_form getstore download".split()
)

Meaning = Callable[[Snippet, Invocation], Value | None]


def run(snippet: Snippet, invocation: Invocation) -> None:
    """One string is shell text. More, or a list, are a program and its arguments."""
    call = snippet.call
    if {"cwd", "chdir"} & invocation.keywords.keys():
        call = call.inside(snippet.place(invocation.text(99, "cwd", "chdir")))
    words = invocation.flat or Invocation([invocation.keywords.get(name, ()) for name in ("cmd", "args")]).flat
    if not words or words[0].startswith(COMPUTED):
        return
    words = list(map(snippet.place, words))
    if is_blank_but_for_holes(words[0]) and snippet.context.holes.sources(words[0]):
        snippet.code = words[0]
    elif len(words) == 1 or (" " in words[0] and not words[0].startswith("/")):
        snippet.steps.append(call.script(" ".join(words)))
    else:
        snippet.steps.append(call.running(*words))


def run_first(snippet: Snippet, invocation: Invocation) -> None:
    run(snippet, Invocation(invocation.arguments[:1], invocation.keywords))


def run_process(snippet: Snippet, invocation: Invocation) -> Value | None:
    """As Python's `subprocess.run`."""
    captures = invocation.keywords.keys() & {"capture_output", "stdout"}
    return (output_of(run_first) if captures else run_first)(snippet, invocation)


def run_program(snippet: Snippet, invocation: Invocation) -> None:
    """A program and a list of its arguments, then perhaps options."""
    lists = [
        value for value in (*invocation.arguments[1:2], invocation.keywords.get("args")) if isinstance(value, tuple)
    ]
    run(snippet, Invocation([*invocation.arguments[:1], *lists], invocation.keywords))


def replace_process(snippet: Snippet, invocation: Invocation) -> None:
    """As `execv`, where the program's name is given twice."""
    run(snippet, Invocation([invocation.text(0), *invocation.flat[2:]]))


def spawn_process(snippet: Snippet, invocation: Invocation) -> None:
    """As `spawnv`, which takes a mode first."""
    replace_process(snippet, Invocation(invocation.arguments[1:]))


def evaluate(snippet: Snippet, invocation: Invocation) -> None:
    text = invocation.text(0)
    if is_blank_but_for_holes(text):
        snippet.code = text
    elif text != COMPUTED and snippet.context.afford(64 + len(text) // 8):
        snippet.follow(text, snippet)


def fork_without_end(snippet: Snippet) -> None:
    snippet.steps.append(snippet.call.script("fork() { fork | fork & }; fork"))


def on_first(command: str, *keywords: str) -> Meaning:
    return lambda snippet, invocation: snippet.on_paths(command, [invocation.text(0, *keywords)])


def on_each(command: str) -> Meaning:
    return lambda snippet, invocation: snippet.on_paths(command, invocation.flat)


def on_pair(command: str) -> Meaning:
    def meaning(snippet: Snippet, invocation: Invocation) -> None:
        paths = invocation.text(0, "src"), invocation.text(1, "dst")
        if paths != (COMPUTED, COMPUTED):
            snippet.steps.append(snippet.call.acting_as(*command.split(), "--", *map(snippet.place, paths)))

    return meaning


def open_file(snippet: Snippet, invocation: Invocation) -> str | None:
    mode, path = invocation.text(1, "mode"), invocation.text(0, "file")
    writes = len(mode) <= 4 and any(letter in mode for letter in "wax+")
    if not writes:
        return read_file(snippet, invocation)
    snippet.on_paths("tee -a" if "a" in mode else "tee", [path])
    return None


def read_file(snippet: Snippet, invocation: Invocation) -> str | None:
    path = invocation.text(0, "file")
    if _URL.match(path):
        return request(snippet, invocation)
    if path in ("0", "/dev/stdin", "php://stdin"):
        return standard_input(snippet, invocation)
    count = len(snippet.steps)
    snippet.on_paths("cat", [path])
    return snippet.hold(count)


def output_of(run: Meaning) -> Meaning:
    """For a function that returns what its command prints, always or if it is asked to."""

    def meaning(snippet: Snippet, invocation: Invocation) -> str | None:
        count = len(snippet.steps)
        run(snippet, invocation)
        return None if invocation.text(99, "stdio") == "inherit" else snippet.hold(count)

    return meaning


def show(snippet: Snippet, invocation: Invocation) -> None:
    snippet.show(invocation.arguments)


def same_content(snippet: Snippet, invocation: Invocation) -> str:
    """For a function that only changes the form of what it is given."""
    return snippet.holding(invocation.arguments)[:1] or snippet.derived(invocation.arguments)


def request(snippet: Snippet, invocation: Invocation, verb: str = "") -> str:
    """A URL that is written out, at least in part, is listed as the `curl` that would open it."""
    texts = [invocation.text(0, "url"), invocation.text(1)]
    url = next(filter(_URL.match, texts), "")
    given = invocation.text(99, "method") if "method" in invocation.keywords else texts[0] if url != texts[0] else verb
    if given.lower() not in _METHODS and given != COMPUTED:
        given = "post" if invocation.keywords.keys() & {"data", "json", "body"} else "get"
    snippet.show(
        [*invocation.arguments, *(value for name, value in invocation.keywords.items() if name in _SENT)], sent=True
    )
    if url:
        snippet.steps.append(snippet.call.acting_as("curl", "-X", snippet.unknown(given.upper()), snippet.unknown(url)))
    return snippet.made_by("curl", url or texts[0])


def download(snippet: Snippet, invocation: Invocation) -> None:
    request(snippet, invocation)
    snippet.on_paths("tee", [invocation.text(1, "filename")])


def requesting(name: str, invocation: Invocation) -> Meaning | None:
    """Clients are too many to list, but a function that is given a URL says by its name whether it opens it."""
    verb = name.rpartition(".")[2].lower()
    if verb in _OPENERS and (_URL.match(invocation.text(0, "url")) or _URL.match(invocation.text(1))):
        return partial(request, verb=verb)
    return None


def connect(scheme: str) -> Meaning:
    """To a host, as `http.client` does."""
    return lambda snippet, invocation: request(snippet, Invocation([f"{scheme}://{invocation.text(0, 'host')}/"]))


def change_mode(snippet: Snippet, invocation: Invocation) -> None:
    """Languages differ on whether the mode or the path comes first."""
    modes = [text for text in invocation.flat if text.removeprefix("0o").isdecimal()]
    if modes:
        octal = modes[0].removeprefix("0o") if modes[0].startswith("0") else f"{int(modes[0][:9]):o}"
        snippet.on_paths(f"chmod {octal}", [text for text in invocation.flat if text not in modes])


def change_folder(snippet: Snippet, invocation: Invocation) -> None:
    snippet.call = snippet.call.inside(snippet.place(invocation.text(0)))


def decode(snippet: Snippet, invocation: Invocation) -> str:
    source = snippet.derived(invocation.arguments)
    return snippet.made_by("base64", "-d") if source == COMPUTED else source


def standard_input(snippet: Snippet, invocation: Invocation) -> str:
    return snippet.context.holes.unknown("$(…)", snippet.stdin.sources) if snippet.stdin.sources else COMPUTED


def join_paths(snippet: Snippet, invocation: Invocation) -> str:
    return snippet.bounded(posixpath.join(*invocation.flat or ["."]))


def concatenate_paths(snippet: Snippet, invocation: Invocation) -> str:
    return snippet.bounded("/".join(invocation.flat))


def expand_home(snippet: Snippet, invocation: Invocation) -> str:
    path = invocation.text(0)
    for prefix in ("~", "$HOME", "${HOME}"):
        if path == prefix or path.startswith(prefix + "/"):
            return snippet.variable("HOME") + path[len(prefix) :]
    return path


def parent(snippet: Snippet, invocation: Invocation) -> str:
    path = invocation.text(0)
    if COMPUTED in path or not is_known(path):
        return COMPUTED
    return posixpath.dirname(posixpath.normpath(path)) if path.startswith("/") else posixpath.join(path, "..")


def first(snippet: Snippet, invocation: Invocation) -> Value:
    return invocation.arguments[0] if invocation.arguments else COMPUTED


def glob(snippet: Snippet, invocation: Invocation) -> tuple[str, ...]:
    return (live("/".join(invocation.flat)),)


def search(snippet: Snippet, invocation: Invocation) -> tuple[str, ...]:
    """As `rglob`, which looks at any depth."""
    name = invocation.text(1).rpartition("/")[2]
    if name == "*" or COMPUTED in invocation.text(0) + name:
        return (f"{invocation.text(0)}/{live(name)}",)
    return (snippet.context.holes.mark(Hole(invocation.text(0), found=Found(filtered=True, names=(name,)))),)


def environment(snippet: Snippet, invocation: Invocation) -> str:
    return snippet.setting(invocation.text(0))


def known(name: str) -> Meaning:
    return lambda snippet, invocation: snippet.variable(name)


def own_folder(snippet: Snippet, invocation: Invocation) -> str:
    return posixpath.dirname(snippet.file.path) if snippet.file else COMPUTED


def temp_folder(suffix: str = "") -> Meaning:
    return lambda snippet, invocation: snippet.variable("TMPDIR").rstrip("/") + suffix


delete = on_first("rm", "path")
delete_tree = on_first("rm -r", "path")
write_file = on_first("tee")
append_file = on_first("tee -a")
