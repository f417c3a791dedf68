"""Finds JavaScript's functions and `for … of` loops, so that their parameters are told from other names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Token = tuple[str, str]
"""A kind and a text."""

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_MAX_TYPE = 24
_MAX_HEADING = 128


@dataclass(frozen=True, slots=True, eq=False)
class Definition:
    name: str
    parameters: tuple[str, ...]
    body: range
    end: int
    over: range | None = None
    """For a loop: the list that it walks."""


def untyped(tokens: Sequence[Token]) -> Iterator[Token]:
    """Without the type in `const a: string = …`."""
    resume = 0
    for at, token in enumerate(tokens):
        if token[1] == ":" and at > 1 and tokens[at - 2][1] in ("const", "let", "var"):
            resume = _next(tokens, at, ("=", ";", "\n"))
        if at >= resume:
            yield token


def definitions(tokens: Sequence[Token]) -> dict[int, Definition]:
    """By the place of their first token."""
    partners = _partners(tokens)
    found = {}
    for at, (kind, text) in enumerate(tokens):
        if text == "function" and (opener := _next(tokens, at, ("(",))) in partners:
            closer = partners[opener]
            if (body := _next(tokens, closer, ("{",))) in partners:
                name = tokens[at + 1][1] if opener == at + 2 else _assigned(tokens, at)
                parameters = _parameters(tokens[opener + 1 : closer])
                found[at] = Definition(name, parameters, range(body + 1, partners[body]), partners[body] + 1)
        elif text == "for" and tokens[at + 4 : at + 5] == [("name", "of")] and (closer := partners.get(at + 1, 0)) > at:
            braced = tokens[closer + 1 : closer + 2] == [("mark", "{")] and closer + 1 in partners
            end = partners[closer + 1] + 1 if braced else _end_of_expression(tokens, closer + 1, partners)
            span = range(closer + 1 + braced, end - braced)
            found[at] = Definition("", (tokens[at + 3][1],), span, end, range(at + 5, closer))
        elif text == "=>" and kind == "mark" and at:
            last = at - 3 if at > 2 and tokens[at - 2][1] == ":" and tokens[at - 3][1] == ")" else at - 1
            start = partners.get(last, last)
            if start > last or last - start > _MAX_HEADING:
                continue
            parameters = _parameters(tokens[start + 1 : last] if start < last else tokens[last : last + 1])
            end = _end_of_expression(tokens, at + 1, partners)
            braced = partners.get(at + 1) == end - 1 and tokens[at + 1][1] == "{"
            found[start] = Definition(_assigned(tokens, start), parameters, range(at + 1 + braced, end - braced), end)
    return {start: each for start, each in found.items() if _is_heading(tokens, start, each.body.start)}


def _is_heading(tokens: Sequence[Token], start: int, end: int) -> bool:
    """A heading is passed over, so it must hold no call."""
    texts = [text for _, text in tokens[start : min(end, start + _MAX_HEADING)]]
    is_key = texts[:2] == ["function", ":"]
    return 0 < end - start <= _MAX_HEADING and texts.count("(") <= 1 and ";" not in texts and not is_key


def _partners(tokens: Sequence[Token]) -> dict[int, int]:
    partners: dict[int, int] = {}
    opened = []
    for at, (_, text) in enumerate(tokens):
        if text in _OPENERS:
            opened.append(at)
        elif text in _CLOSERS and opened:
            partners[at] = opened.pop()
            partners[partners[at]] = at
    return partners


def _next(tokens: Sequence[Token], start: int, wanted: tuple[str, ...]) -> int:
    """Its place, if it is near, or else -1."""
    return next((at for at in range(start, min(start + _MAX_TYPE, len(tokens))) if tokens[at][1] in wanted), -1)


def _assigned(tokens: Sequence[Token], start: int) -> str:
    start -= start > 0 and tokens[start - 1][1] == "async"
    return tokens[start - 2][1] if start > 1 and tokens[start - 1][1] == "=" else ""


def _parameters(tokens: Sequence[Token]) -> tuple[str, ...]:
    pairs = zip([("", ","), *tokens], tokens, strict=False)
    return tuple(text for (_, before), (kind, text) in pairs if kind == "name" and before in (",", "\n", "{", "["))


def _end_of_expression(tokens: Sequence[Token], start: int, partners: dict[int, int]) -> int:
    """Another arrow or loop ends it too, or a long chain of them would be walked once for each."""
    at = start + (start < len(tokens) and tokens[start][1] == "\n")
    while at < len(tokens) and tokens[at][1] not in (",", ";", "\n", "=>", "for", *_CLOSERS):
        at = partners.get(at, at) + 1
    return at
