"""The cluster, profile or workspace that a tool is aimed at when its command line does not say."""

import os
import re
from collections.abc import Iterable

from guard.effects import Text, Unknown
from guard.model import MIB, GuardError
from guard.programs.calls import ProgramCall
from guard.programs.effects import Session
from guard.text import read_bytes

_KUBE_CONTEXT = re.compile(r"""(?m)(?:^|[{,]|^ *(?="))"?current-context"?[ \t]*+:[ \t]*+["']?([^\s"',}#]*+)""")
_GCLOUD_PROJECT = re.compile(r"(?m)^project[ \t]*+=[ \t]*+(\S++)")
_DOCKER_CONTEXT = re.compile(r'"currentContext"\s*+:\s*+"([^"]*+)"')
_AZURE_ACCOUNT = re.compile(
    r'"name"\s*+:\s*+"([^"]*+)"\s*+,\s*+"state"(?:[^{}]|\{[^{}]*+\}){0,400}?"isDefault"\s*+:\s*+true'
)
_FIREBASE_PROJECT = re.compile(r'"default"\s*+:\s*+"([^"]*+)"')
_FLY_APP = re.compile(r"""(?m)^app[ \t]*+=[ \t]*+["']([^"']*+)""")
_LINE = re.compile(r"(\S++)")


def _first(pattern: re.Pattern[str], call: ProgramCall, paths: Iterable[Text]) -> Text | None:
    """The first setting in any of the files."""
    cwd = call.command.cwd
    for path in paths:
        if isinstance(path, Unknown) or (cwd is None and not path.startswith("/")):
            return Unknown()
        try:
            text = (read_bytes(os.path.join(cwd or "/", path), 16 * MIB) or b"").decode("utf-8-sig", "replace")
        except (GuardError, ValueError):
            return Unknown()
        if (found := pattern.search(text)) and found[1]:
            return found[1]
    return None


def _inside(folder: Text, name: str) -> Text:
    return folder if isinstance(folder, Unknown) else f"{folder}/{name}"


def kubeconfig(call: ProgramCall, session: Session) -> Text | None:
    option = call.arguments.value("--kubeconfig")
    named = option.value if option else session.variable("KUBECONFIG", call.command)
    if named is None:
        return _first(_KUBE_CONTEXT, call, [f"{session.home}/.kube/config"])
    if isinstance(named, Unknown):
        return named
    paths = [session.home + path[1:] if path.startswith("~/") else path for path in named.split(":") if path]
    # A file that is named and says nothing may be one that this very text writes.
    return _first(_KUBE_CONTEXT, call, paths) or Unknown()


def joins_cluster(call: ProgramCall, session: Session) -> None:
    """A cloud's CLI adds a context and makes it the current one. Only Azure's takes the cluster's plain name."""
    if not {"update-kubeconfig", "get-credentials"}.isdisjoint(call.arguments.texts[:2]):
        name = call.arguments.value("--alias", "--context")
        name = name or (call.arguments.value("-n", "--name") if call.program.name == "aks" else None)
        session.switched["kubeconfig"] = name.value if name else Unknown()


def aws(call: ProgramCall, session: Session) -> Text | None:
    return "default"


def gcloud(call: ProgramCall, session: Session) -> Text | None:
    folder = session.variable("CLOUDSDK_CONFIG", call.command) or f"{session.home}/.config/gcloud"
    option = call.arguments.value("--configuration")
    name = option.value if option else session.variable("CLOUDSDK_ACTIVE_CONFIG_NAME", call.command)
    name = (
        name or session.switched.get("gcloud configuration") or _first(_LINE, call, [_inside(folder, "active_config")])
    )
    if isinstance(name, Unknown):
        return name
    return _first(_GCLOUD_PROJECT, call, [_inside(folder, f"configurations/config_{name or 'default'}")]) or name


def activates(call: ProgramCall, session: Session) -> None:
    match call.arguments.operands:
        case (first, second, name) if (first.text, second.text) == ("configurations", "activate"):
            session.switched["gcloud configuration"] = name.value
            session.switched.pop("gcloud", None)


def azure(call: ProgramCall, session: Session) -> Text | None:
    folder = session.variable("AZURE_CONFIG_DIR", call.command) or f"{session.home}/.azure"
    return _first(_AZURE_ACCOUNT, call, [_inside(folder, "azureProfile.json")])


def sets_subscription(call: ProgramCall, session: Session) -> None:
    if call.arguments.texts[:1] == ("set",) and (name := call.arguments.value("-s", "--subscription", "-n", "--name")):
        session.switched["azure"] = name.value


def terraform(call: ProgramCall, session: Session) -> Text | None:
    folder = call.arguments.value("-chdir")
    data = session.variable("TF_DATA_DIR", call.command) or _inside(folder.value if folder else ".", ".terraform")
    return _first(_LINE, call, [_inside(data, "environment")]) or "default"


def docker(call: ProgramCall, session: Session) -> Text | None:
    folder = session.variable("DOCKER_CONFIG", call.command) or f"{session.home}/.docker"
    return _first(_DOCKER_CONTEXT, call, [_inside(folder, "config.json")]) or "default"


def pulumi(call: ProgramCall, session: Session) -> Text | None:
    """Its choice of stack is kept under a digest of the project's path."""
    return Unknown()


def firebase(call: ProgramCall, session: Session) -> Text | None:
    return _first(_FIREBASE_PROJECT, call, [".firebaserc"])


def fly(call: ProgramCall, session: Session) -> Text | None:
    config = call.arguments.value("-c", "--config")
    return _first(_FLY_APP, call, [config.value if config else "fly.toml"])
