"""Builds the hook's programs: `guard-hook-python` always, and `guard-hook` from C where there is a compiler."""

import hashlib
import os
import platform
import runpy
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path(__file__).parent / "guard"
SOURCES = (".py", ".c", ".sh", ".toml", ".json", ".js", ".html")
FLAGS = ["-std=c11", "-O2", "-Wall", "-Wextra"]


def build_id() -> str:
    """Names this version of the code and its data, so that a daemon can tell when a hook comes from another."""
    sources = sorted(path for path in PACKAGE.rglob("*") if path.suffix in SOURCES)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def write_python_hook(target: Path, build: str) -> None:
    """One file for two languages: its second line does nothing in the shell, and opens a string in Python."""
    shebang, launcher = (PACKAGE / "hook/launcher.sh").read_text().split("\n", 1)
    entry = (PACKAGE / "hook/entry.py").read_text().replace("@BUILD@", build)
    target.write_text(f'{shebang}\n""":"\n{launcher}"""\n{entry}')
    target.chmod(0o755)


def compile_relay(target: Path, build: str, *flags: str) -> bool:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    variables = ",".join(f'"{name}"' for name in runpy.run_path(str(PACKAGE / "hook/entry.py"))["VARIABLES"])
    defines = [f'-DBUILD="{build}"', f"-DVARIABLES={variables}"]
    command = [*compiler, *FLAGS, *flags, *defines, "-o", target, PACKAGE / "hook/relay.c"]
    try:
        return subprocess.run(command, check=False).returncode == 0 and target.exists()
    except OSError:
        return False


def platform_tag() -> str:
    """Installers know macOS 11 and later by the major version alone, and `cc` builds for one processor."""
    system, _, rest = sysconfig.get_platform().partition("-")
    if system == "macosx":
        version, _, machine = rest.partition("-")
        major = max(int(version.partition(".")[0]), 11)
        rest = f"{major}_0_{machine if machine in ('arm64', 'x86_64') else platform.machine()}"
    return f"{system}_{rest}".replace("-", "_").replace(".", "_")


class HookPrograms(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self.folder, build = Path(tempfile.mkdtemp()), build_id()
        relay, fallback = self.folder / "guard-hook", self.folder / "guard-hook-python"
        write_python_hook(fallback, build)
        # A static program starts faster, but macOS and some distributions cannot link one.
        static = sysconfig.get_platform().startswith("linux") and compile_relay(relay, build, "-static", "-s")
        if static or compile_relay(relay, build):
            build_data |= {"pure_python": False, "tag": f"py3-none-{platform_tag()}"}
        else:
            shutil.copy(fallback, relay)
        build_data["shared_scripts"] |= {str(program): program.name for program in (relay, fallback)}

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        shutil.rmtree(self.folder)
