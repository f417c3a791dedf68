"""Reads a tool that is in no entry: what its arguments are, by their names and by its verb. Prose stays prose."""

from collections.abc import Iterator, Mapping, Sequence

from guard.programs.mcp.entries import ToolRow
from guard.programs.mcp.names import CONJUNCTIONS, only_reads, words_of
from guard.programs.patterns import fits
from guard.programs.verbs import READS, REPORTS

_PATHS = frozenset("path paths file files filename filenames filepath filepaths dir directory folder".split())
_ATTACHMENTS = frozenset(("attachment", "attachments"))
_FOLDERS = frozenset("cwd workdir working project repo repository root workspace base".split())
_SOURCES = frozenset("source src from old original".split())
_DESTINATIONS = frozenset("destination dest dst to target new".split())
_OUTPUTS = frozenset("output out save export".split())
_VAGUE_PATHS = _OUTPUTS | {"as", "location", "name", "source", "target", "to"}
_FILE_NOUNS = _PATHS | {"directories", "folders", "tree", "fs", "filesystem"}
_CONTENTS = frozenset("content contents edits patch new_string new_str newText file_text".split())
_ACTIONS = frozenset(("action", "command", "op", "operation"))
_VERBS = {
    "deletes": "delete remove rm rmdir del erase unlink trash wipe purge",
    "moves": "move rename mv",
    "copies": "copy cp duplicate",
    "creates": "mkdir",
    "writes": """write create edit update append prepend save replace insert patch put set modify apply download export
        overwrite touch truncate chmod chown""",
    "sends": "upload send attach share publish",
    "searches": "grep search find ripgrep",
    "lists": "list ls stat info exists tree glob size watch metadata",
}
_BY_VERB = {verb: use for use, verbs in _VERBS.items() for verb in verbs.split()}
_SHELL_WORDS = frozenset("bash sh zsh shell terminal process cli powershell pwsh cmd ssh".split())
_RUN_WORDS = frozenset("run exec execute spawn".split())
_MENTIONS = (
    READS | REPORTS | frozenset("add analyze check comment create log note post record save store suggest".split())
)
_COMMANDS = frozenset(
    "argv cmd cmdline command commands commandline command_line bash_command cli_command shell_command".split()
)
_IN_A_SHELL = frozenset(("script", "program", "executable"))
_TERMINALS = frozenset("pty shell stdin terminal tmux".split())
_RUN_LATER = frozenset("cron job schedule session".split())
_KEYSTROKES = frozenset(("keys", "input", "text"))
_URLS = frozenset("url urls uri uris href endpoint link".split())
_KINDS_OF_URL = frozenset("api base document download feed page request site source start target web website".split())
"""Others, such as an `avatar_url`, are only stored."""
_INSPECTS_SQL = frozenset("explain format lint parse validate".split())
_SEARCHES = frozenset("ask doc docs documentation find grep list lookup search web".split())
"""Such a tool's `query` is a search phrase."""
_SQL_KEYS = frozenset("cql cypher ddl sql statement statements stmt".split())
_QUERY_KEYS = _SQL_KEYS | {"command", "q", "queries", "query", "script"}
_RUNS_SQL = frozenset("database db exec execute mysql pg postgres query read run sql sqlite statement".split())
_NO_MERGE = READS | {"can", "cancel", "check", "disable"}
_PUBLISHED = frozenset("cargo crate gem npm package pypi release".split())
_STAGES = frozenset("context env environment stage target".split())
_OF_A_SERVICE = frozenset("owner repo bucket project_id projectId repository_id drive_id site_id vault".split())
_OF_A_HOST = frozenset("host hostname container container_id pod sandbox_id sandboxId connection".split())


def members(arguments: object) -> Iterator[tuple[str, str]]:
    """Every text at any depth, under the nearest key."""
    pending = [("", arguments)]
    for key, value in pending:
        if isinstance(value, dict):
            pending += zip(map(str, value), value.values(), strict=True)
        elif isinstance(value, list):
            pending += ((key, item) for item in value)
        elif isinstance(value, str):
            yield key, value


