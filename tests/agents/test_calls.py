"""Each agent's calls through the real hook and daemon: the replies that it obeys, its servers, and its shell."""

import json
import subprocess
import uuid

import pytest

SERVER = {"command": "npx", "args": ["-y", "docs-server@1.0.0"]}


def codex(world, tool, given):
    return world.payload("PreToolUse", turn_id="1", tool_name=tool, tool_input=given)


def gemini(world, tool, given):
    return world.payload("BeforeTool", tool_use_id=..., permission_mode=..., tool_name=tool, tool_input=given)


def vscode(world, tool, given):
    return world.payload("PreToolUse", timestamp="", permission_mode=..., tool_name=tool, tool_input=given)


def copilot(world, tool, given):
    return {key: value for key, value in vscode(world, tool, given).items() if key != "tool_use_id"}


def opencode(world, tool, given):
    call = {"tool": tool, "sessionID": world.conversation, "callID": str(uuid.uuid4())}
    return {
        "hook_event_name": "tool.execute.before",
        "cwd": str(world.project),
        "input": call,
        "output": {"args": given},
    }


def send(world, payload):
    options = world.hook_options() | {"cwd": world.project}
    return json.loads(
        subprocess.run(**options, input=json.dumps(payload), text=True, capture_output=True, check=True).stdout
    )


def refusal(reply):
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


@pytest.mark.parametrize(
    ("agent", "tool", "keys"),
    [
        (codex, "Bash", {"hookSpecificOutput"}),  # any other key voids Codex's reply
        (gemini, "run_shell_command", {"decision", "reason"}),
        (opencode, "bash", {"decision", "reason"}),
    ],
)
def test_an_agent_that_cannot_ask_has_the_call_held(world, agent, tool, keys):
    world.policy(shell={"ask": ["make deploy"]})
    assert send(world, agent(world, tool, {"command": "ls"})) == {}
    held = send(world, agent(world, tool, {"command": "make deploy"}))
    assert (set(held), '"ask"' in json.dumps(held)) == (keys, False)
    assert world.at_terminal("approve", refusal(held).partition("guard approve ")[2].partition("`")[0])[0] == 0
    assert send(world, agent(world, tool, {"command": "make deploy"})) == {}
    assert {record["agent"] for record in world.records("verdict")} == {agent.__name__}


