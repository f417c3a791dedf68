"""The sandbox in a Docker or Podman container, for machines without bubblewrap.

strace runs inside, as the first process. It keeps the capabilities that the server loses, and only they reach its log.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

from guard.model import GuardError
from guard.scan.endpoint import Stdio
from guard.scan.sandbox.image import Image
from guard.scan.sandbox.layout import SandboxLayout
from guard.scan.sandbox.trace import TRACING

DEFAULT_IMAGE = "guard-sandbox"
_RECIPE = Path(__file__).with_name("Containerfile")
_CAPABILITIES = ("SYS_PTRACE", "SETUID", "SETGID", "SETPCAP", "CHOWN", "DAC_OVERRIDE")
_ISOLATION = (
    *"--rm --pull never --network none --read-only --log-driver none --stop-signal KILL --hostname sandbox".split(),
    *"--user 0:0 --security-opt no-new-privileges --security-opt label=disable --cap-drop ALL".split(),
    *(f"--cap-add={name}" for name in _CAPABILITIES),
    *"--tmpfs /guard --tmpfs /tmp:exec,mode=1777 --tmpfs /var/tmp:exec,mode=1777 --entrypoint sh".split(),
)
# The server becomes whoever owns its folder as seen from inside, which differs by engine and by how that is run.
_START = (
    "chmod 700 /guard && chown 65533 /guard && exec strace {tracing} -A -o /guard/trace setpriv --clear-groups "
    '--reuid "$(stat -c %u .)" --regid "$(stat -c %g .)" --bounding-set -all --inh-caps -all env -i "$@"'
).format(tracing=" ".join(f"'{word}'" for word in TRACING))
_LIST_PROGRAMS = 'IFS=:; for folder in $1; do printf "%s\\n" "$folder"/*; done'
_PATIENCE = 120
"""Seconds for the engine to answer."""


@dataclass(frozen=True)
class Container:
    engine: str
    image: Image
    execs: ClassVar[int] = 3
    """Programs that the trace shows starting, up to the server."""

    def enclose(self, inside: Stdio, layout: SandboxLayout) -> Stdio:
        name = _new_name()
        variables = (f"{name}={value}" for name, value in inside.env.items())
        run = (self.engine, "run", "--interactive", "--name", name, *_ISOLATION, "--workdir", inside.cwd)
        argv = (*run, *_mounts(layout), self.image.name, "-c", _START, "sh", *variables, *inside.argv)
        return Stdio(argv, dict(os.environ), str(layout.scratch), stop=(self.engine, "rm", "--force", name))


@cache
def ready(engine_name: str, image: str) -> Container:
    """Once the image is shown to work here. It is never pulled: a scan connects to nothing but its server."""
    if not (engine := shutil.which(engine_name)):
        raise GuardError(f"{engine_name} is not installed")
    if (found := _ask(engine, "image", "inspect", "--", image)).returncode:
        mend = f"{engine_name} build --tag {image} - < {_RECIPE}" if image == DEFAULT_IMAGE else "pull or build it"
        raise GuardError(f"{engine_name} has no image {image}, or does not run ({_last(found)}). To make it: {mend}")
    name, script = _new_name(), f"set -- sh -c '{_LIST_PROGRAMS}' sh \"$PATH\"; {_START}"
    try:
        listed = _ask(engine, "run", "--name", name, *_ISOLATION, image, "-c", script)
    except BaseException:
        _ask(engine, "rm", "--force", name)
        raise
    if listed.returncode:
        raise GuardError(f"{image} does not run in {engine_name} ({_last(listed)}); it needs sh, strace and setpriv")
    return Container(engine, Image(image, tuple(listed.stdout.splitlines())))


def _mounts(layout: SandboxLayout) -> Iterator[str]:
    for path, source in {**layout.writable, "/guard/trace": layout.log}.items():
        yield _mount(source, path)
    for path, source in layout.read_only.items():
        yield _mount(source, path, "readonly")
    # An engine makes no links, so what one leads to is mounted in its place, unless that would uncover a secret.
    for link in layout.mounts.outer_links():
        real = link.resolve()
        if layout.mounts.shows(real) and not any(_overlap(real, secret) for secret in layout.mounts.hidden):
            yield _mount(real, str(link), "readonly")


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _mount(source: Path, path: str, *more: str) -> str:
    """The engines read this as a line of CSV."""
    fields: Sequence[str] = ("type=bind", f"source={source}", f"target={path}", *more)
    return "--mount=" + ",".join('"{}"'.format(field.replace('"', '""')) for field in fields)


def _new_name() -> str:
    return f"guard-scan-{os.urandom(6).hex()}"


def _ask(*argv: str) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise GuardError(f"{argv[0]} did not answer within {_PATIENCE} s") from None


def _last(done: "subprocess.CompletedProcess[str]") -> str:
    lines = [line for line in done.stderr.splitlines() if line.strip() and "--help" not in line]
    return lines[-1].strip() if lines else f"exit code {done.returncode}"