def names_service(arguments: Mapping[str, object]) -> bool:
    """Whether its paths are a service's. `repo` may also be a folder here."""
    return any(key in _OF_A_SERVICE and not str(value).startswith(("/", ".", "~")) for key, value in arguments.items())


def names_host(tool: str, arguments: Mapping[str, object]) -> bool:
    return not _OF_A_HOST.isdisjoint(arguments) or not {"ssh", "pod", "container"}.isdisjoint(words_of(tool))


def only_runs_sql(tool: str) -> bool:
    return _RUNS_SQL.issuperset(words_of(tool))


def is_a_shell(tool: str) -> bool:
    words = words_of(tool)
    return not _SHELL_WORDS.isdisjoint(words) or (
        not _RUN_WORDS.isdisjoint(words) and {*words} <= _RUN_WORDS | _COMMANDS | _IN_A_SHELL
    )


def action_in(arguments: Mapping[str, object]) -> str:
    """The verb that a tool of several uses is given, as in `{"command": "view"}`."""
    if _ACTIONS.isdisjoint(arguments):
        return ""
    given = (value.lower() for key, value in arguments.items() if key in _ACTIONS and isinstance(value, str))
    return next((verb for verb in given if verb in _BY_VERB or verb in READS or verb in ("drop", "destroy")), "")


def guessed_row(tool: str, keys: Sequence[str], action: str = "") -> ToolRow:
    """The row that an entry would probably have."""
    words = words_of(tool)
    parts = {key: words_of(key) for key in keys if " " not in key}
    several_uses = action and ("editor" in words or _BY_VERB.keys().isdisjoint(words))
    paths, folders = _paths(
        [action, *(word for word in words if word not in _BY_VERB)] if several_uses else words, parts
    )
    named = {key: "_".join(own) for key, own in parts.items()}
    mentions = next((w for w in words if w in _MENTIONS or w in _RUN_WORDS), "") in _MENTIONS
    mentions = mentions and CONJUNCTIONS.isdisjoint(words) and (only_reads(tool) or _RUN_LATER.isdisjoint(words))
    commands = [key for key, name in named.items() if name in _COMMANDS or (name in _IN_A_SHELL and is_a_shell(tool))]
    types = not _TERMINALS.isdisjoint(words) or words[-2:] == ["send", "keys"]
    return ToolRow(
        **{use: " ".join(keys) for use, keys in paths.items()},  # type: ignore[arg-type]
        folder=" ".join(folders),
        command="" if mentions and not is_a_shell(tool) else " ".join(commands),
        types=" ".join(_KEYSTROKES.intersection(keys)) if types and not only_reads(tool) else "",
        patch=" ".join(keys) if {"apply", "patch"} <= {*words} or {"apply", "diff"} <= {*words} else "",
        url=" ".join(key for key, own in parts.items() if own and own[-1] in _URLS and {*own[:-1]} <= _KINDS_OF_URL),
        deploys=_deploys(words),
        sql=" ".join(key for key, own in parts.items() if not _sql_keys(words).isdisjoint(own)),
    )


def _deploys(words: Sequence[str]) -> str:
    merges = "merge" in words and not {"pr", "mr", "pull", "pullrequest"}.isdisjoint(words)
    acts = merges and (words[-1] == "merge" or words[-1] in ("pr", "mr", "request", "pullrequest"))
    return "merges a pull request" if acts and _NO_MERGE.isdisjoint(words) else ""


def deploys_to_production(tool: str, arguments: Mapping[str, object]) -> bool:
    words = words_of(tool)
    if not ("deploy" in words or {"create", "deployment"} <= {*words}) or only_reads(tool):
        return False
    named = [*words, *(key for key, value in arguments.items() if value is True)]
    named += (text for key, text in members(arguments) if not _STAGES.isdisjoint(words_of(key)))
    return any(fits(name.lower(), "<production>") for name in named)


