"""Copies of files, each named by its SHA-256. A copy is whole before it has that name."""

import fcntl
import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from guard.model import KIB, MIB, GuardError

DRAFT = ".guard-draft-"
_SMALL = 64 * KIB
_FICLONE = 0x40049409
_AT_FDCWD_MACOS = -2


@contextmanager
def draft_in(folder: str) -> Iterator[str]:
    """A free name. What still has it afterwards is removed."""
    path = f"{folder}/{DRAFT}{os.urandom(6).hex()}"
    try:
        yield path
    finally:
        with suppress(OSError):
            os.unlink(path)


def create(path: str) -> BinaryIO:
    return open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")


def open_file(path: str) -> BinaryIO:
    """Never follows a link, and never waits on a FIFO that has taken a file's place."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise GuardError(f"{path} is no longer a regular file")
    return open(descriptor, "rb", buffering=0)


def digest_of(path: str) -> str:
    with open_file(path) as file:
        return _digest(file)


def _digest(file: BinaryIO) -> str:
    digest = hashlib.sha256()
    for chunk in _chunks(file):
        digest.update(chunk)
    return digest.hexdigest()


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    """Up to the size that the file has now, since it may grow for ever."""
    size = os.fstat(file.fileno()).st_size
    return (os.pread(file.fileno(), min(MIB, size - at), at) for at in range(0, size, MIB))


def _copy(source: BinaryIO, path: str) -> str:
    """Returns the digest of the copy, which shares its blocks with the source where the disk can do that."""
    if sys.platform == "darwin":
        import ctypes

        if ctypes.CDLL(None).fclonefileat(source.fileno(), _AT_FDCWD_MACOS, os.fsencode(path), 0) == 0:
            os.chflags(path, 0)
            os.chmod(path, 0o600)
            return digest_of(path)
    with create(path) as copy:
        with suppress(OSError):
            if sys.platform == "linux":
                fcntl.ioctl(copy, _FICLONE, source.fileno())
                return digest_of(path)
        digest = hashlib.sha256()
        for chunk in _chunks(source):
            digest.update(chunk)
            copy.write(chunk)
    return digest.hexdigest()


class Objects:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.added = 0
        """About how many bytes this process has put on the disk."""

    def path(self, digest: str) -> str:
        return f"{self.folder}/{digest}"

    def has(self, digest: str, size: int) -> bool:
        """A power cut can leave a copy with its name but without its content."""
        try:
            return os.stat(self.path(digest)).st_size == size
        except FileNotFoundError:
            return False

    def add(self, path: str) -> str:
        """Returns the digest of the file at `path`."""
        with open_file(path) as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(size) if size <= _SMALL else None
            digest = _digest(file) if data is None else hashlib.sha256(data).hexdigest()
            if self.has(digest, size):
                return digest
            with draft_in(self.folder) as draft:
                if data is None:
                    digest = _copy(file, draft)
                else:
                    with create(draft) as copy:
                        copy.write(data)
                os.rename(draft, self.path(digest))
        self.added += size + 4 * KIB
        return digest

    def copy_out(self, digest: str, path: str) -> bool:
        """Whether the copy was there, and still had its content."""
        if not os.path.isfile(self.path(digest)):
            return False
        with open_file(self.path(digest)) as file:
            return _copy(file, path) == digest
