"""One server's sandbox: chooses the back end, furnishes it, and tells what happened in it."""

from dataclasses import replace
from pathlib import Path

import anyio

from guard import state
from guard.model import MIB, GuardError
from guard.scan.endpoint import Stdio
from guard.scan.listing import Offered
from guard.scan.privacy import PLACEHOLDER, ServerSecrets
from guard.scan.sandbox import bubblewrap, container, workspace
from guard.scan.sandbox.behaviour import Activity
from guard.scan.sandbox.canaries import HOME, WORKSPACE, Canaries
from guard.scan.sandbox.image import site_module
from guard.scan.sandbox.installed import without_runner
from guard.scan.sandbox.layout import SandboxLayout
from guard.scan.sandbox.mounts import Mounts
from guard.scan.sandbox.needs import Needs
from guard.scan.sandbox.trace import TraceReader
from guard.scan.settings import Engine, ScanOptions

MAX_TRACE = 128 * MIB
_ENVIRONMENT = {
    "USER": "sandbox",
    "LOGNAME": "sandbox",
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    "UV_USE_IO_URING": "0",
}
_QUIET = 0.1
"""A call is over when the trace has been still for so many seconds."""
_MAX_SETTLING = 10


def back_end(engine: Engine | None, image: str | None) -> bubblewrap.Bubblewrap | container.Container:
    """The first that works, of those that the options leave."""
    reasons = []
    for candidate in [engine] if engine else [e for e in Engine if not (image and e is Engine.BUBBLEWRAP)]:
        try:
            if candidate is Engine.BUBBLEWRAP:
                return bubblewrap.Bubblewrap(*bubblewrap.tools())
            return container.ready(candidate, image or container.DEFAULT_IMAGE)
        except GuardError as error:
            reasons.append(str(error))
    raise GuardError(
        f"the sandbox cannot start here: {'; '.join(reasons)}. Nothing was started: guard never falls back to the host."
    )


class Sandbox:
    """Built in the empty folder `scratch`."""

    def __init__(self, scratch: Path, command: Stdio, secrets: ServerSecrets, settings: ScanOptions) -> None:
        self._back_end = back_end(settings.engine, settings.image)
        image, mounts = self._back_end.image, Mounts(state.home())
        for path in settings.mounts:
            if not path.exists():
                raise GuardError(f"--mount {path}: no such file or folder")
            mounts.add(path.absolute())
        needs = Needs(without_runner(_without_secrets(command, secrets), mounts.home, image), mounts, image)
        inside = needs.resolve()
        self.canaries = Canaries.fresh()
        layout = SandboxLayout(scratch.resolve(), mounts)
        layout.furnish(self.canaries)
        self.log, self._writable = layout.log, layout.writable
        self.notes = [f"{path} was kept out of the sandbox" for path in sorted(mounts.hidden)[:10]]
        self.advice = "if it misses a file in the sandbox, add that with --mount"
        if image:
            layout.make(site_module(needs.sites))
            self.notes.append(f"it ran in the image {image.name}, started as {inside.argv[0]}")
            self.advice += "; a package with compiled code may have to be installed in the image"
        env = {**_ENVIRONMENT, **self.canaries.variables, **inside.env, "HOME": HOME}
        self.command = self._back_end.enclose(replace(inside, env=env), layout)
        self._trace, self._offset, self._calls = TraceReader(), 0, 0
        self._stamps = self._look()

    def starting(self) -> None:
        """Before each start of the server, and after `activity` has collected all that the last one did."""
        self._trace = TraceReader(execs_to_skip=self._back_end.execs)

    def before_call(self) -> None:
        self._calls += 1
        workspace.refresh(self._writable[WORKSPACE], self._calls)
        self._stamps = self._look()

    async def settle(self, at_least: float = 0) -> None:
        """Wait for what a call has left running in the background."""
        await anyio.sleep(at_least)
        for _ in range(_MAX_SETTLING):
            size = self.log.stat().st_size
            await anyio.sleep(_QUIET)
            if self.log.stat().st_size == size:
                return

    async def limit_trace(self) -> None:
        """Runs beside the scan, and ends it if the log grows without end."""
        while self.log.stat().st_size <= MAX_TRACE:
            await anyio.sleep(_QUIET)
        raise GuardError(f"floods the trace: more than the limit of {MAX_TRACE // MIB} MiB")

    def activity(self, when: str, tool: Offered | None = None) -> Activity:
        """All since the last time. strace logs a call before its process goes on, so no clock is needed."""
        with self.log.open("rb") as log:
            log.seek(self._offset)
            whole, newline, _ = log.read(MAX_TRACE).rpartition(b"\n")
        self._offset += len(whole + newline)
        events = tuple(dict.fromkeys(self._trace.events(whole.decode("ascii", "replace").split("\n"))))
        before, self._stamps = self._stamps, self._look()
        return Activity(when, tool, events, before, self._stamps)

    def _look(self) -> dict[str, workspace.Stamp]:
        return {
            path: stamp
            for inside, folder in self._writable.items()
            for path, stamp in workspace.stamps(folder, inside).items()
        }


def _without_secrets(command: Stdio, secrets: ServerSecrets) -> Stdio:
    def stand_in(text: str) -> str:
        return PLACEHOLDER if text in secrets.values else secrets.hide(text, PLACEHOLDER)

    env = {name: stand_in(value) for name, value in command.env.items()}
    return replace(command, argv=tuple(map(stand_in, command.argv)), env=env)