def publishes(tool: str, arguments: Mapping[str, object]) -> bool:
    """A package or a release, and not a message or a post."""
    words = words_of(tool)
    named = ("publish" in words and not _PUBLISHED.isdisjoint(words)) or words[-2:] == ["create", "release"]
    is_trial = any(arguments.get(key) is True for key in ("draft", "dry_run", "dryRun"))
    return named and not is_trial and not only_reads(tool)


def _sql_keys(words: Sequence[str]) -> frozenset[str]:
    one_purpose = CONJUNCTIONS.isdisjoint(words)
    if one_purpose and not _INSPECTS_SQL.isdisjoint(words):
        return frozenset()
    return _SQL_KEYS if one_purpose and "sql" not in words and not _SEARCHES.isdisjoint(words) else _QUERY_KEYS


def is_plainly_sql(key: str) -> bool:
    return "sql" in words_of(key)


def _paths(words: Sequence[str], parts: Mapping[str, Sequence[str]]) -> tuple[dict[str, list[str]], list[str]]:
    """The keys that hold paths, by what is done to them, and those that only say where."""
    use = _use(words, parts)
    carries = use in ("moves", "copies")
    found: dict[str, list[str]] = {}
    sources, destinations, folders = [], [], []
    paths = _path_keys(words, parts)
    for key, own in parts.items():
        is_path = key in paths
        if own[:2] == ["path", "in"]:  # JetBrains' `pathInProject`
            found.setdefault(use, []).append(key)
        elif own in (["dir"], ["directory"], ["folder"]) and len(paths) > 1 and not carries:
            folders.append(key)
        elif not _ATTACHMENTS.isdisjoint(own[-1:]):
            found.setdefault("sends", []).append(key)
        elif not _FOLDERS.isdisjoint(own) and (own[-1] in _FOLDERS or own[-1] in ("path", "dir", "directory")):
            folders.append(key)
        elif not _DESTINATIONS.isdisjoint(own) and ((carries and (is_path or len(own) == 1)) or own[0][:2] == "de"):
            destinations.append(key)
        elif carries and (is_path or (len(own) == 1 and own[0] in _SOURCES)):
            sources.append(key)
        elif is_path and not _OUTPUTS.isdisjoint(own):
            found.setdefault("writes", []).append(key)
        elif is_path:
            found.setdefault("reads" if not _SOURCES.isdisjoint(own) and use == "writes" else use, []).append(key)
        elif own == ["source"] and use not in ("lists", "searches"):
            found.setdefault("reads", []).append(key)
    if use == "moves" and len(sources) == 1 == len(destinations):
        found["moves"] = [*sources, *destinations]
    else:
        found.setdefault("sends" if use == "copies" else "writes", []).extend(sources)
        found.setdefault("writes", []).extend(destinations)
    found.pop("lists", None)
    return found, folders


def _path_keys(words: Sequence[str], parts: Mapping[str, Sequence[str]]) -> list[str]:
    """A tool that is about a file and has no plain path takes it under a vaguer name."""
    plain = [key for key, own in parts.items() if not _PATHS.isdisjoint(own[-1:]) or own[-2:] == ["file", "name"]]
    if plain or _FILE_NOUNS.isdisjoint(words):
        return plain
    return [key for key, own in parts.items() if own and {*own} <= _VAGUE_PATHS]


def _use(words: Sequence[str], parts: Mapping[str, Sequence[str]]) -> str:
    uses = [_BY_VERB[word] for word in words if word in _BY_VERB]
    nouns = {word for word in words if word not in _BY_VERB}
    if "replace" in words or not _CONTENTS.isdisjoint(parts):
        return "writes"
    if not uses or "read" in words:
        return "reads"
    if uses[0] in ("deletes", "moves") and nouns and nouns.isdisjoint(_FILE_NOUNS):
        return "writes"  # `remove_import` edits its file
    return (
        "creates"
        if words[0] in ("create", "make") and not nouns.isdisjoint(("directory", "dir", "folder"))
        else uses[0]
    )
