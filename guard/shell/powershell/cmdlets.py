"""What PowerShell's common cmdlets do, told as the shell commands that would do the same."""

import re
from collections.abc import Callable

from guard.shell.call import by_name
from guard.shell.grammar import tree
from guard.shell.grammar.simple import unquoted
from guard.shell.grammar.tree import Block, Node, Quoted, Redirection, Substitution, Token
from guard.shell.powershell.binding import Bound, Cmdlet, NotPlainError, Stage, as_path, parameter
from guard.shell.powershell.values import Words

_LOOKING = re.compile(
    r"(?:get|test|measure|group|compare|convertto|convertfrom|split|find|wait)-(?!.*(?:secret|credential|token|key))\w++"
    r"|write-(?:debug|verbose|information|progress)|format-(?:table|list|wide)|out-(?:string|null|host)|start-sleep"
    r"|clear-host|set-strictmode|new-(?:guid|timespan|temporaryfile)|invoke-(?:pester|scriptanalyzer)"
    r"|ft|fl|fw|measure|group|gcm|gps|gsv|gm|cls|oh|gv|gmo|ghy|gjb"
)
_ACTING = re.compile(
    r"(?:add|clear|connect|copy|disable|disconnect|dismount|enable|enter|export|format|get|grant|import|initialize"
    r"|install|invoke|mount|move|new|out|publish|register|remove|rename|reset|restart|restore|revoke|save|select|send|set"
    r"|start|stop|suspend|unblock|uninstall|unregister|update|write)-\w++"
    r"|set|sv|nv|sal|nal|ipmo|icm|ii|sajb|si|sp|rp|cli|clp|spsv|sasv|etsn|nsn|ndr|ihy|r|mp|rnp|rv|clv|ipal|nmo|epal"
)
"""Cmdlets and aliases that are in no row below."""
_ALSO_PROGRAMS = frozenset("rm rmdir cp mv cat ls mkdir tee kill sort curl wget".split())
_DRIVE = re.compile(r"([A-Za-z]{2,}+):")
_FILTERS = "filter include exclude"
_LINES: Words = ((Quoted(("%s\\n",)),),)


def translate(stage: Stage) -> tuple[Node, bool]:
    """The node, and whether what it passes on are files."""
    if not stage.arguments:
        return Block(stage.blocks), False
    first = stage.arguments[0][0]
    name = unquoted(first).lower() if all(isinstance(part, str | Quoted) for part in first) else ""
    name = name.rpartition("\\")[2] if name.startswith("microsoft.powershell.") else name
    if not name and not re.search(r"[/\\][\w.-]++\Z", unquoted(first)):
        raise NotPlainError("a command whose name is computed")
    cmdlet = _CMDLETS.get(name) or (_QUIET if _LOOKING.fullmatch(name) else None)
    if name in _ALSO_PROGRAMS and not _is_cmdlet(name, stage):
        cmdlet = None
    if stage.blocks and not (cmdlet and cmdlet.lenient):
        raise NotPlainError("a script block")
    if not cmdlet and _ACTING.fullmatch(name):
        raise NotPlainError(f"`{unquoted(first)[:40]}`")
    if not cmdlet:
        words = tuple(_for_a_program(word) for argument in stage.arguments for word in argument)
        return tree.Simple(0, stage.written, (), words, stage.redirections), False
    bound = cmdlet.bind(stage)
    node = bound.run("true", *bound.values.values()) if "whatif" in bound else cmdlet.does(bound)
    if stage.redirections:
        node = tree.Redirected(stage.written, node, stage.redirections)
    lists_files = cmdlet.does in (_list, _item) and not _drive(bound)
    of_files = lists_files or (stage.of_files and cmdlet in (_NARROWS, _SORTS))
    return tree.StandIn(stage.written, node), of_files


def _is_cmdlet(name: str, stage: Stage) -> bool:
    """On Windows these names are aliases, and elsewhere programs. The arguments show which is meant."""
    options = [found[1] for argument in stage.arguments if (found := parameter(argument))]
    try:
        bound = _CMDLETS[name].bind(stage)
    except NotPlainError:
        return False
    if options:
        return any(option[0].isupper() and len(option) > 2 and option[1:].islower() for option in options) or all(
            len(option) > 3 for option in options
        )
    return not bound.values or name in ("rm", "cat")


def _for_a_program(word: Token) -> Token:
    return as_path(word) if unquoted(word).startswith((".\\", "..\\", "~", "$")) else word


def _drive(bound: Bound) -> str:
    """`Env:` and its kin hold no files."""
    drives = {found[1].lower() for word in bound["path"] if (found := _DRIVE.match(unquoted(word)))}
    if drives - {"env", "variable", "alias", "function"} or (drives and len(bound["path"]) > 1):
        raise NotPlainError("a drive that holds no files")
    return "".join(drives)


def _on_paths(bound: Bound, command: str, *after: Words) -> Node:
    """The paths are given, picked by a filter, or piped in."""
    if "filter" in bound or "include" in bound:
        return bound.run(*_search(bound), "-exec", command, "-- {}", *after, ((Quoted((";",)),),))
    if "path" not in bound and bound.stage.piped:
        return bound.run("xargs -I {}", command, "-- {}", *after)
    return bound.run(command, "--", bound.paths(), *after)


