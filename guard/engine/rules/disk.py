"""Formatting or overwriting a device, and fork bombs."""

from collections.abc import Iterator

from guard.engine.access import Target
from guard.engine.places import Places
from guard.engine.rule import Rule, ShellText
from guard.model import RuleId, Verdict
from guard.programs.access import REMOVING, WRITING

_DEVICES = tuple(
    f"/dev/{name}"
    for name in "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd rbd dasd mtd zvol/ block/ root mem kmem "
    "port ada da0 da1 nvd $".split()
)


def _device(target: Target, _: Places) -> str | None:
    return "a storage device" if target.key.startswith(_DEVICES) else None


def _fork_bomb(text: ShellText) -> Iterator[tuple[None, str]]:
    if text.analysis.fork_bomb:
        yield None, "starts processes without end"


RULES = (
    Rule(
        RuleId.SYSTEM_DISK,
        Verdict.DENY,
        stops="Formatting, repartitioning or overwriting a device; fork bombs.",
        remedy="Work on an image file, as in `mkfs.ext4 build/disk.img`, or ask the user to do it.",
        matches=(
            "mkfs.ext4 /dev/sdb1",
            "dd if=/dev/zero of=/dev/sda",
            "cat image.iso > /dev/nvme0n1",
            "diskutil eraseDisk APFS Empty disk2",
            ":(){ :|:& };:",
        ),
        passes=("dd if=/dev/zero of=build/blank.img bs=1M count=1", "fdisk -l /dev/sda", "diskutil list"),
        paths=dict.fromkeys(WRITING | REMOVING, _device),
        text=_fork_bomb,
    ),
)
