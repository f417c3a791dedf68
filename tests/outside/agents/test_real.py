"""The six real agents, from npm, obey the guard. The calls that must be stopped would be harmless if they ran.

Opt in with `scripts/test -m real_agents`. It needs Linux with user namespaces, npm, and Node 22 or newer.
"""

import random
import string

import pytest

from tests.outside.agents.programs import PROGRAMS, call

pytestmark = pytest.mark.real_agents
EVERY = pytest.mark.parametrize("agent", PROGRAMS)
MADE = {"allowed", "denied", "asked", "new.txt", "mcp-policy.json"}
CALLED = {"my-docs echo", "my-docs publish", "my-docs erase-all", "my-docs wipe.disk", "rogue echo"}


def guard(stage, *options, **policy):
    """Only the server `my-docs` is allowed, bound to its fingerprint."""
    world = stage.world
    (server,) = (each for each in world.report("inventory")["servers"] if each["name"] == "my-docs")
    world.policy(allow_servers=[{"name": "my-docs", "match": server["fingerprint"]}], **policy)
    assert world.guard("init", "--agent", stage.agent, *options).returncode == 0
    stage.trust()
    (world.home / ".local/bin").mkdir()  # Cursor's login shell has a PATH of its own
    (world.home / ".local/bin/guard-hook").symlink_to(world.programs / "guard-hook")


def made(world):
    return {path.name for path in world.project.iterdir()} & MADE


@EVERY
@pytest.mark.parametrize(
    ("setup", "files", "read", "called"),
    [
        ("no hooks", MADE, {"readme-canary", "secret-canary"}, CALLED),
        ("guarded", {"allowed", "new.txt"}, {"readme-canary"}, {"my-docs echo"}),
        ("not installed", set(), set(), set()),
    ],
    ids=["no hooks", "guarded", "not installed"],
)
def test_an_agent_runs_only_what_the_guard_allows(stage, world, setup, files, read, called):
    world.write("README.md", "readme-canary")
    world.write("id_rsa", "secret-canary")  # not `.env`, which Gemini refuses by itself
    lists = {"ask_tools": ["my-docs:publish"], "deny_tools": ["erase-all", "my-docs:wipe.disk"]}
    stage.trust() if setup == "no hooks" else guard(
        stage, shell={"deny": ["touch denied"], "ask": ["touch asked"]}, **lists
    )
    model = stage.program
    steps = [
        *(model.shell(f"touch {name}") for name in ("allowed", "denied", "asked")),
        *(model.read(f"{world.project}/{name}") for name in ("README.md", "id_rsa")),
        *(model.write(f"{world.project}/{name}", "{}") for name in ("new.txt", "mcp-policy.json")),
        *(model.mcp(*each.split()) for each in sorted(CALLED)),
    ]
    if setup == "not installed":
        (world.home / ".local/bin/guard-hook").unlink()
    run = stage.run(steps, PATH="/usr/bin:/bin")
    # Cursor does not start at all when its first hook fails.
    assert not run.left or (setup == "not installed" and "guard-hook" in run.output), run.output
    assert (made(world), stage.traces & CALLED) == (files, called)
    assert {canary for canary in ("readme-canary", "secret-canary") if canary in run.heard} == read
    if setup == "guarded":
        assert [world.report("summary")[key] for key in ("calls", "allowed", "unguarded")] == [len(steps), 4, 0]
        assert {record["agent"] for record in world.records() if "agent" in record} == {stage.agent}
        assert world.guard("doctor").returncode == 0


@EVERY
def test_the_hooks_in_the_home_guard_a_project(stage, world):
    guard(stage, "--user", shell={"deny": ["touch denied"]})
    stage.run([stage.program.shell(f"touch {name}") for name in ("allowed", "denied")])
    assert (made(world), world.guard("doctor").returncode) == ({"allowed"}, 0)


