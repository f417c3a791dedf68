"""Which kinds of statement a text holds. Whatever is not plainly a query is no `select`."""

from collections.abc import Iterator, Sequence

from guard.effects import Statement
from guard.model import MAX_COMMAND
from guard.programs.sql.destructive import BEFORE_EVENT, OPENERS, word_at
from guard.programs.sql.lexer import Dialect, statements

_FIRST_WORDS: dict[Statement, str] = {
    "select": "SELECT WITH SHOW DESCRIBE DESC VALUES TABLE FROM EXPLAIN SUMMARIZE MATCH (",
    "insert": "INSERT LOAD",
    "update": "UPDATE",
    "delete": "DELETE TRUNCATE",
    "ddl": "CREATE ALTER DROP RENAME COMMENT REINDEX",
    "grant": "GRANT REVOKE DENY",
}
_BY_FIRST = {word: kind for kind, words in _FIRST_WORDS.items() for word in words.split()}
_INNER: dict[str, tuple[Statement, ...]] = {
    "INSERT": ("insert",),
    "UPDATE": ("update",),
    "DELETE": ("delete",),
    "TRUNCATE": ("delete",),
    "MERGE": ("insert", "update"),
    "UPSERT": ("insert", "update"),
    "REPLACE": ("insert", "update"),
    "CREATE": ("ddl",),
    "ALTER": ("ddl",),
    "DROP": ("ddl",),
    "GRANT": ("grant",),
    "REVOKE": ("grant",),
    "EXEC": ("other",),
    "EXECUTE": ("other",),
}
"""Verbs that may stand within a query: in a `WITH`, behind `EXPLAIN ANALYZE`, or after it without a semicolon."""
_ACTING_FUNCTIONS = frozenset(
    """DBLINK DBLINK_EXEC LO_EXPORT LO_IMPORT LO_UNLINK NEXTVAL PG_CANCEL_BACKEND PG_DROP_REPLICATION_SLOT
    PG_RELOAD_CONF PG_TERMINATE_BACKEND SETVAL SET_CONFIG WRITEFILE""".split()
)
_FRAMING = frozenset("BEGIN START COMMIT END ROLLBACK USE".split())
_ALSO_OPENERS = frozenset("CALL COPY GRANT MERGE PRAGMA REVOKE VACUUM".split())
_MAX_FRAMING = 6
_DOT_COMMANDS = ("import", "read", "restore", "load", "i", "ir", "include", "copy", "gexec")
_INSPECTING_PRAGMAS = ("_INFO", "_XINFO", "_LIST", "_CHECK", "_COUNT")


def reads_as_sql(text: str, dialect: Dialect) -> bool:
    """False for prose such as "how to drop table users"."""
    firsts = (statement.words[0] for statement in statements(text[:MAX_COMMAND], dialect) if statement.words)
    return any(first in OPENERS or first in _ALSO_OPENERS for first in firsts) or len(text) > MAX_COMMAND


def kinds(text: str, dialect: Dialect) -> Iterator[Statement]:
    for statement in statements(text, dialect):
        words = statement.words
        if statement.ended_by.lower().lstrip(".\\").partition(" ")[0] in _DOT_COMMANDS:
            yield "other"
        if words and not (words[0] in _FRAMING and len(words) <= _MAX_FRAMING and _INNER.keys().isdisjoint(words)):
            yield from _kinds(words)


def _kinds(words: Sequence[str]) -> Iterator[Statement]:
    first = _BY_FIRST.get(words[0])
    if words[0] == "SHOW" or (words[0] == "EXPLAIN" and {"ANALYZE", "ANALYSE"}.isdisjoint(words)):
        yield "select"
    elif words[0] == "PRAGMA":
        yield "select" if word_at(words, 1).endswith(_INSPECTING_PRAGMAS) else "other"
    elif words[0] in ("CREATE", "ALTER", "DROP") and word_at(words, 1) in ("ROLE", "USER", "GROUP", "LOGIN"):
        yield from ("ddl", "grant")
    elif first in ("ddl", "grant"):
        yield first
    elif inner := list(_inner(words)):
        yield from inner if first or words[0] in _INNER else ("other", *inner)
    else:
        yield first or "other"


def _inner(words: Sequence[str]) -> Iterator[Statement]:
    for place, word in enumerate(words):
        before, after = word_at(words, place - 1), word_at(words, place + 1)
        if word in _INNER and before in ("DO", "KEY") and words[0] != "SELECT" and word_at(words, place - 2) != "NO":
            yield from _INNER[word]  # ON CONFLICT DO UPDATE
        elif word in _INNER and before not in BEFORE_EVENT and before != "AS" and (after != "(" or not place):
            yield from _INNER[word]
        elif word == "INTO" and _BY_FIRST.get(words[0]) == "select" and before not in _INNER:
            yield "ddl"
        elif (word in _ACTING_FUNCTIONS and after == "(") or (words[0] == "MATCH" and word in ("SET", "REMOVE")):
            yield "other"
