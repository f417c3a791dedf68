"""A project whose path is not UTF-8, which no payload can spell."""

import os

import pytest

POLICY = {"shell": {"deny": ["make deploy"]}, "files": {"deny_read": ["private/**"]}}


@pytest.fixture(params=["\ufffd", "\ufffd\ufffd", "\udce9"])
def spelt(request, world):
    real = world.home / os.fsdecode(b"caf\xe9")
    try:
        world.project = world.project.rename(real)
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    world.policy(**POLICY)
    world.write("private/a", "text")
    return f"{world.home}/caf{request.param}"


def claude(world, spelt, tool, **given):
    payload = world.payload("PreToolUse", cwd=spelt, tool_name=tool, tool_input=given)
    return world.pipe(payload, CLAUDE_PROJECT_DIR=spelt)


def test_it_keeps_its_policy(world, spelt):
    commands = ["ls", "rm -rf build", "make deploy", "cat private/a", f"cat {spelt}/private/a"]
    assert [claude(world, spelt, "Bash", command=one).verdict for one in commands] == ["allow"] * 2 + ["deny"] * 3
    assert claude(world, spelt, "Read", file_path=f"{spelt}/private/a").verdict == "deny"
    assert claude(world, spelt, "Write", file_path=f"{spelt}/a.txt", content="a").verdict == "allow"
    commands = ["ls", "make deploy", "sudo make install"]
    assert [world.cursor_shell(one, workspace_roots=[spelt]).verdict for one in commands] == ["allow", "deny", "held"]
    assert world.report("summary")["denied"] == 5


def test_two_folders_that_it_may_mean_are_told_apart_by_the_hooks_own_or_not_at_all(world, spelt):
    (world.home / os.fsdecode(b"caf\xe8")).mkdir()
    assert "rename them" in world.cursor_shell("ls", workspace_roots=[spelt]).reason
    world.hook_options = lambda options=world.hook_options: options() | {"cwd": world.project}
    assert "shell.deny" in world.cursor_shell("make deploy", workspace_roots=[spelt]).reason
