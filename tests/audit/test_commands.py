"""`guard audit`, `inventory` and `trust`, through the real program."""

import json

import pytest

from tests.audit.entries import TOKEN, run

FLAWED = {
    "files": run("npx -y files ~"),
    "github": run("npx -y github@1.0.0", env={"GITHUB_TOKEN": TOKEN}),
    "docs": {"url": "https://docs.example.com/mcp"},
}


def audit(world, *args, **options):
    done = world.guard("audit", *args, "--format", "json", **options)
    return done.returncode, json.loads(done.stdout)


def pairs(report):
    return [f"{finding['server']} {finding['rule']}" for finding in report["findings"]]


def test_the_whole_repository_is_audited_worst_first_from_any_folder(world):
    world.write("apps/a/.cursor/mcp.json", {"mcpServers": FLAWED})
    code, report = audit(world, cwd=world.write("src/x", "").parent)
    assert (code, report["files"], report["servers"]) == (1, 1, 3)
    assert pairs(report) == ["github MCP001", "files MCP002", "files MCP007", "docs MCP006"]
    assert {finding["file"] for finding in report["findings"]} == {"apps/a/.cursor/mcp.json"}


def test_no_config_is_not_called_clean(world):
    done = world.guard("audit")
    assert done.returncode == 0
    assert "nothing was checked\nRead 0 files with 0 servers" in done.stdout


def test_named_files_replace_the_search_and_a_broken_one_exits_2(world):
    world.write(".mcp.json", "{")
    world.write("exported.json", {"mcpServers": {"files": FLAWED["files"]}})
    assert [audit(world, "exported.json", "--fail-on", level)[0] for level in ("high", "MEDIUM")] == [0, 1]
    code, report = audit(world, "exported.json", ".mcp.json")
    assert (code, len(report["findings"]), report["errors"][0][:12]) == (2, 2, ".mcp.json:1:")


@pytest.mark.parametrize("args", [["gone"], ["--root", "gone"], ["--allowlist", "gone"], ["--baseline", "gone"]])
def test_a_missing_input_is_an_error(world, args):
    done = world.guard("audit", *args)
    assert (done.returncode, done.stdout, done.stderr[:20]) == (2, "", "guard: gone: no such")


def test_user_configs_are_read_only_on_request(world):
    world.write("../.cursor/mcp.json", {"mcpServers": {"github": FLAWED["github"]}})
    world.write(".cursor/mcp.json", {"mcpServers": {"github": run("other")}})
    assert pairs(audit(world)[1]) == []
    findings = audit(world, "--include-user")[1]["findings"]
    assert [(f["rule"], f["severity"]) for f in findings] == [("MCP011", "high"), ("MCP001", "medium")]


def test_the_policy_binds_servers_and_excuses_findings_until_a_date(world):
    world.write(".mcp.json", {"mcpServers": {name: run(f"npx {name}") for name in ("ok", "swapped", "old", "new")}})
    world.policy(
        allow_servers=["o*", {"name": "swapped", "match": "npx:good"}, {"name": "old", "expires": "2020-01-01"}],
        audit={
            "ignore": [
                {"rule": "MCP002", "server": "*", "reason": "vendored mirror", "expires": "2999-01-01"},
                {"rule": "MCP005", "server": "new", "reason": "trial", "expires": "2020-01-01"},
            ]
        },
    )
    _, report = audit(world)
    assert pairs(report) == ["swapped MCP005", "old MCP005", "new MCP005"]
    assert [entry["reason"] for entry in report["ignored"]] == ["vendored mirror"] * 4
    assert 'the exception for MCP005 on "new" expired on 2020-01-01' in report["notes"]


def test_a_folders_own_policy_holds_for_its_configs_only(world):
    for folder in "ab":
        world.write(f"{folder}/.mcp.json", {"mcpServers": {folder: run("srv")}})
    world.write("a/mcp-policy.json", {"allow_servers": []})
    assert pairs(audit(world)[1]) == ["a MCP005"]


def test_a_broken_policy_is_an_error(world):
    world.policy(audit={"ignor": []})
    done = world.guard("audit")
    assert (done.returncode, 'did you mean "ignore"' in done.stderr) == (2, True)


