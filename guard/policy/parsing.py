"""Reads a policy or a file like it into models, with errors that say where it departs from them and how to mend it."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from guard import jsonc
from guard.model import GuardError
from guard.secrets import redact
from guard.text import printable, shorten

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "tuple_type": "must be a list",
    "dict_type": "must be an object",
    "model_type": "must be an object",
    "string_type": "must be a string",
    "bool_type": "must be true or false",
    "bool_parsing": "must be true or false",
    "string_too_short": "must not be empty",
    "missing": "is missing",
}


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _iso_date(value: object) -> object:
    """Only YYYY-MM-DD: pydantic alone would read a number as a timestamp."""
    try:
        return value if isinstance(value, date) else date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError("must be a date written as YYYY-MM-DD") from None


AnyCase = BeforeValidator(_lower)
Entry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Date = Annotated[date, BeforeValidator(_iso_date)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, value: object) -> object:
        """Before all else: a misspelt key is also a missing one, and the misspelling is the better message."""
        if isinstance(value, dict) and cls.model_config.get("extra") == "forbid":
            for key in value:
                if key not in _keys(cls):
                    raise mistake(f"unknown key {quote(key)}; {did_you_mean(key, _keys(cls))}", key)
        return value


@cache
def _keys(section: type[Section]) -> tuple[str, ...]:
    return tuple(field.alias or key for key, field in section.model_fields.items())


def mistake(message: str, *below: str) -> PydanticCustomError:
    """An error in its final words, about the value that is being validated or the key `below` it."""
    return PydanticCustomError("mistake", "{message}", {"message": message, "below": below})


def parse_as(model: type[Model], data: bytes, name: str) -> Model:
    """Raises a `GuardError` with the file, the line and the mend."""
    document = jsonc.parse(data, name)
    if duplicate := document.duplicate():
        raise GuardError(f"{name}:{duplicate[1]}: duplicate key {quote(duplicate[0])}; merge the two into one")
    try:
        return model.model_validate(document.value)
    except RecursionError:
        raise GuardError(f"{name}:1: the JSON is nested too deeply") from None
    except ValidationError as invalid:
        error = min(invalid.errors(include_url=False), key=lambda error: error["type"] == "missing")
        path = list(as_written(document.value, (*error["loc"], *error.get("ctx", {}).get("below", ()))))
        raise GuardError(f"{name}:{document.line(path)}: {_describe(error, path)}") from None


def as_written(node: object, path: Iterable[str | int]) -> Iterator[str | int]:
    """Without the tags of unions, and the index of a lone value that was read as a list."""
    for part in path:
        if isinstance(part, int) and isinstance(node, list):
            node = node[part]
            yield part
        elif isinstance(part, str) and isinstance(node, dict) and not part.startswith("["):
            node = node.get(part)
            yield part


def _describe(error: ErrorDetails, path: list[str | int]) -> str:
    keys = [part for part in path if isinstance(part, str)]
    if error["type"] == "mistake":
        return str(error["ctx"]["message"])
    if keys == ["version"]:
        return f"version {quote(error['input'])} is not one that this guard reads; write the number 1, or upgrade guard"
    problem = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if error["type"] == "literal_error" and (close := closest(str(error["input"]), re.findall(r"'(.+?)'", problem))):
        problem += f'; did you mean "{close}"?'
    return f"{quote('.'.join(keys), 120) if keys else 'the top level'} {problem}"


def closest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches  # only a mistake needs it

    by_lower = {each.lower(): each for each in known}
    return next((by_lower[close] for close in get_close_matches(word.lower()[:80], by_lower, 1, likeness)), None)


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "remove it, or upgrade guard") -> str:
    return f"did you mean {quote(close)}?" if (close := closest(word, known)) else otherwise


def quote(value: object, width: int = 60) -> str:
    return f'"{printable(shorten(redact(str(value)[:4096]), width))}"'
