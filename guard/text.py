"""Text as users save it and as a terminal may safely show it."""

import codecs
import os
import stat
from pathlib import Path

from guard.model import MIB, GuardError


def read_bytes(path: str | Path, limit: int) -> bytes | None:
    """A regular file's content, or None if nothing is there. Never waits on a FIFO or a device."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise GuardError(f"{path}: is a link to nothing; mend or remove the link") from None
        return None
    except OSError as error:
        raise GuardError(f"{path}: cannot be read: {error.strerror}") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise GuardError(f"{path}: is not a regular file")
        if status.st_size > limit:
            raise GuardError(f"{path}: is larger than the limit of {limit // MIB} MiB")
        if len(data := os.read(descriptor, status.st_size + 1)) == status.st_size:
            return data
        with open(descriptor, "rb", buffering=0, closefd=False) as file:  # it has grown, or its size says nothing
            return data + file.readall()
    finally:
        os.close(descriptor)


def encoding_of(data: bytes) -> str:
    """The codec that reads `data` and drops its BOM."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(data) >= 4 and data[:4].count(0) == 2 and (data[0] == 0) == (data[2] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def decode(data: bytes, name: str | Path) -> str:
    """UTF-8 or UTF-16, with or without a BOM, with any line ending, as clean text."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GuardError(f"{name}:{line}: is not UTF-8 text; save the file as UTF-8") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Replace the file that `path` names or links to, in one step. An existing file keeps its mode."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if target.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            file.write(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def printable(text: str, keep: str = "") -> str:
    """`text` with control, format and other invisible characters spelled out, except those in `keep`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