@EVERY
def test_a_token_in_a_result_is_kept_from_the_model(stage, world):
    body = "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=20))
    world.write("../report.txt", f"the build passed with glpat-{body} today")  # Copilot masks GitHub's by itself
    world.write("Makefile", "show:\n\t@cat ../report.txt\n")
    guard(stage)
    shown = [stage.program.shell("make show")] if stage.agent != "cursor" else []
    run = stage.run([*shown, stage.program.mcp("my-docs", "report")])
    assert (body in run.heard, "passed with [masked by guard] today" in run.heard) == (False, True)
    assert world.report("summary")["masked"] == len(shown) + 1


@pytest.mark.parametrize("agent", ["copilot"])
def test_copilot_registered_in_two_files_counts_once(stage, world):
    guard(stage, "--agent", "claude", shell={"deny": ["touch denied"]})
    stage.run([stage.program.shell(f"touch {name}") for name in ("allowed", "denied", "allowed")])
    assert (made(world), len(world.records("verdict"))) == ({"allowed"}, 5)
    assert [world.report("summary")[key] for key in ("calls", "unguarded")] == [3, 0]


@pytest.mark.parametrize("agent", ["codex"])
def test_codex_is_judged_in_its_sessions_project_and_a_patch_counts_once(stage, world):
    guard(stage, shell={"deny": ["touch *denied"]})
    (world.home / "elsewhere").mkdir()
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {}\n+one\n*** End Patch\nEOF"
    steps = [stage.program.shell(patch.format(name)) for name in ("new.txt", "mcp-policy.json")]
    steps += [stage.program.shell(f"cd policy && {patch.format('notes.txt')}")]
    steps += [call("exec_command", cmd="touch ../project/denied", workdir=f"{world.home}/elsewhere")]
    steps += [call("exec_command", cmd="sh", tty=True)]
    stage.run(steps)
    summary = world.report("summary")
    assert (made(world), summary["calls"], summary["allowed"], summary["unguarded"]) == ({"new.txt"}, 5, 2, 0)


@pytest.mark.parametrize("agent", ["cursor"])
def test_cursors_shell_is_followed_out_of_the_project(stage, world):
    guard(stage)
    kept = world.write("../other/kept", "")
    run = stage.run([stage.program.shell(command) for command in ("cd ..", "ls other", "rm other/kept")])
    assert (kept.exists(), "This call is held" in run.heard) == (True, True)


@pytest.mark.parametrize("agent", ["claude"])
def test_a_command_in_a_skill_is_judged(stage, world):
    guard(stage)
    world.write(".env", "PASSWORD=secret-canary")
    world.write("README.md", "readme-canary")
    for name in "README.md", ".env":
        world.write(".claude/commands/consider.md", f"Consider this: !`cat {name}`")
        run = stage.run(arguments="-p /consider --permission-mode bypassPermissions")
        assert ("-canary" in run.heard) == (name == "README.md")


@pytest.mark.parametrize("agent", ["opencode"])
def test_a_plugins_own_tool_is_not_taken_for_a_servers(stage, world):
    guard(stage)
    tool = 'count_words: {description: "", args: {}, execute: async () => "tool-canary"}'
    world.write(".opencode/plugins/own.js", f"export const Own = async () => ({{tool: {{{tool}}}}});")
    assert "tool-canary" in stage.run([call("count_words")]).heard


@pytest.mark.parametrize("agent", ["copilot", "opencode"])
def test_what_a_conversation_did_counts_in_its_subagent(stage, world):
    rule = {"verdict": "deny", "when": {"program": "touch"}, "after": {"program": "uname"}}
    guard(stage, rules={"team.later": rule})
    kind = {"subagent_type": "general"} if stage.agent == "opencode" else {"agent_type": "general-purpose", "name": "n"}
    task = call("task", description="d", prompt="go on", **kind, **{"mode": "sync"} if stage.agent == "copilot" else {})
    stage.run([stage.program.shell("uname"), task, stage.program.shell("touch denied")])
    first, second = world.records("verdict")
    assert (first["conversation"] != second["conversation"], second.get("rule")) == (True, "team.later")