def _search(bound: Bound) -> tuple[str | Words, ...]:
    names = (*bound.each("-name", "filter"), *bound.each("-name", "include"))
    either = tuple(word for at in range(0, len(names), 2) for word in (("-o",), *names[at : at + 2]))[1:]
    tests = ((Quoted(("(",)),), *either, (Quoted((")",)),)) if either else ()
    return "find", bound.paths() or ".", "" if "recurse" in bound else "-maxdepth 1", tests


def _environment(bound: Bound) -> Node:
    name = unquoted(bound["path"][0]).partition(":")[2].strip("\\/").upper()
    return bound.run("printenv", name if name.isidentifier() else "") if _drive(bound) == "env" else bound.run("true")


def _list(bound: Bound) -> Node:
    return _environment(bound) if _drive(bound) else bound.run(*_search(bound))


def _item(bound: Bound) -> Node:
    return _environment(bound) if _drive(bound) else bound.run("ls -d --", bound.paths())


def _read(bound: Bound) -> Node:
    return _environment(bound) if _drive(bound) else _on_paths(bound, "cat")


def _remove(bound: Bound) -> Node:
    return bound.run("true") if _drive(bound) else _on_paths(bound, "rm -r" if "recurse" in bound else "rm")


def _written(bound: Bound, printer: Node, paths: Words, *, append: bool = False) -> Node:
    if _drive(bound) or not paths:
        raise NotPlainError("this kind of write")
    operator = ">>" if append or "append" in bound else ">"
    writes = (tree.Redirected(bound.stage.written, printer, (Redirection("", operator, path),)) for path in paths)
    return Block(tuple(writes))


def _write(*, append: bool = False) -> Callable[[Bound], Node]:
    def does(bound: Bound) -> Node:
        given = bound["value"] + bound["inputobject"]
        printer = bound.run("printf", _LINES, given) if given or not bound.stage.piped else bound.run("cat")
        return _written(bound, printer, bound.paths(), append=append)

    return does


def _new(bound: Bound) -> Node:
    paths, kind = bound.paths(), bound.text("itemtype")
    if "name" in bound:
        paths = tuple((*folder, "/", *name) for folder in paths or ((".",),) for name in bound.paths("name"))
    if kind.startswith("d"):
        return bound.run("mkdir -p --", paths)
    if kind.startswith(("s", "j", "h")):
        return bound.run("ln -s --", bound.paths("target") + bound.paths("value"), paths)
    if "value" in bound or "force" in bound or _drive(bound):
        return _written(bound, bound.run("printf", _LINES, bound["value"]), paths)
    return bound.run("touch --", paths)


def _rename(bound: Bound) -> Node:
    folder = Substitution("…", "$(", bound.run("dirname --", bound.paths()[:1]))
    return _on_paths(bound, "mv", tuple((folder, "/", *name) for name in bound.paths("newname")))


def _select_string(bound: Bound) -> Node:
    options = "grep" + " -q" * ("quiet" in bound) + " -v" * ("notmatch" in bound)
    through = "xargs" if bound.stage.of_files else ""
    return bound.run(through, options, bound.each("-e", "pattern"), "--", bound.paths())


def _request(bound: Bound) -> Node:
    files = [(option, bound.paths(name)) for option, name in (("-o", "outfile"), ("-T", "infile")) if name in bound]
    method = f"-X {bound.text('method').upper()}" if bound.text("method").isalpha() else bound.each("-X", "method")
    options = bound.each("--data-raw", "body") + bound.each("-H", "headers")
    return bound.run("curl", method, options, *(piece for pair in files for piece in pair), "--url", bound["uri"])


def _start(bound: Bound) -> Node:
    """The arguments are split again, as the program would get them."""
    folder = bound.run("cd", bound.paths("workingdirectory")) if "workingdirectory" in bound else Block(())
    command = bound.run("eval", "sudo" * ("verb" in bound), bound["path"], bound["argumentlist"])
    if logs := bound.paths("redirectstandardoutput") + bound.paths("redirectstandarderror"):
        command = tree.Redirected(bound.stage.written, command, tuple(Redirection("", ">", log) for log in logs))
    return tree.Subshell(Block((folder, command)))


def _after_blocks(command: str) -> Callable[[Bound], Node]:
    """The arguments and script blocks of a cmdlet that only looks may still run something."""

    def does(bound: Bound) -> Node:
        held = Substitution("", "$(", Block(bound.stage.blocks))
        words = (word for argument in bound.stage.arguments[1:] for word in argument)
        return Block((tree.Conditional((*words, (held,))), bound.run(command)))

    return does


def _for_each(bound: Bound) -> Node:
    if not bound.stage.blocks:
        if bound.text("membername") not in ("fullname", "name", "path", "line", "length"):
            raise NotPlainError("a method call")
        return bound.run("cat")
    return tree.While(bound.run("read -r _"), Block(bound.stage.blocks))


