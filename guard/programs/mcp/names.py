"""What a tool's name says that it does."""

import re
from collections.abc import Sequence

from guard.programs.verbs import READS, REPORTS

_WORD = re.compile(r"[A-Z]?[a-z]++|(?>(?:[A-Z](?![a-z]))+)")

_DESTROYS = frozenset(
    """decommission del delete deprovision deregister destroy erase expunge flushall flushdb kill nuke obliterate prune
    purge rm rmdir rmtree shred teardown terminate undeploy uninstall unpublish wipe""".split()
)
_STORES = frozenset(
    """all bucket collection column data database dataset db index keyspace namespace partition queue schema store table
    topic volume""".split()
)
_DESTROYS_ONLY = {
    "drop": _STORES
    | {"branch", "constraint", "function", "graph", "object", "role", "stash", "trigger", "user", "view"},
    "clear": _STORES | {"graph", "history", "memory", "object", "record"},
    "flush": {"all", "database", "db"},
    "empty": {"bin", "bucket", "table", "trash"},
    "reset": {"branch", "database", "db", "factory", "hard"},
    "discard": {"change"},
    "clean": {"git"},
    "cleanup": _STORES,
    "close": {"account"},
    "forget": {"all", "memory"},
    "overwrite": _STORES - {"data"},
    "rebuild": {"droplet", "server"},
    "revoke": {"certificate", "key", "token"},
    "unlink": {"file"},
    "force": {"push"},
    "tear": {"down"},
    "format": {"disk", "drive", "volume"},
}
"""Verbs that destroy only some things: a table is dropped, but so is a dragged element."""
_DESTROYS_EXCEPT = {
    "remove": frozenset(
        """assignee background bookmark breakpoint cart class dependency duplicate emoji favorite filter formatting
        highlight import label link listener logpoint noise playlist reaction reviewer route selection star style sub
        tag watcher watermark whitespace""".split()
    ),
    "truncate": frozenset("content number output response string text".split()),
}
_STOPS = {"kill": {"bash", "shell"}, "terminate": {"debug", "mobile", "simulator"}}
"""What an agent starts for its own work, it may end."""
_BROWSER_STATE = frozenset(("cookie", "localstorage", "sessionstorage"))
_ALL_VERBS = (*_DESTROYS, *_DESTROYS_ONLY, *_DESTROYS_EXCEPT)
_JOINED_NOUNS = _STORES | {"branch", "file", "folder", "item", "record", "repo", "user"}
_OTHER_VERBS = frozenset(
    """analyze can cancel count describe dry enable estimate explain find get is preview read recover restore show
    simulate undo validate""".split()
)
_VERBS_OR_NOUNS = frozenset(("check", "list"))
"""Nouns in a name that ends with its verb: `todo_list_delete`."""
CONJUNCTIONS = frozenset(("and", "or", "then"))
_UI = frozenset(("browser", "drag"))
_READS = READS | frozenset("browse fetch lookup query retrieve".split())
_CHANGES = frozenset(
    """add approve archive assign cancel close create dismiss edit execute fork insert invite kill mark merge move patch
    post push put rename reply reset restart run send set start stop submit toggle trigger update upload upsert
    write apply clone copy deploy disable enable generate import install publish resolve save share subscribe
    sync""".split()
)
_LAST_VERBS = frozenset("add create edit set update write".split())
"""As in `status_update`."""


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _unjoined(word: str) -> Sequence[str]:
    """`droptable` is two words, and `dropdown` one."""
    if word.startswith(_ALL_VERBS):
        for verb in _ALL_VERBS:
            if word.startswith(verb) and word[len(verb) :].removesuffix("s") in _JOINED_NOUNS:
                return verb, word[len(verb) :]
    return (word,)


def _singular(word: str) -> set[str]:
    return {word, word.removesuffix("s"), word.removesuffix("es"), word.replace("ies", "y")}


def _destroying_verb(words: Sequence[str]) -> str | None:
    """The first verb of each clause counts: `get_delete_status` reads, `find_and_delete` does not."""
    nouns = {form for word in words for form in _singular(word)}
    other_verbs = _OTHER_VERBS if words and words[-1] in _DESTROYS else _OTHER_VERBS | _VERBS_OR_NOUNS
    shielded = False
    for word in words:
        if word in CONJUNCTIONS:
            shielded = False
        elif word in other_verbs:
            shielded = True
        elif not shielded and _destroys(word, nouns):
            return word
    return None


def _destroys(verb: str, nouns: set[str]) -> bool:
    if verb in _DESTROYS_ONLY:
        return not nouns.isdisjoint(_DESTROYS_ONLY[verb]) and nouns.isdisjoint(_UI)
    if verb in _DESTROYS_EXCEPT:
        return nouns.isdisjoint(_DESTROYS_EXCEPT[verb])
    return verb in _DESTROYS and nouns.isdisjoint(_STOPS.get(verb, ())) and nouns.isdisjoint(_BROWSER_STATE)


def destroys(tool: str, action: str = "") -> str | None:
    """As a phrase that follows the tool's name. A tool of several uses on a store of data is given its verb."""
    words = [part for word in words_of(tool) for part in _unjoined(word)]
    if action and any(_singular(word) & _STORES for word in words[-1:]) and _destroying_verb([action, *words]):
        return f'is told to destroy something ("{action}")'
    verb = _destroying_verb(words)
    return verb and f'says in its name that it destroys something ("{verb}")'


def only_reads(tool: str) -> bool:
    """Whether the first verb of each clause is a plain reading one. `query` runs whatever it is given."""
    words = words_of(tool)
    if words in (["query"], []) or destroys(tool) or (words[-1] in _LAST_VERBS and words[0] not in ("get", "list")):
        return False
    verbs: list[str] = []
    for word in words:
        if word in CONJUNCTIONS:
            verbs.append("")
        elif (word in _READS or word in _CHANGES or (word in REPORTS and word == words[0])) and not (
            verbs and verbs[-1]
        ):
            verbs[-1:] = [word]
    return bool(verbs) and verbs[0] != "" and _CHANGES.isdisjoint(verbs)
