"""Which SQL statements destroy data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from guard.programs.sql.lexer import NAME, Dialect, Lexed, statements

_VERBS = ("drop", "truncate", "delete", "update", "reset", "purge")
_MAX_DEPTH = 4
OPENERS = frozenset(
    """( ALTER BEGIN CREATE DECLARE DELETE DO DROP EXEC EXECUTE EXPLAIN IF INSERT MATCH PREPARE RESET SELECT SET
    TRUNCATE UPDATE USE WITH""".split()
)
_OBJECTS = frozenset(
    """ACCESS AGGREGATE ALL CAST CATALOG COLLATION COLLECTION COLUMNFAMILY DATABASE DICTIONARY DOMAIN DYNAMIC EVENT
    EXTENSION EXTERNAL FOREIGN FUNCTION GROUP ICEBERG INDEX KEYSPACE LOGIN MACRO MATERIALIZED MEASUREMENT MODEL
    NAMESPACE OWNED PACKAGE PIPE POLICY PROC PROCEDURE PUBLICATION RETENTION ROLE ROUTINE RULE SCHEMA SEQUENCE SERIES
    SERVER SHARD SHARE SNAPSHOT STAGE STREAM SUBSCRIPTION SYNONYM TABLE TABLES TABLESPACE TASK TRIGGER TYPE USER VIEW
    WAREHOUSE""".split()
)
_HOLDS_NO_DATA = frozenset(
    "CHECK CONSTRAINT DEFAULT EXPRESSION FOREIGN IDENTITY INDEX KEY NOT PRIMARY PROJECTION UNIQUE".split()
)
_RUNS_STRINGS = frozenset("EXEC EXECUTE SP_EXECUTESQL SP_MSFOREACHTABLE DBLINK_EXEC".split())
_BEFORE_STATEMENT = frozenset(("", "BEGIN", "THEN", "ELSE", "LOOP", "(", ")", "ANALYZE", "VERBOSE"))
BEFORE_EVENT = frozenset(("ON", "FOR", "BEFORE", "AFTER", "OF", "OR", "DO", "KEY", ",", "."))
"""`ON DELETE CASCADE` and `FOR UPDATE` name an event or a lock."""
_AFTER_CONDITION = frozenset(("", ")", "RETURNING", "ORDER", "OR"))
ROUTINES = frozenset(("FUNCTION", "PROCEDURE", "TRIGGER", "RULE", "EVENT"))
_DEFINITIONS = ROUTINES | {"INDEX", "POLICY", "VIEW"}
_MODIFIERS = frozenset("CONCURRENTLY EXISTS IF NOT OR REPLACE UNIQUE".split())
_DROPS_MORE = OPENERS - {"("} | {"CASCADE", ","}
_MAX_DEFINITION = 24
_NARROWS_MATCH = frozenset(("WHERE", "{", "LIMIT"))
"""For Cypher, which graph databases speak."""
_EVERY_ROW = {"DELETE": "deletes every row of a table", "UPDATE": "overwrites every row of a table"}


def may_destroy(text: str) -> bool:
    """A quick test that spares most queries the lexer."""
    lowered = text.lower()
    return any(verb in lowered for verb in _VERBS)


@lru_cache(maxsize=16)
def destructive_sql(text: str, dialect: Dialect, depth: int = 0) -> str | None:
    """Cached, since one long variable may be given to thousands of calls."""
    if not may_destroy(text):
        return None
    if depth > _MAX_DEPTH:
        return "nests SQL in strings too deeply to be read"
    script = list(statements(text, dialect))
    created = {_definition(each.words, "CREATE") for each in script} - {None}
    judged = (_judge(each, dialect, depth) for each in script if _definition(each.words, "DROP") not in created)
    return next(filter(None, judged), None)


def _definition(words: Sequence[str], verb: str) -> tuple[str, str] | None:
    """The kind and name of an object that holds no data. Dropping one and creating it again is how it is edited."""
    named = [word for word in words[1:_MAX_DEFINITION] if word not in _MODIFIERS]
    if word_at(words, 0) != verb or len(named) < 2 or named[0] not in _DEFINITIONS:
        return None
    if verb == "DROP" and (len(words) > _MAX_DEFINITION or not _DROPS_MORE.isdisjoint(named)):
        return None
    return named[0], word_at(named, 3) if word_at(named, 2) == "." else named[1]


def _judge(statement: Lexed, dialect: Dialect, depth: int) -> str | None:
    words = statement.words
    if not words or _only_mentions(words):
        return None
    if words[0] == "MATCH":
        return "deletes every node of a kind" if "DELETE" in words and _NARROWS_MATCH.isdisjoint(words) else None
    phrase = _drops(words) or _changes_every_row(words, dialect)
    if phrase or not runs_strings(words):
        return phrase
    return destructive_sql(statement.as_code, dialect, depth + 1)


def runs_strings(words: Sequence[str]) -> bool:
    prepares = words[0] == "PREPARE" and word_at(words, 2) == "FROM"
    return words[0] == "DO" or prepares or not _RUNS_STRINGS.isdisjoint(words)


def _only_mentions(words: Sequence[str]) -> bool:
    if words[0] == "EXPLAIN":
        return "ANALYZE" not in words and "ANALYSE" not in words
    if words[0] == "CREATE":
        return not ROUTINES.isdisjoint(words[1:4])
    return words[0] in ("GRANT", "REVOKE", "SHOW", "HELP")


def word_at(words: Sequence[str], place: int) -> str:
    return words[place] if 0 <= place < len(words) else ""


def _drops(words: Sequence[str]) -> str | None:
    """Looks at every word, since T-SQL needs no semicolon between statements."""
    if words[0] in ("RESET", "PURGE") and word_at(words, 1) in ("MASTER", "BINARY"):
        return "deletes the binary logs"
    alters_table = False
    for place, word in enumerate(words):
        before, after = word_at(words, place - 1), word_at(words, place + 1)
        if word == "ALTER":
            alters_table = alters_table or after == "TABLE"
        elif word == "DROP" and alters_table and after not in _HOLDS_NO_DATA:
            return "drops a table's column or partition with its data"
        elif word == "DROP" and after in _OBJECTS and (words[0] != "ALTER" or after == "DATABASE"):
            return "drops a database object with all that it holds"
        elif (
            word == "TRUNCATE" and _is_name(after) and (before in _BEFORE_STATEMENT or after in ("TABLE", "PARTITION"))
        ):
            return "empties a table"
    return None


def _is_name(word: str) -> bool:
    return word in (NAME, "$", ":", "%", "?") or word[:1].isalpha() or word.startswith("_")


@dataclass(slots=True)
class _Change:
    """The DELETE or UPDATE between one pair of parentheses. A subquery's WHERE does not narrow it."""

    verb: str = ""
    narrowed: bool = False

    @property
    def phrase(self) -> str | None:
        return None if self.narrowed else _EVERY_ROW.get(self.verb)


def _changes_every_row(words: Sequence[str], dialect: Dialect) -> str | None:
    levels = [_Change()]
    updating = False
    for place, word in enumerate(words):
        change, before = levels[-1], word_at(words, place - 1)
        if word == "(":
            levels.append(_Change())
        elif (
            change.phrase and word in (")", "SELECT", "DELETE", "UPDATE", "INSERT") and word_at(words, place + 1) != "("
        ):
            return change.phrase
        elif word == ")" and len(levels) > 1:
            levels.pop()
        elif word == "DELETE" and before not in BEFORE_EVENT and _deletes(words, place, dialect):
            levels[-1] = _Change(word)
        elif word == "UPDATE":
            updating = before not in BEFORE_EVENT and word_at(words, place + 1) not in ("SET", "STATISTICS")
        elif word == "SET" and updating:
            levels[-1], updating = _Change("UPDATE"), False
        elif word == "JOIN":
            change.narrowed, updating = True, False
        elif word == "WHERE" or (word == "OR" and change.narrowed):
            change.narrowed = not _always_true(words[place + 1 : place + 7])
    return next(filter(None, (change.phrase for change in levels)), None)


def _deletes(words: Sequence[str], place: int, dialect: Dialect) -> bool:
    if "FROM" in words[place + 1 : place + 3]:
        return word_at(words, place - 1) not in ("SELECT", "AS")
    if word_at(words, place + 1) == "WHERE":
        return True  # ClickHouse: ALTER TABLE t DELETE WHERE …
    return dialect.optional_from and place == 0 and len(words) > 1


def _always_true(condition: Sequence[str]) -> bool:
    match [*condition, ""]:
        case ["(", "TRUE" | "1", ")", following, *_] | ["TRUE" | "1", following, *_] if following in _AFTER_CONDITION:
            return True
        case ["(", left, "=", right, ")", following, *_] | [left, "=", right, following, *_]:
            return left == right and left.isalnum() and following in _AFTER_CONDITION
    return False
