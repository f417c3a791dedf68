"""MCP007 and MCP010: how much of the host a server is handed."""

import posixpath
import re
from collections.abc import Iterator

from guard.configs.launch import Launch
from guard.configs.server import Server
from guard.configs.variables import with_defaults, with_folders
from guard.findings import Defect
from guard.findings.audit import EXPOSED, PRIVILEGED
from guard.secrets import name_words

_ROOT = re.compile(r"/|[a-z]:|/mnt/[a-z]")
_HOME = re.compile(r"/root|(?:[a-z]:|/mnt/[a-z])?/(?:home|users)(?:/(?!shared$)[^/]++)?")
_SOURCE = re.compile(r"(?:[A-Za-z]:(?=[\\/]))?(?>(?:\$?\{[^{}]*+\}|[^:])*)")
# After an option with one of these words, `/` is no folder.
_NOT_FOLDERS = frozenset("separator sep delimiter delim prefix url uri endpoint route href sse http mount".split())
_FOLDER_WORDS = frozenset("allowed allow root roots".split())

_SOCKETS = ("docker.sock", "podman.sock", "containerd.sock", "crio.sock", "docker_engine")
_SOCKET_FOLDERS = ("/run", "/var/run")
_HOST_NAMESPACES = ("--pid", "--ipc", "--userns", "--cgroupns", "--uts")
_CAPABILITIES = frozenset("ALL SYS_ADMIN SYS_MODULE SYS_RAWIO DAC_READ_SEARCH".split())


def exposed_folders(server: Server, home: str) -> Iterator[Defect]:
    for written in _folders(server):
        filled = with_folders(with_defaults(written), home=home, workspace=server.base or ".").replace("\\", "/")
        if filled.startswith("..") and server.base:
            filled = f"{server.base}/{filled}"
        path = posixpath.normpath(filled.rstrip("*") or ".").replace("//", "/")
        if path == server.base:
            continue
        if _ROOT.fullmatch(path.lower()):
            yield Defect(EXPOSED, "it is given the whole file system", written)
        elif path == home or _HOME.fullmatch(path.lower()):
            yield Defect(EXPOSED, "it is given a whole home directory", written)


def _folders(server: Server) -> Iterator[str]:
    for launch in server.launch.chain(containers=False) if server.launch else ():
        yield from _mounts(launch)
        if launch.in_container or launch.inline or launch.program == "cd":
            continue
        for before, word in zip(("", *launch.rest), launch.rest, strict=False):
            option, value = word.partition("=")[::2] if word.startswith("-") else (before, word)
            if not option.startswith("-") or _NOT_FOLDERS.isdisjoint(name_words(option)):
                yield from value.split(",")
    for name, value in server.env.items():
        words = set(name_words(name))
        if words & _FOLDER_WORDS and not words & _NOT_FOLDERS:
            yield from value.split(",")


def _mounts(launch: Launch) -> Iterator[str]:
    """The host's side of each mount."""
    if not launch.in_container:
        return
    for volume in launch.values("-v", "--volume"):
        if (source := _SOURCE.match(volume.removeprefix("="))) and source[0] != volume:
            yield source[0]
    for mount in launch.values("--mount"):
        fields = (field.partition("=") for field in mount.split(","))
        yield from (value for key, _, value in fields if key.lower() in ("src", "source"))


def host_privileges(server: Server) -> Iterator[Defect]:
    for launch in (launch for launch in server.launches if launch.in_container):
        for option, value in launch.options:
            if _lifts_isolation(option, value):
                yield Defect(PRIVILEGED, f"{option} gives the container the host's privileges", option)
        for source in map(with_defaults, _mounts(launch)):
            if source.endswith(_SOCKETS) or posixpath.normpath(source) in _SOCKET_FOLDERS:
                yield Defect(
                    PRIVILEGED, "the container engine's socket is mounted, which gives root on the host", source
                )


def _lifts_isolation(option: str, value: str | None) -> bool:
    text = (value or "").lower()
    if option in ("--privileged", "--use-api-socket"):
        return text not in ("false", "0")
    if option == "--cap-add":
        return any(name.removeprefix("CAP_") in _CAPABILITIES for name in text.upper().split(","))
    if option == "--security-opt":
        return text.endswith("unconfined")
    if option == "--device":
        return text.startswith(("/dev/sd", "/dev/nvme", "/dev/vd", "/dev/mem"))
    return option in _HOST_NAMESPACES and text == "host"
