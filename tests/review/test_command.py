"""`guard audit --against` as a whole: exceptions, git, and the formats."""

import json

import pytest

from tests.audit.entries import run

POLICY = "policy/mcp-policy.json"
SCRIPT = {".mcp.json": {"mcpServers": {"s": run("sh -c 'a; b'")}}}
WAIVER = {"audit": {"ignore": [{"rule": "MCP004", "server": "s"}]}}
OBSERVE = {"mode": "observe"}


def rules(findings):
    return sorted(finding["rule"] for finding in findings if finding["new"])


def test_exceptions_that_the_change_adds_do_not_excuse_it(review):
    found = review({POLICY: {"allow_servers": []}}, SCRIPT | {POLICY: WAIVER | {"allow_servers": ["s"]}})
    assert rules(found) == ["MCP004", "MCP005", "review.policy", "review.policy", "review.server"]


def test_those_that_were_there_before_do(review):
    assert rules(review({POLICY: WAIVER}, SCRIPT)) == ["review.server"]


def test_a_baseline_and_an_allowlist_count_as_they_were(review, world):
    review({"base.json": {"findings": []}, "list.json": {"allow": []}}, SCRIPT)
    [server] = world.report("inventory")["servers"]
    after = {
        "base.json": world.report("audit", "--against=HEAD"),
        "list.json": {"allow": [{"match": server["fingerprint"]}]},
    }
    found = review({".mcp.json": {}}, SCRIPT | after, "--baseline=base.json", "--allowlist=list.json")
    assert rules(found) == ["MCP004", "MCP005", "review.policy", "review.server"]


def test_old_findings_are_left_out_even_where_a_stricter_policy_uncovers_them(review):
    assert review(SCRIPT | {POLICY: WAIVER}, {POLICY: {"audit": {"trusted_domains": []}}}) == []


def test_what_git_ignores_is_no_part_of_the_change(review):
    assert (
        review(
            {".gitignore": "scratch/\n"}, {"scratch/mcp-policy.json": OBSERVE, "scratch/.mcp.json": SCRIPT[".mcp.json"]}
        )
        == []
    )


def test_links_are_followed_as_each_side_has_them(review, world):
    (world.project / "policy").symlink_to("shared/../strict")
    (world.project / "loop").symlink_to("loop")
    assert review({"shared/x": "", "strict/mcp-policy.json": {"mode": "observe", "deny_tools": ["a"]}}, {}) == []
    (world.project / "policy").unlink()
    (world.project / "policy").symlink_to("shared")
    world.write("shared/mcp-policy.json", OBSERVE)
    findings = world.report("audit", "--against=HEAD")["findings"]
    assert [each["message"] for each in findings if each["file"] == POLICY] == ['deny_tools no longer holds "a"']


def test_nothing_that_the_repository_configures_is_run(review, world):
    review({POLICY: {}, ".gitattributes": "* filter=x diff=x\n"}, {POLICY: OBSERVE})
    program = world.write("../program", f"#!/bin/sh\ntouch {world.home}/ran\n")
    program.chmod(0o755)
    for key in "core.fsmonitor core.pager filter.x.smudge filter.x.clean diff.x.textconv diff.external".split():
        world.git("config", key, str(program))
    assert world.guard("audit", "--against", "HEAD").returncode == 1
    assert not (world.home / "ran").exists()


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", "", "HEAD:policy"])
def test_what_names_no_commit_is_an_error(review, world, revision):
    review({POLICY: {}}, {})
    done = world.guard("audit", f"--against={revision}")
    assert (done.returncode, "names no commit" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", [POLICY, "a/mcp-policy.json", "policy/mcp-lock.json", ".mcp.json"])
def test_a_file_that_the_change_breaks_is_an_error(review, world, name):
    review({}, {})
    world.write(name, "{")
    done = world.guard("audit", "--against=HEAD")
    assert (done.returncode, f"{name}:1" in done.stdout + done.stderr) == (2, True)


def test_every_format_names_the_file_and_the_line(review, world):
    review({POLICY: {}}, {POLICY: {"version": 1, "mode": "observe"}})
    shown = {
        style: world.guard("audit", "--against=HEAD", f"--format={style}", cwd=world.project / "policy").stdout
        for style in ("text", "github", "sarif")
    }
    assert shown["text"].startswith(f"high   review.policy  {POLICY}:3\n       the policy now only observes")
    assert shown["github"].startswith(f"::error file={POLICY},line=3,title=review.policy (high)::the policy now only")
    [sarif] = json.loads(shown["sarif"])["runs"]
    [result] = sarif["results"]
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": POLICY}, "region": {"startLine": 3}}}
    ]
    assert (
        "loosens" in {r["id"]: r["fullDescription"]["text"] for r in sarif["tool"]["driver"]["rules"]}[result["ruleId"]]
    )


@pytest.mark.parametrize("command", ["mysql -p{}", "sshpass -p {} ssh", "redis-cli -a {}"])
def test_no_finding_shows_a_programs_password(review, command):
    password = "marmalade"
    command = command.format(password)
    server = {"url": "https://example.com/mcp"}
    before = {".mcp.json": {"mcpServers": {"a": server}}}
    after = {
        ".mcp.json": {"mcpServers": {"a": server | {"headersHelper": command}}},
        ".claude/settings.json": {"permissions": {"allow": [f"Bash({command}:*)"]}},
        "mcp-policy.json": {"shell": {"allow": [command]}},
    }
    messages = [finding["message"] for finding in review(before, after) if command.split()[0] in finding["message"]]
    assert len(messages) == 3
    assert [message for message in messages if password in message] == []
