"""Which paths git ignores."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from guard.repository.files import content, remembered


def _parse(path: str) -> GitIgnoreSpec:
    patterns: list[GitIgnoreSpecPattern] = []
    for line in os.fsdecode(content(path)).lstrip("\ufeff").splitlines():
        with suppress(ValueError, re.error):  # git skips a line that makes no sense
            patterns.append(GitIgnoreSpecPattern(line))
    return GitIgnoreSpec(patterns, backend="simple")


_spec = remembered(_parse, 256)


def is_ignored(root: str, name: str, lists: Sequence[str]) -> bool:
    """Whether the file `name` below `root` is. `lists` are the files that hold for the whole tree, strongest first."""
    parts = name.split("/")
    nearest = [("/".join([root, *parts[:depth], ".gitignore"]), depth) for depth in range(len(parts))][::-1]
    specs = [(_spec(file), depth) for file, depth in (*nearest, *((file, 0) for file in lists))]
    # Nothing can be taken back in below a folder that is ignored.
    for end in range(1, len(parts) + 1):
        slash = "/" if end < len(parts) else ""
        opinions = (spec.check_file("/".join(parts[depth:end]) + slash).include for spec, depth in specs if depth < end)
        if next((opinion for opinion in opinions if opinion is not None), False):
            return True
    return False
