"""A hook event in the guard's own terms, and the reply to it."""

from collections.abc import Mapping
from dataclasses import field
from enum import Enum, auto
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from guard.frozen import frozen
from guard.model import Action, Caller, GuardError, Kind, Outcome

Fields = dict[str, object]
"""A payload, parsed but not checked."""


class Phase(Enum):
    GATE = auto()
    RESULT = auto()
    SESSION = auto()
    SETTINGS = auto()
    OTHER = auto()


class Asking(Enum):
    """What the agent does with an `ask` on this event."""

    PROMPTS = auto()
    MAY_PROMPT = auto()
    """It prompts in some of its modes, and runs the call in others."""
    PROMPTS_LATER = auto()
    """It runs the call, but may send a second event for it that can prompt."""
    RUNS = auto()


@frozen()
class Origin:
    """What the hook process knew besides the payload."""

    home: str
    cwd: str = ""
    claude_project: str = ""
    cursor_project: str = ""
    env: Mapping[str, str] = field(default_factory=dict)

    def caller(self, agent: str, *, masks: bool = True, unseen_input: bool = False) -> Caller:
        return Caller(agent, self.env, masks, unseen_input, wants_advice=False)


@frozen()
class Use:
    """One use of a tool that the guard has rules for."""

    tool: str
    kind: Kind
    actions: tuple[Action, ...]
    input: bytes
    """What was asked for, in a form that is the same in every event of the call."""


@frozen()
class Result:
    value: object
    """What the model would be shown, as JSON in the shape in which the agent takes it back."""
    replaceable: bool


@frozen()
class Event:
    caller: Caller
    hook: str
    phase: Phase
    directory: str
    conversation: str = ""
    tool_use_id: str = ""
    use: Use | None = None
    asking: Asking = Asking.PROMPTS
    outcome: Outcome = "ok"
    duration_ms: float | None = None
    tool: str = ""
    """The agent's own name for the tool, also for one that has no `use`."""
    result: Result | None = None
    parent: str = ""
    """The conversation that started this one, where a subagent has one of its own."""
    names_cwd: bool = True
    """False if a command's working directory is only the guard's assumption."""

    @property
    def agent(self) -> str:
        return self.caller.agent


@frozen()
class Reply:
    """`stdout` is the one JSON object. With `stderr`, the hook exits 2, which blocks in every agent."""

    stdout: dict[str, object]
    stderr: str = ""


# A field that no decision needs must not fail a call, whatever it holds.
Label = Annotated[str, BeforeValidator(lambda value: str(value)[:200] if isinstance(value, str | int) else "")]
Duration = Annotated[float | None, BeforeValidator(lambda value: value if isinstance(value, int | float) else None)]


class Payload(BaseModel):
    """The fields that all agents send. Unknown ones are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    hook_event_name: str
    session_id: Label = ""
    tool_use_id: Label = ""
    cwd: str | None = None
    tool_name: str | None = None
    tool_input: object = None

    @classmethod
    def of(cls, fields: Fields) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as invalid:
            error = invalid.errors()[0]
            raise malformed(".".join(map(str, error["loc"])), "is missing or has the wrong type") from None

    def required_tool(self) -> str:
        if not self.tool_name:
            raise malformed("tool_name", "is missing")
        return self.tool_name


def malformed(key: str, problem: str) -> GuardError:
    return GuardError(f'the payload\'s "{key}" {problem}. If the agent was updated, upgrade guard')
