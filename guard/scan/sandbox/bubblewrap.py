"""The sandbox on Linux: bubblewrap, under an strace that stays outside, where the server cannot reach its log."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from guard.model import GuardError
from guard.scan.endpoint import Stdio
from guard.scan.sandbox.layout import SandboxLayout
from guard.scan.sandbox.trace import TRACING

_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv")


def tools() -> tuple[str, str]:
    """The paths of strace and bwrap, once they are shown to work here. Otherwise, says what to install."""
    if sys.platform != "linux":
        raise GuardError("bubblewrap needs Linux")
    strace, bwrap = shutil.which("strace"), shutil.which("bwrap")
    if not strace or not bwrap:
        missing = " ".join(package for package, path in (("bubblewrap", bwrap), ("strace", strace)) if not path)
        raise GuardError(f"a package is missing: apt install {missing}, or the same with dnf")
    probe = [strace, *TRACING, "-o", os.devnull, bwrap, *_ISOLATION]
    probe += ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"]
    done = subprocess.run(probe, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL, env={})
    if done.returncode:
        raise GuardError(
            f"{done.stderr.strip()} (it needs bubblewrap 0.5 and strace 5.15 or newer, and a system that allows user "
            "namespaces and ptrace)"
        )
    return strace, bwrap


@dataclass(frozen=True)
class Bubblewrap:
    strace: str
    bwrap: str
    image: ClassVar[None] = None
    execs: ClassVar[int] = 2
    """Programs that the trace shows starting, up to the server."""

    def enclose(self, inside: Stdio, layout: SandboxLayout) -> Stdio:
        tracing = (self.strace, *TRACING, "-A", "-o", str(layout.log))
        # bubblewrap's own environment can be read from inside, so it gets none.
        argv = (*tracing, self.bwrap, *_ISOLATION, *_options(inside, layout), "--", *inside.argv)
        return Stdio(argv, {}, str(layout.scratch))


def _options(inside: Stdio, layout: SandboxLayout) -> Iterator[str]:
    yield from ("--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev", "--dir", "/var/tmp")
    for path, source in {**layout.writable, "/tmp": layout.scratch / "tmp"}.items():
        yield from ("--bind", str(source), path)
    for path, source in layout.read_only.items():
        yield from ("--ro-bind", str(source), path)
    for link, target in layout.mounts.outer_links().items():
        yield from ("--symlink", target, str(link))
    for name, value in inside.env.items():
        yield from ("--setenv", name, value)
    yield from ("--chdir", inside.cwd)
