"""What a command needs from the host: its program and interpreter, the files it names, and what they import."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import re2

from guard.configs.launch import unwrap
from guard.model import MIB, GuardError
from guard.programs import catalogue
from guard.programs.spec import Trait
from guard.scan.endpoint import Stdio
from guard.scan.sandbox import installed
from guard.scan.sandbox.canaries import WORKSPACE
from guard.scan.sandbox.image import SITE, Image
from guard.scan.sandbox.mounts import Mounts

_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share")
_SYSTEM = (
    *(f"{prefix}/{part}" for prefix in ("", "/usr", "/usr/local") for part in _PREFIX_PARTS),
    *(f"/etc/{name}" for name in "alternatives ld.so.cache localtime timezone mime.types ssl/certs os-release".split()),
    "/nix/store",
)
_NEVER_MOUNTED = ("/dev/", "/proc/", "/sys/")
_SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH")
_SCRIPT_ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".mts", ".json")
_PYTHON_IMPORT = re2.compile(r"(?m)^\s*(?:from\s+\.?(\w+)|(?:from\s+\.\s+)?import\s+([\w., ]+))")
_SCRIPT_IMPORT = re2.compile(r"""\b(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"'\n]*)["']""")


@dataclass
class Needs:
    command: Stdio
    mounts: Mounts
    image: Image | None = None
    """Where it runs in a container, the system and the interpreters are the image's."""
    sites: list[str] = field(default_factory=list)
    """The host's Python packages, for the image's Python."""
    folders: list[str] = field(default_factory=list)
    """Of the programs found, for the sandbox's `PATH`."""
    _seen: set[Path] = field(default_factory=set)

    def resolve(self) -> Stdio:
        """Mounts what the command needs, and returns it as it must be spelt inside the sandbox."""
        for system in () if self.image else (*map(Path, _SYSTEM), *Path("/etc").glob("java-*")):
            self.mounts.add(system, screen=False)
        first, *args = self.command.argv
        if not (start := self._start(first)):
            raise GuardError(f"cannot start: {first}: no such program, or it is not executable")
        env = {name: self._variable(name, value) for name, value in self.command.env.items()}
        if "-m" in args[:-1] and self._module(Path(self.command.cwd), args[args.index("-m") + 1].partition(".")[0]):
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (self.command.cwd, env.get("PYTHONPATH"))))
        if user_sites := list(self.mounts.home.glob(".local/lib/python*")):
            env.setdefault("PYTHONUSERBASE", str(self.mounts.home / ".local"))
            for site in user_sites:
                self.mounts.add(site, screen=False)
        words = self._arguments(Path(start[-1]).name, args)
        if self.image:
            self.folders += self.image.folders
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (env.get("PYTHONPATH"), SITE)))
        env["PATH"] = os.pathsep.join(dict.fromkeys([*self.folders, "/usr/local/bin", "/usr/bin", "/bin"]))
        return Stdio((*start, *words), env, WORKSPACE)

    def _arguments(self, program: str, args: list[str]) -> list[str]:
        words: list[str] = []
        for index, word in enumerate(args):
            before = args[index - 1] if index else ""
            if before == "-c" and _is_shell(program):
                word = self._script(word)
            elif program == "env" and not word.startswith("-") and (start := self._start(word)):
                return [*words, *start, *self._arguments(Path(start[-1]).name, args[index + 1 :])]
            elif before not in ("-m", "-c", "-e"):
                option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
                word = option + equals + self._named(value, is_code=not index and _is_interpreter(program))
            words.append(word)
        return words

    def _script(self, script: str) -> str:
        with suppress(ValueError):
            for word in shlex.split(script):
                if not self._start(word) and "/" in word:
                    self._named(word, is_code=False)
        return script

    def _named(self, word: str, *, is_code: bool) -> str:
        """Mounts the file that `word` names, if any. The project or the home, given as data, becomes the workspace."""
        path = Path(os.path.abspath(os.path.join(self.command.cwd, word)))
        if not word or f"{path}/".startswith(_NEVER_MOUNTED) or not os.path.exists(path):
            return word
        if path.is_dir():
            around = (Path(self.command.cwd).resolve(), self.mounts.home)
            if not is_code and (("/" not in word and word != ".") or path == Path("/tmp") or word == WORKSPACE):
                return word
            if not is_code and any(folder.is_relative_to(path.resolve()) for folder in around):
                return WORKSPACE
        self._code(path)
        return str(path.resolve() if self.image else path)

    def _variable(self, name: str, value: str) -> str:
        if name not in _SEARCH_PATHS:
            is_file = value.startswith(("/", "./")) and os.path.isfile(os.path.join(self.command.cwd, value))
            return self._named(value, is_code=False) if is_file else value
        folders = [Path(self.command.cwd, part) for part in value.split(os.pathsep)]
        for folder in folders:
            self._packages(folder)
        return os.pathsep.join(map(str, folders))

    def _start(self, name: str) -> list[str]:
        """The words that start the program `name` inside, if there is one."""
        if self.image:
            return self._in_image(name, self.image)
        return [str(path)] if (path := self._program(name)) else []

    def _in_image(self, name: str, image: Image) -> list[str]:
        """The image's own copy of an installed program comes first. A script gets the image's interpreter."""
        path, own = installed.program(name, self.command), image.find(Path(name).name)
        if not path:
            return [name] if name.startswith("/") else [own] if own and "/" not in name else []
        real, prefix = path.resolve(), path.parent.parent
        interpreter = _interpreter(real)
        if path.name.startswith("python"):
            self._sites(prefix)
        if own and ("/" not in name or not interpreter or (prefix / "pyvenv.cfg").is_file()):
            return [own]
        self._code(real)
        if not interpreter or Path(interpreter).name == path.name:
            return [str(real)]
        return [*(self._in_image(interpreter, image) or [interpreter]), str(real)]

    def _sites(self, prefix: Path) -> None:
        self._editable(prefix)
        for site in prefix.resolve().glob("lib/python*/site-packages"):
            self.mounts.add(site, screen=False)
            self.sites.append(str(site))

    def _program(self, name: str) -> Path | None:
        if path := installed.program(name, self.command):
            self.folders.append(str(path.parent))
            self._executable(path)
        return path

    def _executable(self, path: Path) -> None:
        real = path.resolve()
        for prefix in path.parent.parent, real.parent.parent:
            if (prefix / "pyvenv.cfg").is_file():
                self._environment(prefix)
        if real.parent.name == "bin" and _is_interpreter(real.name):
            for part in ("bin", "lib", "lib64", "libexec", "conf", "share/zoneinfo"):
                self.mounts.add(real.parents[1] / part, screen=False)
            self._editable(real.parents[1])
        self._code(path)
        if (interpreter := _interpreter(real)) and self._is_new(real / "#!"):
            self._program(interpreter)

    def _environment(self, prefix: Path) -> None:
        """A virtual environment, and the Python that it was made from."""
        if self._is_new(prefix / "pyvenv.cfg"):
            for part in ("bin", "lib", "lib64", "pyvenv.cfg"):
                self.mounts.add(prefix / part, screen=False)
            self._editable(prefix)
            for key, _, value in (line.partition("=") for line in _text(prefix / "pyvenv.cfg").splitlines()):
                if key.strip() == "home":
                    self._program(f"{value.strip()}/python3")
            self._program(str(prefix / "bin/python"))

    def _editable(self, prefix: Path) -> None:
        for pointer in prefix.glob("lib/python*/site-packages/*.pth"):
            for line in _text(pointer).splitlines():
                if line.startswith("/"):
                    self._packages(Path(line.strip()))

    def _packages(self, folder: Path) -> None:
        """The code in a folder on a search path, which may be a whole project."""
        if folder.name in ("node_modules", "site-packages", "dist-packages"):
            self.mounts.add(folder, screen=False)
            return
        for path in (*folder.glob("*.py"), *(marker.parent for marker in folder.glob("*/__init__.py"))):
            self.mounts.add(path)

    def _module(self, folder: Path, name: str) -> bool:
        found = [path for path in (folder / f"{name}.py", folder / name) if path.is_file() or any(path.glob("*.py"))]
        for path in found:
            self._code(path)
        return bool(found)

    def _code(self, path: Path) -> None:
        """A file or folder, and what it imports from beside it."""
        real = path.resolve()
        if "node_modules" in real.parts:
            self.mounts.add(Path(*real.parts[: real.parts.index("node_modules") + 1]), screen=False)
        self.mounts.add(path)
        if "node_modules" in real.parts or not self._is_new(real):
            return
        text = _text(real)
        if real.suffix == ".py" or (text.startswith("#!") and "python" in text.partition("\n")[0]):
            for imported in _PYTHON_IMPORT.findall(text):
                for name in "".join(imported).split(","):
                    self._module(real.parent, name.strip().partition(" ")[0].partition(".")[0] or "__init__")
        elif real.suffix in _SCRIPT_ENDINGS[:-1] or real.is_dir() or "node" in text.partition("\n")[0]:
            for folder in real.parents:
                self.mounts.add(folder / "node_modules", screen=False)
                self.mounts.add(folder / "package.json")
            for imported in _SCRIPT_IMPORT.findall(text):
                for file in _script_files(os.path.normpath(real.parent / imported)):
                    self._code(file)

    def _is_new(self, path: Path) -> bool:
        new = path not in self._seen
        self._seen.add(path)
        return new


