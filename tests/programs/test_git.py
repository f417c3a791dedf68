"""What git would do, where that depends on the repository."""

import subprocess

import pytest

from tests.engine.scene import Scene


@pytest.mark.parametrize("packed", [False, True])
def test_checkout_prefers_a_branch_to_a_path_of_the_same_name(tmp_path, packed):
    scene = Scene(tmp_path)

    def run_git(*args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin"}
        subprocess.run(["git", *identity, *args], cwd=scene.root, env=env, check=True, capture_output=True)

    run_git("init")
    run_git("add", "src", "README.md")
    run_git("commit", "-m", "Start")
    run_git("worktree", "add", "--detach", "second")
    for path in "src/app.py", "second/src/app.py", "README.md":
        scene.write(path, "changed\n")
    commands = ("git checkout src", "git -C second checkout src", "git checkout README.md")
    assert scene.verdicts(*commands) == ["ask", "ask", "ask"]
    run_git("branch", "src")
    if packed:
        run_git("pack-refs", "--all")
    assert scene.verdicts(*commands) == ["allow", "allow", "ask"]