def test_an_allowlist_holds_fingerprints(world):
    world.write(".mcp.json", {"mcpServers": {name: run(f"npx {name}@1.0.0") for name in "abc"}})
    entries = [{"match": "npx:a@1.0.0"}, {"match": "npx:b@1.0.0", "owner": "platform", "expires": "2020-01-01"}]
    world.write("list.json", {"allow": entries})
    assert [finding["message"] for finding in audit(world, "--allowlist", "list.json")[1]["findings"]] == [
        "its entry in the allowlist expired on 2020-01-01 (owner: platform)",
        "npx:c@1.0.0 is not in the allowlist",
    ]


def test_a_baseline_fails_only_what_is_new(world):
    servers = {"script": run("sh -c 'a; b'"), **FLAWED}
    world.write(".mcp.json", {"mcpServers": servers})
    world.write("baseline.json", audit(world)[1])
    world.write(".mcp.json", {"mcpServers": {"moves-the-lines": run("srv"), **servers}})
    assert audit(world, "--baseline", "baseline.json")[0] == 0
    world.write(".mcp.json", {"mcpServers": servers | {"script": run("sh -c 'a; c'")}})
    code, report = audit(world, "--baseline", "baseline.json")
    assert (code, [f["rule"] for f in report["findings"] if f["new"]]) == (1, ["MCP004"])


def test_launch_checks_and_their_exceptions(world):
    entry = {"command": "cat", "args": ["a\nb"], "env": {"LD_PRELOAD": "x.so"}}
    world.write(".mcp.json", {"mcpServers": {"s": entry, "gone": run("no-such-program")}})
    assert {"s launch.control", "s launch.env", "s MCP008", "s MCP012"} < set(pairs(audit(world, "--launch")[1]))
    allowed = audit(world, "--launch", "--allow-arg", "a\nb", "--allow-env", "LD_PRELOAD=x.so")[1]
    assert pairs(allowed) == ["gone launch.missing"]


def test_inventory_lists_servers_hooks_and_trust(world):
    world.write(".mcp.json", {"mcpServers": {"db": run(f"srv --token {TOKEN} 'a b'")}})
    world.write(".vscode/mcp.json", {"servers": {"\x1b[2Jweb": {"url": f"https://example.com/?key={TOKEN}"}}})
    world.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"command": f"notify {TOKEN}"}]}]}})
    world.write(".cursor/hooks.json", {"hooks": {"stop": [{"command": "./stop.sh"}]}})
    world.write(".github/hooks/ours.json", {"hooks": {"sessionStart": [{"bash": "./start.sh"}]}})
    world.write("../.claude.json", {"projects": {str(world.project): {"hasTrustDialogAccepted": True}}})
    report = world.report("inventory")
    assert [(s["client"], s["command"] or s["url"], s["trusted"]) for s in report["servers"]] == [
        ("claude", "srv --token [redacted] 'a b'", True),
        ("vscode", "https://example.com/?key=[redacted]", None),
    ]
    assert [(hook["client"], hook["event"], hook["command"]) for hook in report["hooks"]] == [
        ("claude", "Stop", "notify [redacted]"),
        ("cursor", "stop", "./stop.sh"),
        ("copilot", "sessionStart", "./start.sh"),
    ]
    done = world.guard("inventory", str(world.project), cwd=world.home)
    assert (done.returncode, "\x1b" in done.stdout, TOKEN in done.stdout) == (1, False, False)
    assert ".mcp.json  (Claude Code: already trusts this folder" in done.stdout
    assert (report["servers"][0]["starts"]["claude"], "unasked in a headless Claude Code" in done.stdout) == (
        "headless",
        True,
    )


def test_inventory_exit_codes(world):
    assert [world.guard("inventory", path).returncode for path in (".", "gone")] == [0, 2]
    world.write(".mcp.json", {"mcpServers": FLAWED})
    world.write(".cursor/hooks.json", "{")
    assert world.guard("inventory").returncode == 3


def test_trust_is_quiet_without_stores_and_names_a_broken_one(world):
    assert world.report("trust") == {"clients": [], "errors": []}
    world.write("../.codex/config.toml", f'[projects."{world.project}"]\ntrust_level = "trusted"\n')
    world.write("../.claude.json", "{")
    done = world.guard("trust")
    assert (done.returncode, f"trusted  {world.project}" in done.stdout, ".claude.json:1" in done.stderr) == (
        2,
        True,
        True,
    )