def _is_shell(name: str) -> bool:
    program = catalogue.lookup(name)
    return program is not None and Trait.SHELL in program.traits


def _is_interpreter(name: str) -> bool:
    runner = unwrap(catalogue.canonical(re2.sub(r"\d.*", "", name)), ()).runner
    return runner is not None and runner.kind == "script" and not _is_shell(name)


def _interpreter(script: Path) -> str:
    """What its first line names. Where that line would be too long, pip and uv go through a shell to their Python."""
    first, _, rest = _text(script)[:1024].partition("\n")
    if not first.startswith("#!") or not (words := first[2:].split()):
        return ""
    if rest.startswith("'''exec'"):
        return str(script.with_name("python"))
    return next((word for word in words[1:] if word[0] != "-"), "") if words[0].endswith("/env") else words[0]


def _script_files(stem: str) -> Iterator[Path]:
    stems = (stem, f"{stem}/index", stem.removesuffix(".js"))
    return (
        Path(name + end)
        for name in stems
        for end in ("", *_SCRIPT_ENDINGS)
        if os.path.isfile(name + end) and (name + end).endswith(_SCRIPT_ENDINGS)
    )


def _text(path: Path) -> str:
    """The start of a regular file, or nothing."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(MIB).decode(errors="replace")
    return ""
