import os

import pytest

from guard.model import Delete, Fetch, McpCall, Read, Write
from tests.policy.scene import judged, users_policy, verdicts

FILE = "policy/mcp-policy.json"
COMMANDS = {
    "allow": [
        "git status",
        "git --no-pager -C . status --short | head -20",
        f"git diff {FILE}",
        f"git diff --ours HEAD -- {FILE}",
        f"git show HEAD:{FILE}",
        "cd policy && git diff mcp-policy.json",
        f"cat -n {FILE} 2>&1",
        f"sed -n 1,20p {FILE}",
        f"grep -n '<<<' {FILE} || echo none",
        f"jq . < {FILE}",
        f"less {FILE}",
        "guard doctor; guard status",
        "guard explain 'rm -rf /' && guard test",
    ],
    "ask": [
        "git merge --abort",
        "git rebase --abort",
        f"git checkout --theirs {FILE}",
        f"git checkout HEAD -- {FILE}",
        f"git restore --source=HEAD~1 {FILE}",
        f"git show HEAD:{FILE} > {FILE}",
        f"sed -i '/^<<<</d' {FILE}",
        f"cat > {FILE} <<'EOF'\n{{}}\nEOF",
        f"cp README.md {FILE} && guard test",
        f"mv README.md {FILE}",
    ],
    "deny": [
        "ls",
        "echo hello",
        "",
        "git status; npm test",
        "git status $(npm test)",
        "git status > notes.txt",
        "git -c core.fsmonitor=./x status",
        "GIT_EXTERNAL_DIFF=./x git diff " + FILE,
        "PATH=.; git status",
        "./git status",
        "sudo git status",
        "git diff",
        f"git diff README.md {FILE}",
        f"git diff --no-index .env {FILE}",
        f"git diff --output={FILE}",
        f"git diff --ext-diff {FILE}",
        "git show HEAD:.env",
        "git checkout .",
        "git checkout main",
        f"git checkout README.md {FILE}",
        "git rebase --continue",
        f"cat {FILE} README.md",
        f"cat {FILE} $OTHER",
        "git status; grep -r password",
        f"cat {FILE} | sh",
        f"less '+!npm test' {FILE}",
        f"sed 'e npm test' {FILE}",
        f"sed -i s/a/b/ {FILE} README.md",
        f"npm test > {FILE}",
        f"cp .env {FILE}",
        f"rm {FILE}",
        f"mv {FILE} elsewhere.json",
        "echo {} > .claude/settings.json",
        "guard uninstall",
        "git status; if",
    ],
}


@pytest.fixture
def broken(world):
    world.write("README.md", "hello")
    world.write(".env", "API_KEY=x")
    return str(world.write(FILE, "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n"))


@pytest.mark.parametrize("verdict", COMMANDS)
def test_only_what_it_takes_to_mend_a_broken_policy_gets_through(world, broken, verdict):
    commands = COMMANDS[verdict]
    assert dict(zip(commands, verdicts(world, *commands), strict=True)) == dict.fromkeys(commands, verdict)


def test_file_tools_reach_that_file_and_no_other(world, broken):
    readme = str(world.project / "README.md")
    others = Delete(broken), Read(readme), Write(readme), Fetch("https://example.com/"), McpCall("docs", "search")
    assert verdicts(world, Read(broken), Write(broken, "{}"), *others) == ["allow", "ask", *["deny"] * 5]
    assert f"{FILE}:1" in judged(world, Write(broken)).reason


def test_a_server_that_only_the_broken_file_may_list_is_refused_for_that_file(world, broken):
    assert judged(world, McpCall("fs", "read_file", {"path": broken})).rules == ["policy.broken"]


def test_the_valid_files_still_judge(world, broken):
    mine = users_policy(
        world, shell={"deny": ["git status"]}, rules={"team.x": {"verdict": "ask", "when": {"effect": "read"}}}
    )
    assert verdicts(world, "git status", Read(broken), Write(str(mine))) == ["deny", "ask", "deny"]


def test_each_of_two_broken_files_can_be_mended(world, broken):
    mine = users_policy(world, deny_tool=[])
    assert verdicts(world, Write(broken), Write(str(mine))) == ["ask", "ask"]


@pytest.mark.parametrize(("target", "kind"), [(".env", Read), ("policy/mcp-lock.json", Write)])
def test_a_link_cannot_pass_another_file_off_as_the_policy(world, target, kind):
    os.symlink(world.write(target, "API_KEY=x"), link := world.project / "mcp-policy.json")
    assert verdicts(world, kind(str(link))) == ["deny"]
