"""The daemon's start and end, and clients that misbehave."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import chdir
from copy import copy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import guard
from guard.daemon import control
from tests.world import wait_for


def connect(world, name=None):
    link = socket.socket(socket.AF_UNIX)
    link.settimeout(20)
    with chdir(world.state):
        link.connect(name or world.socket)
    return link


def exchange(world, request, name=None):
    with connect(world, name) as link:
        link.sendall(request)
        link.shutdown(socket.SHUT_WR)
        return link.makefile("rb").read().lstrip(b".")


def header(world):
    return f"guard-hook/2\0{world.build}\0{world.project}\0\0\0\0".encode()


@pytest.fixture
def foreground(world):
    """Starts `guard daemon`."""
    started = []

    def start(*args, **env):
        command = [sys.executable, "-P", "-m", "guard", "daemon", *args]
        started.append(subprocess.Popen(command, env=world.env | env, stderr=subprocess.DEVNULL))
        wait_for(lambda: world.pid)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_status_and_stop_never_start_a_daemon(world):
    assert (world.report("status")["running"], world.guard("stop").returncode, world.pid) == (False, 0, None)
    world.cursor_shell("ls")
    status = world.report("status")
    assert (status["running"], status["pid"]) == (True, world.pid)
    world.guard("stop")
    assert not control.is_alive(status["pid"])


def test_a_foreground_daemon_serves_and_refuses_a_second(world, foreground):
    process = foreground()
    assert (world.cursor_shell("ls").verdict, world.pid) == ("allow", process.pid)
    assert "running already" in world.guard("daemon").stderr


def test_an_idle_daemon_exits_and_the_next_call_starts_another(world, foreground):
    assert foreground("--idle", "1").wait(20) == 0
    assert world.cursor_shell("ls").verdict == "allow"


@pytest.mark.parametrize(("name", "at_once"), [("__init__.py", True), ("model.py", False)])
def test_the_daemon_gives_way_when_its_code_changes(world, foreground, name, at_once):
    code = Path(shutil.copytree(Path(guard.__file__).parent, world.home / "site/guard"))
    process = foreground(PYTHONPATH=str(code.parent))
    (code / name).touch()
    if at_once:
        assert (world.cursor_shell("ls").verdict, world.pid == process.pid) == ("allow", False)
    assert process.wait(20) == 0


def other_build(world, *changes):
    """The world as the hook of another installation sees it."""
    other = copy(world)
    other.programs = world.home / "other/bin"
    other.env = world.env | {"PATH": f"{other.programs}:/usr/bin:/bin"}
    script = (world.programs / "guard-hook-python").read_text().replace(world.build, "other")
    for old, new in changes:
        assert old in script
        script = script.replace(old, new)
    for name in ("guard-hook", "guard-hook-python"):
        world.write(other.programs / name, script).chmod(0o755)
    shutil.copy(world.programs / "guard", other.programs)
    return other


def test_two_builds_keep_a_daemon_each_and_share_log_and_approvals(world):
    other = other_build(world)
    assert [one.cursor_shell("ls").verdict for one in (world, other)] == ["allow"] * 2
    pids = [one.report("status")["pid"] for one in (world, other)]
    code, screen = world.at_terminal("approve", other.cursor_shell("sudo make install # in full").code)
    assert (code, "forgotten" in screen) == (0, False)
    assert [one.cursor_shell("sudo make install # in full").verdict for one in (world, other)] == ["allow", "held"]
    assert [found.pid for found in control.contacts(world.home)] == pids
    assert (len(set(pids)), world.report("summary")["calls"]) == (2, 5)
    world.guard("stop")
    assert (any(map(control.is_alive, pids)), list(world.state.glob("daemon*"))) == (False, [])


def test_a_hook_from_before_an_upgrade_finishes_its_call(world):
    changes = ("guard-hook/2", "guard-hook/1"), ("daemon-{BUILD}", "daemon"), (", NAME]", "]"), ('*named, b"", ', "")
    assert other_build(world, *changes).cursor_shell("git push -f").verdict == "deny"
    pid = world.pid
    assert exchange(world, b"guard-hook/1\0a-third-build\0\0\0\0{}", "daemon.sock") == b""
    wait_for(lambda: not control.is_alive(pid))


def test_the_daemon_keeps_nothing_of_its_first_caller(world):
    world.pipe(world.payload("beforeShellExecution", command="ls"), FIRST_CALLER="1", XDG_STATE_HOME="/nowhere")
    pid = world.pid
    assert os.getsid(pid) == pid
    if sys.platform == "linux":
        assert b"FIRST_CALLER" not in Path(f"/proc/{pid}/environ").read_bytes()
        assert os.readlink(f"/proc/{pid}/cwd") == "/"


def test_a_deleted_state_folder_is_made_again_and_its_daemon_leaves(world):
    world.cursor_shell("ls")
    pid = world.pid
    shutil.rmtree(world.state)
    assert world.cursor_shell("git push -f").verdict == "deny"
    assert len(world.records("verdict")) == 1
    wait_for(lambda: not control.is_alive(pid))


def test_a_deleted_project_is_still_guarded(world):
    world.cursor_shell("ls")
    shutil.rmtree(world.project)
    assert [world.cursor_shell(command).verdict for command in ("ls", "git push -f")] == ["allow", "deny"]


def test_clients_that_stall_or_hang_up_delay_no_other(world):
    world.cursor_shell("ls")
    pid, links = world.pid, [connect(world) for _ in range(60)]
    for link in links:
        link.sendall(header(world) + b'{"hook_event_name":')
    for link in links[::2]:
        link.close()
    assert (world.cursor_shell("ls").verdict, world.pid) == ("allow", pid)
    for link in links:
        link.close()


def test_no_bytes_on_the_socket_get_an_allow_or_end_the_daemon(world):
    world.cursor_shell("ls")
    pid, whole = world.pid, json.dumps(world.payload("beforeShellExecution", command="git push -f")).encode()
    start = header(world)

    @settings(derandomize=True, max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from([b"", start, start[:20]]), st.binary(max_size=30), st.integers(0, len(whole)))
    def check(prefix, noise, cut):
        reply = exchange(world, prefix + whole[:cut] + noise.replace(b"\0", b"") if prefix else noise)
        assert not reply or json.loads(reply.splitlines()[0])["permission"] == "deny"

    check()
    assert world.pid == pid