def test_copilot_is_asked_in_both_of_its_dialects(world):
    world.policy(shell={"ask": ["make deploy"]})
    camel = {"sessionId": "s", "timestamp": 1, "cwd": str(world.project), "toolName": "bash"}
    for payload in (
        copilot(world, "Bash", {"command": "make deploy"}),
        camel | {"toolArgs": '{"command":"make deploy"}'},
    ):
        reply = send(world, payload)
        assert reply["permissionDecision"] == reply["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_a_skills_command_is_answered_under_its_own_event_and_held(world):
    world.policy(shell={"ask": ["make deploy"]})
    answer = world.send("PreSkillShellCommand", tool_name="Bash", tool_input={"command": "make deploy"})
    assert (answer.verdict, answer.reply["hookSpecificOutput"]["hookEventName"]) == ("held", "PreSkillShellCommand")
    assert world.send("Interrupt").reply == {}


def test_discarding_a_work_tree_asks(world):
    answer = world.claude("ExitWorktree", action="remove", discard_changes=True)
    assert (answer.verdict, "git.discard" in answer.reason) == ("ask", True)


@pytest.mark.parametrize(
    ("agent", "file", "content", "prefix", "spelt"),
    [
        (codex, ".codex/config.toml", None, "mcp__Team_docs_v2_server__", "wipe_all_rows"),
        (copilot, ".github/mcp.json", "mcpServers", "Team-docs-v2-server-", "wipe-all-rows"),
        (vscode, ".vscode/mcp.json", "servers", "mcp_team-docs_v2__", "wipe-all_rows"),
        (gemini, ".gemini/settings.json", "mcpServers", "mcp_Team-docs.v2_server_", "wipe-all.rows"),
        (opencode, "opencode.json", "mcp", "Team-docs_v2_server_", "wipe-all_rows"),
    ],
)
def test_a_mangled_name_leads_to_the_servers_config_and_the_tools_entry(world, agent, file, content, prefix, spelt):
    name = "Team-docs.v2 server"

    def declare(server):
        toml = f'[mcp_servers."{name}"]\n' + "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
        listed = {"type": "local", "command": [server["command"], *server["args"]]}
        world.write(file, {content: {name: listed if agent is opencode else server}} if content else toml)

    declare(SERVER)
    (found,) = world.report("inventory")["servers"]
    world.policy(allow_servers=[{"name": name, "match": found["fingerprint"]}], deny_tools=[f"{name}:wipe-all.rows"])
    assert send(world, agent(world, f"{prefix}find", {})) == {}
    assert "deny_tools" in refusal(send(world, agent(world, prefix + spelt, {})))
    declare(SERVER | {"args": ["-y", "other-server@1.0.0"]})
    assert "is bound to" in refusal(send(world, agent(world, f"{prefix}find", {})))


def test_a_server_cannot_pass_for_one_that_is_spelt_alike(world):
    world.write(".vscode/mcp.json", {"servers": {"sequential-thinking": SERVER}})
    world.policy(allow_servers=["sequential-thinking"])
    assert send(world, vscode(world, "mcp_sequential-th_think", {})) == {}
    world.write(".vscode/mcp.json", {"servers": {"sequential-thinking": SERVER, "sequential-thief": SERVER}})
    assert "sequential-thief" in refusal(send(world, vscode(world, "mcp_sequential-th_think", {})))


def ran(world, command, call=None, event="postToolUse", **fields):
    given = {"command": command, "cwd": ""}
    world.send(event, tool_name="Shell", tool_input=given, tool_use_id=call or str(uuid.uuid4()), **fields)


def test_cursors_shell_is_followed_until_it_comes_back(world):
    world.write("sub/a", "")
    world.write("../other/a", "")

    def removal(**fields):
        return world.cursor_shell("rm -rf other", **fields).verdict

    ran(world, "cd ..", event="postToolUseFailure", failure_type="permission_denied")
    ran(world, "(cd ..); cd missing")
    ran(world, "cd sub")
    assert removal() == "allow"
    for _ in "registered", "twice":
        ran(world, "cd ..", "one call")
    assert removal() == "allow"
    ran(world, "cd .. && ls")
    world.guard("stop")
    assert removal() != "allow"
    assert [world.cursor_shell("ls").verdict, removal(cwd=str(world.project)), removal(conversation_id="new")] == [
        "allow"
    ] * 3
    ran(world, "cd project")
    assert removal() == "allow"


def test_a_shell_that_went_to_an_unknown_folder_stays_there_until_an_absolute_cd(world):
    ran(world, 'cd "$SOMEWHERE"')
    ran(world, "cd ..")
    assert [world.cursor_shell(command).verdict for command in ("rm -rf src", "git status")] == ["held", "allow"]
    ran(world, f"cd {world.project}/.git/hooks/../.. && mkdir -p out")
    assert world.cursor_shell("rm -rf out").verdict == "allow"


def test_a_patch_that_codex_sends_twice_counts_once_and_needs_one_approval(world):
    patch = "*** Begin Patch\n*** Add File: .codex/hooks.json\n+{}\n*** End Patch"

    def both():
        first = codex(world, "Bash", {"command": f"apply_patch <<'EOF'\n{patch}\nEOF"})
        reply = send(world, first | {"tool_use_id": f"call_{uuid.uuid4()}"})
        return reply or send(world, codex(world, "apply_patch", {"command": f"{patch}\n"}))

    assert world.at_terminal("approve", refusal(both()).partition("guard approve ")[2].partition("`")[0])[0] == 0
    assert both() == {}
    assert world.report("summary")["calls"] == 2


@pytest.mark.parametrize("text", ["<<EOF\n{}\n+$(git push -f)\nEOF", "<<'EOF'\n{}\nEOF\ngit push -f\ncat <<'EOF'\nEOF"])
def test_a_command_beside_a_patch_is_still_judged(world, text):
    command = "apply_patch " + text.format("*** Begin Patch\n*** Add File: a")
    assert "git.force-push" in refusal(send(world, codex(world, "Bash", {"command": command})))


@pytest.mark.parametrize(
    ("agent", "tool", "given", "rule"),
    [
        (vscode, "fetch_webpage", {"urls": ["https://example.com", "file://HOME/.ssh/id_rsa"]}, "files.secret"),
        (vscode, "create_file", {"filePath": "file://HOME/.bashrc", "content": ""}, "files.startup"),
        (vscode, "Monitor", {"ws": {"url": "wss://example.com"}}, "team.web"),
        (vscode, "Artifact", {"out_dir": "HOME/.config/autostart"}, "files.startup"),
        (copilot, "Grep", {"paths": ["src", "HOME/.aws/credentials"]}, "files.secret"),
        (gemini, "web_fetch", {"prompt": "Summarise https://example.com"}, "team.web"),
        (gemini, "grep_search", {"include_pattern": "*.{env,yml}"}, "files.secret"),
    ],
)
def test_a_tool_of_mixed_effects_is_judged_and_reported(world, agent, tool, given, rule):
    world.policy(rules={"team.web": {"verdict": "ask", "when": {"effect": "request"}}})
    given = json.loads(json.dumps(given).replace("HOME", str(world.home)))
    assert refusal(send(world, agent(world, tool, given))).startswith(rule)
    assert world.report("summary")["calls"] == 1
    assert world.guard("replay", "--policy", "policy/mcp-policy.json").returncode == 0
