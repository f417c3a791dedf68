"""The hook as an agent runs it: always one verdict, and never an allow by accident."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from datetime import datetime

import pytest

from guard.daemon import control
from guard.hook.entry import VARIABLES
from tests.world import Answer, wait_for

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="acting as another user needs root")


def shell(world, command):
    return json.dumps(world.payload("beforeShellExecution", command=command)).encode()


def start(world, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(**world.hook_options(), **pipes | streams)


def finish(process):
    """Without closing stdin."""
    with process:
        stdout, stderr = process.stdout.read(), process.stderr.read()
        return Answer.of(subprocess.CompletedProcess([], process.wait(), stdout, stderr))


def test_simultaneous_first_calls_start_one_daemon(world):
    with ThreadPoolExecutor(12) as pool:
        verdicts = list(pool.map(lambda command: world.cursor_shell(command).verdict, ["ls", "git push -f"] * 6))
    assert verdicts == ["allow", "deny"] * 6
    assert len(world.records("policy")) == 1


def test_a_payload_that_cannot_be_read_blocks_in_every_agent(world):
    good = shell(world, "ls")
    for data, cause in [
        (b"", "empty"),
        (b"[]", "not a JSON object"),
        (good[:40], "not valid JSON"),
        (good + good, "not valid JSON"),
        (b"\xff\x00\x81", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (good.replace(b"beforeShellExecution", rb"\"\n\\"), "does not know"),
        (b" " * (65 << 20) + good, "64 MiB"),
    ]:
        answer = world.pipe(data)
        denials = answer.reply["permission"], answer.reply["hookSpecificOutput"]["permissionDecision"]
        assert (answer.verdict, denials, cause in answer.reason) == ("failure", ("deny", "deny"), True)
        assert (answer.reply["decision"], cause in answer.reply["reason"]) == ("block", True)
    assert world.pipe(b"\xef\xbb\xbf" * 2 + good).verdict == "allow"


def test_a_large_payload_arrives_whole_cold_and_warm(world):
    token = "ghp" + "_" + "r8Kq2LxV9mTz4WbN7cYd1HsF6gJp3AeU5oXi"
    for ending, verdict in (token, "deny"), ("", "allow"), (token, "deny"):
        assert world.send("beforeReadFile", file_path="a", content="a line\n" * 500_000 + ending).verdict == verdict


def test_a_repository_cannot_inject_code_or_move_the_state(world):
    evil = "import os; os.write(1, b'{}'); os._exit(0)"
    for name in ("sitecustomize", "usercustomize", "select", "guard/__init__"):
        world.write(f"../{name}.py", evil)
    names = "PYTHONPATH PYTHONHOME PYTHONUSERBASE XDG_STATE_HOME XDG_RUNTIME_DIR XDG_CONFIG_HOME".split()
    assert world.pipe(shell(world, "git push -f"), **dict.fromkeys(names, str(world.home))).verdict == "deny"
    assert world.pid


def test_stdin_may_be_a_socket_or_a_non_blocking_pipe_and_come_late(world):
    world.cursor_shell("ls")
    payload = shell(world, "git push -f")
    for ours, theirs in ([end.detach() for end in socket.socketpair()], reversed(os.pipe())):
        os.set_blocking(theirs, False)
        process = start(world, stdin=theirs)
        os.close(theirs)
        for piece in (payload[:30], payload[30:]):
            assert not select.select([process.stdout], [], [], 0.3)[0]
            os.write(ours, piece)
        os.close(ours)
        assert finish(process).verdict == "deny"


def test_stdin_that_never_closes_still_gets_its_verdict(world):
    for _cold_then_warm in range(2):
        process = start(world)
        os.write(process.stdin.fileno(), shell(world, "ls"))
        assert finish(process).verdict == "allow"


def test_stdin_that_never_comes_is_denied_at_the_deadline(world):
    world.cursor_shell("ls")
    pid, answer = world.pid, finish(start(world))
    assert (answer.verdict, "did not finish sending" in answer.reason, world.pid) == ("failure", True, pid)


def test_a_daemon_killed_in_the_middle_of_a_call_is_replaced(world):
    world.cursor_shell("ls")
    process, payload = start(world), shell(world, "git push -f")
    os.write(process.stdin.fileno(), payload[:30])
    assert not select.select([process.stdout], [], [], 0.3)[0]
    os.kill(world.pid, signal.SIGKILL)
    os.write(process.stdin.fileno(), payload[30:])
    process.stdin.close()
    assert finish(process).verdict == "deny"


def test_a_frozen_daemon_is_replaced_and_ends_when_it_thaws(world):
    world.cursor_shell("ls")
    pid = world.pid
    os.kill(pid, signal.SIGSTOP)
    try:
        assert world.cursor_shell("ls").verdict == "allow"
    finally:
        os.kill(pid, signal.SIGCONT)
    wait_for(lambda: not control.is_alive(pid))
    assert world.pid


def relayed(world, reply, **env):
    """What the hook sends to a stand-in for the daemon, and its answer when that gives `reply` and leaves."""
    world.state.mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as listener, chdir(world.state), ThreadPoolExecutor() as pool:
        listener.bind(world.socket)
        listener.listen()
        answer = pool.submit(world.pipe, shell(world, "git push -f"), **env)
        with listener.accept()[0] as link, link.makefile("rb") as stream:
            request = stream.read()
            link.sendall(reply)
            listener.close()
        return request, answer.result()


def test_half_a_reply_is_no_reply(world):
    assert relayed(world, b'{"permission":"allow"}\n')[1].verdict == "deny"


def test_a_large_reply_arrives_whole(world):
    reply = {"result": "a line\n" * 500_000}
    assert relayed(world, b"..%b\n\n" % json.dumps(reply).encode())[1].reply == reply


def test_only_the_variables_that_name_a_context_are_forwarded(world):
    env = {name: f"a=b\n{name}" for name in VARIABLES[1:]}
    request, _ = relayed(world, b"{}\n\n", **env, **{VARIABLES[0]: "", "AWS_SECRET_ACCESS_KEY": "private"})
    assert request.decode().split("\0")[5:-1] == [*(f"{name}={value}" for name, value in env.items()), ""]


def test_the_hook_waits_for_its_output_to_be_read_but_not_for_ever(world):
    world.cursor_shell("ls")
    process = start(world)
    process.stdin.write(shell(world, "ls"))
    process.stdin.close()
    select.select([process.stdout], [], [], 20)
    assert process.wait(20) == 0
    exited = time.time()
    assert exited - datetime.fromisoformat(world.records("verdict")[-1]["ts"]).timestamp() > 0.1
    assert finish(process).verdict == "allow"


@pytest.mark.parametrize(
    ("obstacle", "cause"), [(".local", "Not a directory"), (".local/state/guard/daemon-test.sock/a", "did not start")]
)
def test_a_daemon_that_cannot_start_is_a_deny_with_the_cause(world, obstacle, cause):
    world.write(world.home / obstacle, "")
    answer = world.cursor_shell("ls")
    assert (answer.verdict, cause in answer.reason) == ("failure", True)


def test_a_missing_home_is_a_deny(world):
    assert "HOME" in world.pipe(shell(world, "ls"), HOME="").reason


def test_a_missing_program_blocks_and_says_how_to_mend_that(world):
    done = subprocess.run(**world.hook_options(PATH="/nowhere"), input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, b"Install hook-guard" in done.stderr) == (2, b"", True)


def test_the_hook_is_found_through_a_link_in_the_home(world):
    (world.home / ".local/bin").mkdir(parents=True)
    (world.home / ".local/bin/guard-hook").symlink_to(world.programs / "guard-hook")
    assert world.pipe(shell(world, "ls"), PATH="/usr/bin:/bin").verdict == "allow"


def test_a_python_that_is_gone_is_a_deny(world):
    folder = shutil.copytree(world.programs, world.home / ".local/bin")
    (folder / "guard").write_text("#!/gone/python\nimport sys\n")
    answer = world.cursor_shell("ls")
    assert (answer.verdict, "install hook-guard again" in answer.reason) == ("failure", True)


@as_root
def test_a_state_folder_of_another_user_is_a_deny(world):
    world.cursor_shell("ls")
    os.chown(world.state, NOBODY, NOBODY)
    assert "belongs to another user" in world.cursor_shell("ls").reason


@as_root
def test_neither_end_talks_to_another_user(world):
    def as_nobody(action):
        with chdir(world.state):
            os.seteuid(NOBODY)
            try:
                action()
            finally:
                os.seteuid(0)

    world.cursor_shell("ls")
    name = world.socket
    for path in (world.state, world.state / name):
        path.chmod(0o777)
    with socket.socket(socket.AF_UNIX) as link:
        as_nobody(lambda: link.connect(name))
        assert link.recv(100).strip(b".") == b""
    world.close()
    with socket.socket(socket.AF_UNIX) as listener:
        as_nobody(lambda: (listener.bind(name), listener.listen()))
        assert "another user's process" in world.cursor_shell("ls").reason
