"""Formatting or overwriting a device, and fork bombs."""

from collections.abc import Iterator

from guard.engine.access import Target
from guard.engine.places import Places
from guard.engine.rule import ShellText

_DEVICES = tuple(
    f"/dev/{name}"
    for name in "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd rbd dasd mtd zvol/ block/ root mem kmem "
    "port ada da0 da1 nvd $".split()
)


def device(target: Target, _: Places) -> str | None:
    return "a storage device" if target.key.startswith(_DEVICES) else None


def fork_bomb(text: ShellText) -> Iterator[tuple[None, str]]:
    if text.analysis.fork_bomb:
        yield None, "starts processes without end"
