"""A container's image, whose programs stand in for the host's: those may be built for another system."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

SITE = "/opt/guard"
"""Holds the module by which the image's Python finds the host's packages."""


@dataclass(frozen=True)
class Image:
    name: str
    programs: tuple[str, ...]
    """The files in the folders of its `PATH`, in that order."""

    @property
    def folders(self) -> list[str]:
        return list(dict.fromkeys(map(os.path.dirname, self.programs)))

    def find(self, name: str) -> str | None:
        names = (name, "python3") if name.rstrip("0123456789.") == "python" else (name,)
        return next((path for wanted in names for path in self.programs if path.endswith(f"/{wanted}")), None)


def site_module(folders: Iterable[str]) -> dict[str, str]:
    """They go after the image's own packages, so that a compiled one can be installed there for the right system."""
    return {f"{SITE}/sitecustomize.py": "import site\n" + "".join(f"site.addsitedir({f!a})\n" for f in folders)}
