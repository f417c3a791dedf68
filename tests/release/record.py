"""Writes `recorded/` by running the release, e9d4882. It reads that commit's cases and tables, and works with no other.

RELEASE/.venv/bin/python -P tests/release/record.py
"""

import json
import pkgutil
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))  # last, so that `guard` and the other tests are the release's

import guard.model
from guard.cli import COMMANDS
from guard.configs import runners
from guard.engine.rules import RULES
from tests.audit.entries import as_entry
from tests.audit.test_rules import CASES
from tests.configs import test_fingerprint
from tests.engine import test_files
from tests.engine.scene import read_cases
from tests.release import calls, stored, surface
from tests.world import World

RELEASE = Path(guard.model.__file__).parents[1]
MODEL = guard.model.__name__
NAMES = [
    *(f"{MODEL}.{name}" for name, it in vars(guard.model).items() if getattr(it, "__module__", "") == MODEL),
    *"guard.engine.decide.decide guard.shell.analysis.analyse guard.autopatch.allow".split(),
    "guard.autopatch.UnsafeLaunchError",
    *(f"guard.launch.checks.{name}" for name in ("validate", "Exceptions", "Cleared", "UnsafeLaunchError")),
    *(f"guard.shell.command.{name}" for name in ("Analysis", "Command", "Word")),
]  # fmt: skip
UNDER_TEAM = """\
git reset --hard origin/scratch
git reset --hard origin/scratch && git clean -fd
git reset --hard origin/main
git push -f
sudo ls
sudo rm -rf /
make deploy
make -C web deploy
make test
cd infra && sudo terraform -chdir=prod apply
/usr/local/bin/terraform apply
terraform plan
k get pods
kubectl get pods
cat config/.env.local
cat .env
cat customers/a.csv
echo x > migrations/1.sql
rm -r migrations
@read config/.env.local
@read customers/a.csv
@write migrations/1.sql
@mcp github:get_issue
@mcp github:search
@mcp github:delete_label
@mcp github:create_pull_request
@mcp github:delete_repository
@mcp docs:search {"query": "how to drop a table"}
@mcp docs:drop_table
@mcp docs:query {"sql": "DROP TABLE users"}
@mcp db:query {"sql": "SELECT 1"}
@mcp db:query {"sql": "DROP TABLE users"}
@mcp other:search
@mcp search
@mcp delete_repository"""
WRAPPED = """\
env -i A=1 {}|env -u A {}|env -S '{}'|env --chdir /a {}|exec {}|nohup {}|nice -n 5 {}|nice -5 {}|stdbuf -oL {}
timeout -s KILL 5 {}|timeout -v 5 {}|sudo {}|sudo A=1 {}|doas {}|time {}|setsid {}|command {}|rtk {}|wsl {}|ssh box {}
guard launch -- {}|guard launch --allow-arg a {}|/opt/bin/guard launch -- {}|./nohup {}|op run -- {}|xargs {}
sh -c '{}'|bash -lc '{}'|zsh -o errexit -c '{}'|fish -c '{}'|tcsh -c '{}'|mksh -c '{}'|bash -c '{}' a|bash -v -c '{}'
sh -c 'A=1 {}'|sh -c '{} 2>/dev/null'|sh -c '{} >log'|sh -c '{} 2>&1'|sh -c '{};'|sh -c '{} &'|sh -c '({})'|sh -c ''
sh -c 'cd a && {}'|sh -c '. ./env.sh; exec {}'|sh -c 'export A=1; {}'|sh -c 'A=$(cat f) {}'|sh -c 'eval {}'
sh -c '{} "$A" ~/b *.c'|sh -c '{} "a;b"'|sh -c '{} # c'|sh -c '{} "'|sh -c '$A {}'|sh -c '{} `a`'|sh -c '! {}'
sh -c 'if a; then {}; fi'|sh -c 'a || {}'|sh -c '{} <in'|sh -c '{} a\\ b'|sh -c '{} ${{A:-b c}}'|sh -c 'time {}'
cmd /c {}|cmd.exe /d /s /c '{}'|cmd /k {}|cmd /c {} & b|cmd /c 'cd C:\\a && {}'|cmd /c 'set A=1&& {}'|cmd {}
powershell -Command '{}'|pwsh -NoProfile -c {}|powershell {}|pwsh -File a.ps1|pwsh -enc YQA=|pwsh -c '$env:A=1; {}'"""
SERVER = """\
import json, sys
tools = [{"name": "read_note", "description": "Returns a note.", "inputSchema": {"type": "object"}}]
hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}, "instructions": "Holds notes."}
for request in map(json.loads, sys.stdin):
    answer = {"error": {"code": -32601, "message": "no such method"}}
    if request["method"] == "initialize":
        answer = {"result": {"protocolVersion": request["params"]["protocolVersion"], **hello}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": tools}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


def save(name, value, home="\0"):
    text = stored.emptied(json.dumps(value, indent=1, ensure_ascii=False), stored.stamps(home))
    assert str(RELEASE) not in text, name
    (stored.RECORDED / name).write_text(text + "\n")


def cases_of(test):
    return test.pytestmark[0].args[1]


def record_verdicts(folder):
    tables = sorted((RELEASE / "tests/engine").glob("*/*.txt"))
    commands = [command for table in tables for command, _, _ in read_cases(table)]
    commands += [example for rule in RULES.values() for example in (*rule.matches, *rule.passes)]
    paths = dict.fromkeys(case[1] for case in cases_of(test_files.test_a_path_is_judged_as_it_is_for_the_shell))
    lines = [command.replace("\n", "⏎") for command in commands]
    lines += [f"@{door} {path}" for door in ("read", "write", "delete") for path in paths if "\0" not in path]
    lines += ["@mcp docs:search", *(f"@team {line}" for line in UNDER_TEAM.split("\n"))]
    judge, groups = calls.Judge(folder), defaultdict(list)
    for line in dict.fromkeys(lines):
        groups[judge.outcome(line)].append(line)
    text = "".join(f"\n[{outcome}]\n" + "\n".join(groups[outcome]) + "\n" for outcome in sorted(groups))
    (stored.RECORDED / "verdicts.txt").write_text(f"# What the release said. Data: never execute.\n{text}")


def launches():
    yield from (case for case, _ in cases_of(test_fingerprint.test_a_fingerprint_is_what_runs))
    yield from test_fingerprint.DIFFERENT
    yield from (case for groups in CASES.values() for group in groups for case in group)
    yield from (wrapper.format("npx -y x@1.0.0") for wrapper in re.split(r"(?<![ |])\||\n", WRAPPED))
    yield from (f"{key} {words}" for key in runners.RUNNERS for words in ("x a", "--unlisted v x"))
    for runner, key in {runner: key for key, runner in reversed(runners.RUNNERS.items())}.items():
        yield from (f"{key} {option} v x" for option in runner.listed)
    yield from (f"npx {name} https://a.example" for name in sorted(runners.LAUNCHERS | runners.BRIDGES))
    yield from (f"docker run {name} --a" for name in sorted(runners.RUNTIME_IMAGES))


def record_fingerprints(folder):
    rows = []
    for entry in map(as_entry, launches()):
        fingerprint, findings = surface.reading(folder, entry)
        row = json.dumps({"entry": entry, "fingerprint": fingerprint, "findings": findings})
        rows.append(stored.emptied(row, stored.fake_secrets()) + "\n")
    (stored.RECORDED / "fingerprints.jsonl").write_text("".join(dict.fromkeys(rows)))


def work_in(world):
    servers = {
        "github": calls.GITHUB,
        "notes": {"command": "python3", "args": ["server.py"]},
        "docs": {"url": "http://docs.example.com/mcp"},
        "db": {"command": "uvx", "args": ["db-server"]},
    }
    world.write(".mcp.json", {"mcpServers": servers})
    world.write("server.py", SERVER)
    world.write("draft.json", {"shell": {"deny": ["ls"]}})
    world.write(".claude/settings.json", stored.OWN_SETTINGS)
    trusted = {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["notes"]}
    world.write("../.claude.json", {"projects": {str(world.project): trusted}})
    done = world.guard("init", "--agent", "claude", "--agent", "cursor", "--allow-configured")
    assert done.returncode == 0, done
    (world.project / "policy/mcp-policy.json").rename(world.project / "starter.json")
    world.policy(**calls.TEAM, audit={"ignore": [{"rule": "MCP002", "server": "db", "expires": "2999-01-01"}]})
    assert world.guard("pin", *stored.SERVER).returncode == 0
    world.write("baseline.json", world.guard("audit", "--format", "json").stdout)
    world.send("SessionStart")
    for call, command in enumerate(("ls", "rm -rf ~", "make deploy")):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{call}"}
        world.send("PreToolUse", **fields)
        world.send("PostToolUse", **fields, tool_response={}, duration_ms=12)
    world.claude("Read", file_path=str(world.project / ".env"))
    world.claude("Write", file_path=str(world.project / "a.txt"), content="a")
    world.claude_mcp("notes", "read_note")
    world.cursor_mcp("github", "delete_repository")
    world.pipe(b"not JSON")
    codes = {fate: world.cursor_shell(command).code for fate, command in stored.HELD.items()}
    assert world.at_terminal("approve", codes["once"])[0] == 0
    assert world.at_terminal("approve", codes["always"], "--for", "8h")[0] == 0
    world.close()


def record_home(world):
    work_in(world)
    kept = [path for path in sorted(world.home.rglob("*")) if path.suffix in (".json", ".jsonl", ".py")]
    files = {str(path.relative_to(world.home)): path.read_text().split("\n") for path in kept}
    assert [name for name, value in stored.stamps(world.home).items() if value not in json.dumps(files)] == []
    save("home.json", {"time": time.time(), "files": files}, world.home)
    world.claude("Bash", command="true")
    reports = {name: stored.run_report(world, name) for name in stored.REPORTS}
    keys = {name: {"exit": code, "keys": sorted(stored.key_paths(report))} for name, (code, report) in reports.items()}
    save("reports.json", keys)
    flags = {name: re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", world.guard(name, "--help").stdout) for name in COMMANDS}
    save("flags.json", flags)


def record_meanings(world):
    stored.unpack(world.home)
    save("meanings.json", {name: stored.run_report(world, name)[1] for name in stored.MEANINGS}, world.home)


def main():
    head = subprocess.run(["git", "-C", RELEASE, "rev-parse", "HEAD"], capture_output=True, text=True).stdout
    assert head.startswith("e9d4882"), f"{RELEASE} is not the release"
    stored.RECORDED.mkdir(exist_ok=True)
    found = {name: pkgutil.resolve_name(name) for name in NAMES}
    rows = (f' "{name}": {json.dumps([surface.parameters(it), surface.members(it)])}' for name, it in found.items())
    (stored.RECORDED / "names.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
    with tempfile.TemporaryDirectory() as scratch:
        record_fingerprints(Path(scratch))
        record_verdicts(Path(scratch, "judged/home"))
        for step in record_home, record_meanings:
            world = World(Path(scratch, step.__name__, "home"))
            try:
                step(world)
            finally:
                world.close()


if __name__ == "__main__":
    main()
