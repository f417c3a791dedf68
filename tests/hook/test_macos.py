"""The hook's branches for macOS, against stand-ins that answer as its kernel's source says it does."""

import errno
import os
import socket
import stat
import struct
from types import SimpleNamespace

import pytest

from guard.hook import entry


@pytest.fixture(autouse=True)
def mac(monkeypatch):
    monkeypatch.setattr(entry, "MAC", True)


class HungUp:
    def __init__(self, user):
        self.user = user

    def getsockopt(self, level, option, size):
        if (level, option) != (0, 1):
            raise OSError(errno.ENOTCONN, "Socket is not connected")
        return struct.pack("II", 0, self.user).ljust(size, b"\0")


def test_a_peer_that_has_hung_up_still_has_a_user():
    own, other = HungUp(os.geteuid()), HungUp(os.geteuid() + 1)
    assert (entry.is_own(own), entry.is_own(other), entry.peer_pid(own)) == (True, False, 0)


@pytest.mark.parametrize("waiting", [0, 17])
@pytest.mark.parametrize("kind", [stat.S_IFIFO, stat.S_IFSOCK])
def test_unread_output_is_seen(monkeypatch, kind, waiting):
    ours, theirs = socket.socketpair()
    with ours, theirs, monkeypatch.context() as patch:
        room = ours.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
        sizes = (waiting, 16384) if kind == stat.S_IFIFO else (0, room + waiting)
        status = SimpleNamespace(st_mode=kind, st_size=sizes[0], st_blksize=sizes[1])
        patch.setattr(entry.posix, "fstat", lambda _: status)
        assert entry.unread(ours.fileno()) == waiting
