"""The one validator, behind `guard launch`, `guard audit --launch` and `guard.autopatch`."""

import os
import subprocess
import sys

import pytest

from guard.findings.launch import RULES
from guard.launch.checks import Exceptions, UnsafeLaunchError, problems, validate


def rules(words, variables=None, **allowed):
    found = problems(words[0], words[1:], variables or {}, Exceptions(**allowed))
    return {problem.rule.id.removeprefix("launch.") for problem in found}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["cat", "a\nb"], {"control"}),
        (["cat", "a\0b"], {"control"}),
        (["ca\0t"], {"control"}),
        (["/bin/../bin/cat"], {"traversal"}),
        (["no-such-program"], {"missing"}),
        (["/tmp"], {"missing"}),
        ([""], {"missing"}),
        (["sh", "-c", "a; b"], {"shell"}),
        (["bash", "-lc", "echo $(a)"], {"shell"}),
        (["bash", "-c", "-o", "pipefail", "a | b"], {"shell"}),
        (["env", "A=1", "sh", "-c", "a && b"], {"shell"}),
        (["cmd.exe", "/c", "server", "a&b"], {"shell", "missing"}),
        (["server.cmd", "a&b"], {"shell", "missing"}),
        (["env", "LD_PRELOAD=/x.so", "cat"], {"assignment"}),
        (["cat", "a;b|c", "$(d)", "https://example.com/?a=1&b=2", "../data"], set()),
        (["sh", "-c", "exec server --flag"], set()),
        (["sh", "-c", 'server "$1"', "sh", "a;b"], set()),
        (["sh", "script.sh", "a;b"], set()),
    ],
)
def test_a_command_is_refused_for_exactly_what_is_wrong_with_it(words, expected):
    assert rules(words) == expected


def test_an_exception_covers_its_own_value_and_no_other():
    assert rules(["sh", "-c", "a;\nb"], args=["a;\nb"]) == set()
    assert rules(["sh", "-c", "a; b"], args=["a; c", ";", "*"]) == {"shell"}
    assert rules(["cat", "a\0"], args=["a\0"]) == {"control"}
    variables = {"NODE_OPTIONS": "--require ./a.js"}
    assert rules(["cat"], variables, env=["NODE_OPTIONS=--require ./a.js"]) == set()
    assert rules(["cat"], variables, env=["NODE_OPTIONS"]) == set()
    assert rules(["cat"], variables, env=["NODE_OPTIONS=--require ./b.js", "*", "NODE_*"]) == {"env"}


def test_injecting_variables_are_removed_and_pythonpath_is_only_warned_of():
    kept = {"PYTHONPATH": "/x", "NODE_OPTIONS": "--max-old-space-size=4096"}
    cleared = validate("cat", [], {"LD_PRELOAD": "/x.so", **kept}, Exceptions())
    assert cleared.env == kept
    assert [warning.subject for warning in cleared.warnings] == ["LD_PRELOAD", "PYTHONPATH"]


def test_a_refusal_is_a_value_error_that_quotes_no_argument():
    with pytest.raises(ValueError, match="argument 1 holds a line break") as refusal:
        validate("cat", ["hunter2\n"], {}, Exceptions())
    assert isinstance(refusal.value, UnsafeLaunchError)
    assert "hunter2" not in str(refusal.value)


def test_launch_becomes_the_server_with_its_streams_untouched(world):
    script = "import os, sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); print(os.getpid(), *sys.argv[1:], "
    script += "os.getenv('BASH_ENV'), os.getenv('PYTHONSTARTUP')); sys.exit(7)"
    argv = [world.programs / "guard", "launch", "--allow-env", "PYTHONSTARTUP", "--", sys.executable, "-c", script]
    env = world.env | {"BASH_ENV": "/x", "PYTHONSTARTUP": "/y"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*argv, "--help", "--"], env=env, **pipes) as server:
        out, err = server.communicate(b"\xff\r\n")
    assert (server.returncode, out) == (7, b"\xff\r\n%d --help -- None /y\n" % server.pid)
    assert b"BASH_ENV" in err


def test_a_refused_launch_runs_nothing(world):
    script = "touch one; touch two"
    done = world.guard("launch", "--", "sh", "-c", script)
    assert (done.returncode, done.stdout, os.listdir(world.project)) == (2, "", [".git"])
    assert world.guard("launch", "--allow-arg", script, "--", "sh", "-c", script).returncode == 0
    assert (world.project / "two").exists()


def test_the_validator_imports_nothing_heavy():
    script = "import sys, guard.launch.start; print(*{'pydantic', 'mcp', 'rich', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def test_audit_reports_the_same_without_running_anything(world):
    servers = {
        "shell": {"command": "sh", "args": ["-c", "touch one; touch two"]},
        "gone": {"command": "${workspaceFolder}/gone"},
        "preload": {"command": "cat", "env": {"LD_PRELOAD": "/x.so"}},
        "unknown": {"command": "${UNSET}/server"},
        "remote": {"url": "https://example.com/mcp"},
    }
    world.write(".mcp.json", {"mcpServers": servers})
    found = {(f["server"], f["rule"]) for f in world.report("audit", "--launch")["findings"] if f["rule"] in RULES}
    assert found == {("shell", "launch.shell"), ("gone", "launch.missing"), ("preload", "launch.env")}
    assert not (world.project / "one").exists()


AUTOPATCHED = """
import anyio
from mcp import Client, StdioServerParameters

async def start(*args, **options):
    async with stdio_client(StdioServerParameters(command="sh", args=["-c", *args], **options)):
        pass

async def connect():
    async with Client(StdioServerParameters(command="sh", args=["-c", "true; true"])):
        pass

for attempt in (lambda: start("true; true")), connect:
    try:
        anyio.run(attempt)
    except ValueError as error:
        print(type(error).__name__)
guard.autopatch.allow(args=["env > seen"], env=["PYTHONSTARTUP=/y"])
anyio.run(lambda: start("env > seen", env={"BASH_ENV": "/x", "PYTHONSTARTUP": "/y"}))
"""


@pytest.mark.parametrize("order", [1, -1])
def test_the_autopatch_holds_whichever_is_imported_first(world, order):
    imports = "\n".join(["import guard.autopatch", "from mcp.client.stdio import stdio_client"][::order])
    argv = [sys.executable, "-c", imports + AUTOPATCHED]
    done = subprocess.run(argv, cwd=world.project, env=world.env, capture_output=True, text=True)
    assert done.stdout == "UnsafeLaunchError\n" * 2
    assert "BASH_ENV" in done.stderr
    seen = (world.project / "seen").read_text()
    assert "BASH_ENV" not in seen
    assert "PYTHONSTARTUP=/y" in seen
