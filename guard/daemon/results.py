"""Looks at what a tool returned before the model does: masks its secrets, or says that it could not."""

from guard.daemon.scrub import scrub
from guard.engine.dotenvs import known_secrets
from guard.frozen import frozen
from guard.model import KIB, Action, Caller, GuardError, Read
from guard.project.snapshot import Snapshot
from guard.secrets import MASKED, Sighting
from guard.secrets.masking import mask, withhold
from guard.text import printable

MAX_SIGHTINGS = 20
MAX_READ = 128 * KIB
"""This bounds only what is logged of a read. Whether it is allowed depends on all of the file."""
_UNCHECKED = Sighting("unchecked result")
_MASKED_NOTE = (
    f"guard replaced credentials in this result with {MASKED}. The real values are unchanged: refer to them by "
    "variable or file, and never write the mask into a file."
)


@frozen()
class Screened:
    replacement: object | None = None
    """The result in its own shape, if the model is to get that instead."""
    note: str = ""
    """For the model."""
    masked: tuple[Sighting, ...] = ()
    leaked: tuple[Sighting, ...] = ()


def screen(value: object, replaceable: bool, snapshot: Snapshot) -> Screened:
    """Never raises: most agents answer a hook's failure by passing the original on."""
    if (mode := snapshot.policy.result_secrets) == "off":
        return Screened()
    masks = mode == "mask" and replaceable
    try:
        masked, seen = mask(value, known_secrets(snapshot.project))
    except Exception as error:
        # Any other error's text might quote the result.
        cause = error if isinstance(error, GuardError) else type(error).__name__
        notice = f"[withheld: guard could not check this result for credentials: {cause}. Ask for less of it.]"
        return Screened(withhold(value, notice), masked=(_UNCHECKED,)) if masks else Screened(leaked=(_UNCHECKED,))
    if not seen:
        return Screened()
    seen = tuple(Sighting(one.kind, _fit(one.name), _fit(one.file)) for one in seen[:MAX_SIGHTINGS])
    if masks:
        return Screened(masked, _MASKED_NOTE, masked=seen)
    return Screened(note=_warning(seen) if mode == "mask" else "", leaked=seen)


def screen_read(action: Action, caller: Caller, snapshot: Snapshot) -> Screened | None:
    """Cursor shows a file's content before the read, where it cannot be replaced, and never after it."""
    if isinstance(action, Read) and action.content and not caller.masks:
        return screen(action.content[:MAX_READ], False, snapshot)
    return None


def _fit(text: str) -> str:
    return text and printable(scrub(text))[:200]


def _warning(seen: tuple[Sighting, ...]) -> str:
    return (
        f"guard: this result holds a credential that could not be masked ({', '.join(map(str, seen))}). Do not use it, "
        "repeat it or write it anywhere. Tell the user that it was exposed and should be rotated."
    )