def _joined(bound: Bound) -> Node:
    names = tuple(part for name in bound.paths("childpath") for part in ("/", *name))
    return bound.run("printf", _LINES, tuple(path + names for path in bound.paths()))


_QUIET = Cmdlet(_after_blocks("cat -v"), lenient=True)
_NARROWS = Cmdlet(_after_blocks("head"), lenient=True)
_SORTS = Cmdlet(_after_blocks("sort"), lenient=True)
_PRINTS = Cmdlet(
    lambda bound: bound.run("printf", _LINES, *bound.values.values()), values="foregroundcolor", lenient=True
)
_TABLE = {
    "remove-item ri rm del erase rd rmdir": Cmdlet(_remove, "path", _FILTERS, "recurse"),
    "get-content gc cat type import-csv ipcsv import-clixml format-hex fhx": Cmdlet(
        _read, "path", f"totalcount tail head first last readcount delimiter {_FILTERS}", "raw wait asbytestream"
    ),
    "get-childitem gci ls dir": Cmdlet(
        _list, "path filter", "include exclude depth attributes", "recurse name file directory hidden"
    ),
    "get-item gi": Cmdlet(_item, "path"),
    "set-content sc clear-content clc": Cmdlet(_write(), "path value", switches="nonewline"),
    "add-content ac": Cmdlet(_write(append=True), "path value", switches="nonewline"),
    "out-file export-csv epcsv export-clixml": Cmdlet(
        _write(), "path", "inputobject width delimiter", "append nonewline noclobber notypeinformation"
    ),
    "tee-object tee": Cmdlet(
        lambda bound: bound.run("tee", "-a" * ("append" in bound), bound.paths()), "path", "", "append"
    ),
    "new-item ni": Cmdlet(_new, "path", "itemtype name value target"),
    "mkdir md": Cmdlet(lambda bound: bound.run("mkdir -p --", bound.paths()), "path"),
    "copy-item cpi copy cp": Cmdlet(
        lambda bound: _on_paths(
            bound, "cp -r" if "recurse" in bound else "cp", bound.paths("destination") or ((".",),)
        ),
        "path destination",
        _FILTERS,
        "recurse container",
    ),
    "move-item mi move mv": Cmdlet(
        lambda bound: _on_paths(bound, "mv", bound.paths("destination") or ((".",),)), "path destination", _FILTERS
    ),
    "rename-item rni ren": Cmdlet(_rename, "path newname"),
    "expand-archive": Cmdlet(
        lambda bound: bound.run("unzip", bound.paths(), "-d", bound.paths("destinationpath") or "."),
        "path destinationpath",
    ),
    "compress-archive": Cmdlet(
        lambda bound: bound.run("zip -r", bound.paths("destinationpath"), bound.paths()),
        "path destinationpath",
        "compressionlevel",
        "update",
    ),
    "select-string sls": Cmdlet(
        _select_string,
        "pattern path",
        "context include exclude",
        "quiet notmatch simplematch casesensitive list allmatches raw",
    ),
    "set-location sl cd chdir": Cmdlet(lambda bound: bound.run("cd", bound.paths()), "path"),
    "push-location pushd": Cmdlet(lambda bound: bound.run("pushd", bound.paths() or "."), "path"),
    "pop-location popd": Cmdlet(lambda bound: bound.run("popd")),
    "get-location gl pwd": Cmdlet(lambda bound: bound.run("pwd")),
    "test-path": Cmdlet(lambda bound: bound.run("test -e", bound.paths()), "path", "pathtype"),
    "join-path": Cmdlet(_joined, "path childpath", switches="resolve"),
    "resolve-path rvpa convert-path": Cmdlet(
        lambda bound: bound.run("realpath", bound.paths()), "path", "", "relative"
    ),
    "write-output write echo write-host write-error write-warning": _PRINTS,
    "invoke-webrequest iwr invoke-restmethod irm curl wget": Cmdlet(
        _request,
        "uri",
        "method outfile infile body headers contenttype timeoutsec useragent maximumredirection maximumretrycount"
        " retryintervalsec sessionvariable websession statuscodevariable responseheadersvariable",
        "usebasicparsing skiphttperrorcheck skipcertificatecheck",
    ),
    "invoke-expression iex": Cmdlet(
        lambda bound: bound.run("eval", bound["command"]) if "command" in bound else bound.run("source /dev/stdin"),
        "command",
    ),
    "start-process saps start": Cmdlet(
        _start,
        "path argumentlist",
        "verb workingdirectory windowstyle redirectstandardoutput redirectstandarderror",
        "wait nonewwindow",
    ),
    "stop-process spps kill": Cmdlet(
        lambda bound: bound.run("pkill", bound["name"]) if "name" in bound else bound.run("kill", bound["id"]),
        "id",
        "name",
    ),
    "stop-computer": Cmdlet(lambda bound: bound.run("poweroff")),
    "restart-computer": Cmdlet(lambda bound: bound.run("reboot")),
    "where-object where ? select-object select": _NARROWS,
    "sort-object sort": _SORTS,
    "foreach-object foreach %": Cmdlet(_for_each, "membername", lenient=True),
}
_CMDLETS = by_name(_TABLE)
