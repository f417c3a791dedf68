"""SQL text as statements of words, with each dialect's strings, quoted names and comments set apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

STRING, NAME = "'", '"'
"""What stands in a statement's words for a string and for a quoted name."""
_UNQUOTED = str.maketrans(dict.fromkeys("'\"`$/-#[", " "))


def _quoted(mark: str, *, backslash: bool = False) -> str:
    """Possessive, and closed by the end of the text if by nothing else, so that no input makes it backtrack."""
    body = rf"[^{mark}\\]++|\\[\s\S]?" if backslash else rf"[^{mark}]++"
    return rf"{mark}(?>(?:{body}|{mark}{mark})*){mark}?"


@dataclass(frozen=True)
class Dialect:
    strings: str = _quoted("'")
    names: str = f"""{_quoted('"')}|{_quoted("`")}"""
    comments: str = r"--[^\r\n]*+"
    client_commands: str = r"\\[a-z]\w*+[^\n\\;]*+"
    """They end a statement, as a semicolon does."""
    dollar_quotes: bool = False
    optional_from: bool = False
    """`DELETE users` is a statement."""
    restores: bool = False
    """Its client has `.restore`."""


_ESCAPED = f"""{_quoted("'", backslash=True)}|{_quoted('"', backslash=True)}"""
_DOT_COMMAND = r"(?<![^\n])\.[a-z][^\n;]*+"
POSTGRES = Dialect(strings=f"""e{_quoted("'", backslash=True)}|{_quoted("'")}""", dollar_quotes=True)
MYSQL = Dialect(strings=_ESCAPED, comments=r"(?:--(?!\S)|#)[^\n]*+", client_commands=r"\\[a-z]")
SQLITE = Dialect(names=rf"{Dialect.names}|\[[^\]]*+\]?", client_commands=_DOT_COMMAND, restores=True)
DUCKDB = Dialect(strings=POSTGRES.strings, client_commands=_DOT_COMMAND, dollar_quotes=True)
TSQL = Dialect(names=SQLITE.names, client_commands=r"(?<![^\n])go\b", optional_from=True)
BIGQUERY = Dialect(strings=_ESCAPED, comments=r"(?:--|#)[^\n]*+", optional_from=True)
SNOWFLAKE = Dialect(strings=_quoted("'", backslash=True), comments=r"(?:--|//)[^\n]*+", dollar_quotes=True)
CQL = Dialect(comments=SNOWFLAKE.comments, dollar_quotes=True)
ORACLE = Dialect(client_commands=r"(?<![^\n])/(?![^\n])", optional_from=True)
DIALECTS = {
    "postgres": POSTGRES,
    "mysql": MYSQL,
    "sqlite": SQLITE,
    "duckdb": DUCKDB,
    "tsql": TSQL,
    "bigquery": BIGQUERY,
    "snowflake": SNOWFLAKE,
    "cql": CQL,
    "oracle": ORACLE,
}
_MAX_UNCLOSED = 64


@dataclass(slots=True)
class Lexed:
    """One statement."""

    words: list[str] = field(default_factory=list)
    """In upper case."""
    strings: list[str] = field(default_factory=list)
    ended_by: str = ""
    """A semicolon, or a command of the client."""

    @property
    def as_code(self) -> str:
        """What `DO` or `EXECUTE` would make of the strings. A name stands in for whatever is joined to them."""
        return "".join(f"{string} x " for string in self.strings)


@cache
def _tokenizer(dialect: Dialect) -> re.Pattern[str]:
    kinds = {
        "skipped": rf"\s++|{dialect.comments}",
        "end": rf";|{dialect.client_commands}",
        "string": dialect.strings,
        "name": dialect.names,
        "opener": r"/\*|\$(?:[^\W\d]\w*+)?\$",
        "word": r"\w[\w$]*+|\S",
    }
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), re.IGNORECASE)


def _tokens(text: str, dialect: Dialect) -> Iterator[tuple[str | None, str]]:
    """A comment or a dollar quote that is never closed hides nothing."""
    tokenizer, at, unclosed = _tokenizer(dialect), 0, 0
    while token := tokenizer.match(text, at):
        kind, start, at = token.lastgroup, at, token.end()
        if kind != "opener":
            yield kind, token[0]
            continue
        closer = "*/" if token[0] == "/*" else token[0]
        if (end := text.find(closer, at) if unclosed < _MAX_UNCLOSED else -1) < 0:
            unclosed, at = unclosed + 1, start + 1
            yield "word", text[start]
        elif closer != "*/":
            at = end + len(closer)
            yield "string", text[start:at]
        elif "/*" in text[at:end]:
            # Some servers nest comments and some do not, so from here on nothing is trusted to be a string.
            text, at = text[end + 2 :].translate(_UNQUOTED), 0
        else:
            at = end + 2


def statements(text: str, dialect: Dialect) -> Iterator[Lexed]:
    if dialect is MYSQL:
        # MySQL runs what stands in `/*!50001 … */`, and `$$` is its usual second delimiter.
        first, *rest = text.replace("$$", ";").replace("/*M!", "/*!").split("/*!")
        text = " ".join([first, *(part.lstrip("0123456789").replace("*/", " ", 1) for part in rest)])
    if not dialect.dollar_quotes:
        text = text.replace("$", "_")
    statement = Lexed()
    for kind, value in _tokens(text, dialect):
        if kind == "word":
            statement.words.append(value.upper())
        elif kind == "name":
            statement.words.append(NAME)
        elif kind == "string":
            statement.words.append(STRING)
            statement.strings.append(_content(value))
        elif kind == "end":
            if value.lower().startswith("\\gexec"):
                statement.words.append("EXECUTE")
            statement.ended_by = value
            yield statement
            statement = Lexed()
    yield statement


def _content(string: str) -> str:
    if string.startswith("$"):
        tag = string.index("$", 1) + 1
        return string[tag:-tag]
    quoted = string.lstrip("eE")
    return quoted[1:-1].replace(quoted[0] * 2, quoted[0])
