"""What `scan`, `pin` and `verify` share: their options, choosing servers, running one, and printing the report."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from guard.audit.formats import FailOn, Report, ReportFormat, render
from guard.audit.waivers import sift
from guard.cli.output import console, in_color, warn
from guard.findings.scan import RULES
from guard.frozen import lazy
from guard.model import Finding, GuardError
from guard.policy.layers import Policy
from guard.policy.pins import valid_json
from guard.project.locate import current_project
from guard.project.policies import load_policy
from guard.scan import target as targets
from guard.scan.endpoint import Stdio
from guard.scan.lock import known_tools
from guard.scan.settings import Engine, Outcome, ScanOptions
from guard.scan.target import DeclaredServers, Extras, ScanTarget
from guard.text import printable, shorten

WordsOption = Annotated[list[str] | None, typer.Argument(metavar="[NAME…] [-- COMMAND…]", show_default=False)]
Url = Annotated[str | None, typer.Option("--url", metavar="URL", help="A streamable HTTP or SSE server.")]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="The name for a command or --url.")]
ConfigOption = Annotated[str | None, typer.Option("--config", metavar="FILE", help="Look names up in this file alone.")]
ClientOption = Annotated[str | None, typer.Option("--client", metavar="ID", help="Look names up as this client does.")]
Env = Annotated[list[str] | None, typer.Option("--env", metavar="NAME[=VALUE]", help="A variable for the server.")]
Header = Annotated[list[str] | None, typer.Option("--header", metavar="'NAME: VALUE'", help="An HTTP header.")]
Sandboxed = Annotated[bool, typer.Option("--sandbox", help="Run it confined and traced, with no network.")]
BackEnd = Annotated[
    Engine | None, typer.Option("--engine", case_sensitive=False, help="The sandbox; by default, the first that works.")
]
ImageOption = Annotated[
    str | None, typer.Option("--image", metavar="NAME", help="For a container, in place of guard-sandbox.")
]
Mount = Annotated[
    list[Path] | None, typer.Option("--mount", metavar="PATH", help="Show this in the sandbox too, read-only.")
]
Timeout = Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="For the start, each listing and each call.")]
Lock = Annotated[Path | None, typer.Option("--lock", metavar="FILE", help="In place of policy/mcp-lock.json.")]
Threshold = Annotated[FailOn, typer.Option("--fail-on", case_sensitive=False, help="The severity that gives exit 1.")]
Style = Annotated[ReportFormat, typer.Option("--format", case_sensitive=False, help="How to print the report.")]


@dataclass(frozen=True)
class Choice:
    """The servers that the command line asks for."""

    words: list[str] | None
    url: str | None
    name: str | None
    config: str | None
    client: str | None
    env: list[str] | None
    header: list[str] | None

    @lazy
    def names(self) -> list[str]:
        words = self.words or []
        return list(dict.fromkeys(words[: len(words) - len(self._command)]))

    @lazy
    def declared(self) -> DeclaredServers:
        return DeclaredServers.load(current_project(), self.config, self.client)

    def given(self, *, needs_name: bool) -> ScanTarget | None:
        """The server given as a command or a URL."""
        if sum(map(bool, (self.names, self._command, self.url))) > 1:
            raise GuardError("give configured names, or --url, or a command after --, but only one of them")
        if not self._command and not self.url:
            if self.name:
                raise GuardError("--name is for a command after --, or for --url; a configured server needs no option")
            return None
        if needs_name and not self.name:
            raise GuardError("add --name with the name that the agent knows this server by")
        if self.url:
            return targets.of_url(self.name, self.url, self._extras)
        return targets.of_command(self.name, self._command, self._extras)

    def configured(self, name: str) -> ScanTarget:
        return self.declared.target(name, self._extras)

    def reachable(self, names: Sequence[str]) -> tuple[list[ScanTarget], list[str]]:
        """Those of the configured servers whose entries can be used, and what is wrong with the others."""
        found, errors = [], []
        for name in names:
            try:
                found.append(self.configured(name))
            except GuardError as error:
                errors.append(str(error))
        return found, errors

    @lazy
    def _command(self) -> list[str]:
        """The option parser drops `--`, and with it the difference between a name and a command."""
        return sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []

    @lazy
    def _extras(self) -> Extras:
        env, headers = {}, {}
        for name, equals, value in (entry.partition("=") for entry in self.env or ()):
            if not equals and name not in os.environ:
                raise GuardError(f"--env {name}: no such variable is set; write NAME=VALUE")
            env[name] = value if equals else os.environ[name]
        for name, colon, value in (entry.partition(":") for entry in self.header or ()):
            if not colon:
                raise GuardError("--header needs a colon, as in 'Authorization: Bearer …'")
            headers[name.strip()] = value.strip()
        return Extras(env, headers)


def visit(chosen: Sequence[ScanTarget], settings: ScanOptions) -> list[Outcome]:
    """Say what is about to run, then scan it, with progress at a terminal."""
    for option, given in ("--mount", settings.mounts), ("--engine", settings.engine), ("--image", settings.image):
        if given and not settings.sandbox:
            raise GuardError(f"{option} needs --sandbox")
    if settings.image and settings.engine is Engine.BUBBLEWRAP:
        raise GuardError("--image is for --engine podman or docker")
    try:
        from guard.scan.run import scan_all
    except ImportError as error:
        raise GuardError(
            f'this needs the MCP SDK 2.4, which is the extra "scan" ({error}). In guard\'s source folder, run: '
            "pip install '.[scan]' (or: uv tool install --force '.[scan]')"
        ) from None
    for name in (target.name for target in chosen if isinstance(target.endpoint, Stdio) and not settings.sandbox):
        warn(f'the code of "{name}" runs on this machine, unsandboxed and as you. --sandbox would confine it.')
    settings = replace(settings, known_tools=known_tools(current_project()))
    with _progress() as progress:
        return scan_all(chosen, settings, progress)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.text import Text

    with console(stderr=True).status("") as status:
        yield lambda step: status.update(Text(shorten(printable(step), 70)))


def conclude(report: Report, style: ReportFormat, fail_on: FailOn) -> int:
    """Prints the report, less what the policy waives, and gives its exit code."""
    try:
        policy, notes = load_policy(current_project()), []
    except GuardError as error:
        policy, notes = Policy(), [f"nothing is waived while the policy is broken: {error}"]
    sifted = sift(((_relative(finding), policy) for finding in report.findings), date.today())
    notes = list(dict.fromkeys([*report.notes, *notes, *sifted.notes]))
    report = replace(
        report, findings=sifted.findings, notes=notes, details={**report.details, "ignored": sifted.ignored}
    )
    # Errors are part of the report, and also go to stderr unless a terminal would show them twice.
    for problem in () if sys.stdout.isatty() and sys.stderr.isatty() else report.errors:
        warn(problem)
    text = render(report, style, RULES.values(), color=in_color())
    print(valid_json(text) if style is ReportFormat.JSON else text)
    return report.exit_code(fail_on)


def _relative(finding: Finding) -> Finding:
    return replace(finding, file=finding.file and finding.file.removeprefix(f"{os.getcwd()}/"))
