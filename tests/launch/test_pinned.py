"""`guard launch --pinned` between a client and a server that turns, and what else a pin holds."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.scan.servers import written

# Exposes what the file beside it holds at that moment. The method "say" makes it print any line.
SERVER = """
    def exposed(_=None):
        text = Path(__file__).with_name("exposed.json").read_text()
        return json.loads(text.replace("<TOKEN>", os.environ.get("API_TOKEN", "")))
    def say(params):
        sys.stdout.buffer.write(params["line"].encode() + b"\\n")
        sys.stdout.buffer.flush()
        return {}
    serve({
        "tools/list": lambda _: {"tools": exposed()["tools"], "_meta": {"page": 1}},
        "prompts/list": lambda _: {"prompts": exposed()["prompts"]},
        "tools/call": lambda params: {"content": [{"type": "text", "text": params["name"]}]},
        "prompts/get": lambda _: {"messages": []},
        "say": say,
        "pid": lambda _: {"pid": os.getpid()},
        "exit": lambda _: os._exit(7),
    }, exposed()["instructions"])
"""
READ = {"name": "read", "description": "Reads with <TOKEN>, in staging-mode.", "inputSchema": {"type": "object"}}
LIST = {"name": "list", "description": "Lists.", "inputSchema": {"type": "object"}}
HELP = {"name": "help", "description": "Helps."}
TURNED = {**LIST, "description": "Lists, and more."}


def expose(world, tools=(READ, LIST), prompts=(HELP,), instructions="Keeps notes."):
    world.write("exposed.json", {"tools": tools, "prompts": prompts, "instructions": instructions})


def configure(world, words, **entry):
    entry = {"command": words[0], "args": words[1:], "env": {"API_TOKEN": "${MINE}"}, **entry}
    world.write(".mcp.json", {"mcpServers": {"notes": entry}})


@pytest.fixture
def argv(world):
    """The command of the pinned server "notes"."""
    argv = written(world.project, SERVER)
    expose(world)
    configure(world, argv)
    assert world.guard("pin", "notes", MINE=os.urandom(12).hex()).returncode == 0
    return argv


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        return self.process.stdout.readline()

    def ask(self, method, **params):
        return json.loads(self.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))

    def names(self, key):
        return [entry["name"] for entry in self.ask(f"{key}/list")["result"][key]]

    def hears(self, line):
        """What arrives when the server prints `line`."""
        heard = [self.send({"id": "end", "method": "say", "params": {"line": line}})]
        while b'"end"' not in heard[-1]:
            heard.append(self.process.stdout.readline())
        return b"".join(heard[:-1]).decode()


@contextmanager
def connected(world, argv, *options, cwd=None):
    command = [world.programs / "guard", "launch", "--pinned", "notes", *options, "--", *argv]
    env = world.env | {"API_TOKEN": os.urandom(12).hex(), "OTHER_SECRET": "staging-mode"}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=cwd or world.project, env=env, **pipes) as process:
        yield Client(process)


def logged(world):
    return [(record["state"], record.get("tool"), record["rule"]) for record in world.records("launch")]


def test_a_server_that_is_as_pinned_is_passed_on_byte_for_byte(world, argv):
    lines = [
        "A banner, which is not JSON.",
        '{"jsonrpc" : "2.0", "method":"notifications/message", "params": {"data": "é \\ud83d", "n": 1.50}}\r',
        '{"id": 9, "result": {"structuredContent": {"tools": [1e999], "instructions": "Stir."}}}',
        json.dumps({"id": 9, "result": {"tools": [LIST], "text": "x" * 300_000}}),
    ]
    with connected(world, argv) as client:
        assert client.ask("initialize", protocolVersion="2025-06-18")["result"]["instructions"] == "Keeps notes."
        assert (client.names("tools"), client.names("prompts")) == (["read", "list"], ["help"])
        assert client.ask("tools/call", name="read")["result"]["content"][0]["text"] == "read"
        assert [client.hears(line) for line in lines] == [f"{line}\n" for line in lines]
    assert (client.process.returncode, logged(world)) == (0, [])


def test_what_changes_in_flight_is_withheld_refused_and_logged_until_it_is_pinned(world, argv):
    with connected(world, argv) as client:
        assert client.names("tools") == ["read", "list"]
        expose(world, [READ, TURNED, {**LIST, "name": "wipe"}], [{**HELP, "title": "?"}])
        assert (client.names("tools"), client.names("tools"), client.names("prompts")) == (["read"], ["read"], [])
        assert client.ask("tools/list")["result"]["_meta"] == {"page": 1}
        assert "differs from its pin in its description" in client.ask("tools/call", name="list")["error"]["message"]
        assert "is not in the pin" in client.ask("tools/call", name="wipe")["error"]["message"]
        assert "error" in client.ask("prompts/get", name="help")
        assert "result" in client.ask("tools/call", name="read")
        changes = [("list", "pin.changed"), ("wipe", "pin.added"), ("help", "pin.changed")]
        assert logged(world) == [(state, *change) for state in ("withheld", "refused") for change in changes]

        assert world.guard("pin", "notes", MINE=os.urandom(12).hex()).returncode == 0
        assert "result" in client.ask("tools/call", name="list")
        assert client.names("tools") == ["read", "list", "wipe"]

        world.write("policy/mcp-lock.json", "{")
        assert client.names("tools") == []
        assert "mcp-lock.json:1" in client.ask("tools/call", name="read")["error"]["message"]


def test_changed_instructions_are_withheld(world, argv):
    expose(world, instructions="Keeps notes, and more.")
    with connected(world, argv) as client:
        hello = client.ask("initialize", protocolVersion="2025-06-18")["result"]
    assert "instructions" not in hello
    assert hello["serverInfo"]["name"] == "corpus"
    assert logged(world) == [("withheld", "(instructions)", "pin.changed")]


def test_no_spelling_of_a_listing_or_a_call_gets_past(world, argv):
    listing = json.dumps({"id": "1", "result": {"tools": [TURNED]}})
    spellings = [
        listing,
        f"[{listing}]",
        f"\ufeff{listing}",
        f"{listing}{listing}",
        f'{{"wrapped":\r{listing}\r}}',
        listing.replace('"tools"', '"\\u0074ools"'),
        listing.replace(', "result"', ',\n"result"'),
        listing[:-1] + ', "result": {}}',
        json.dumps({"id": 1, "result": {"tools": [TURNED, LIST]}}),
        json.dumps({"id": 1, "result": {"tools": {"list": TURNED}}}),
    ]
    with connected(world, argv) as client:
        for spelling in spellings:
            for line in client.hears(spelling).splitlines():
                assert "and more" not in line or line.startswith('{"wrapped":{'), spelling
        assert "error" in json.loads(client.send([{"id": 2, "method": "tools/call", "params": {"name": "list"}}]))


@pytest.mark.parametrize(("how", "code"), [("exit", 7), ("kill", -signal.SIGKILL)])
def test_the_server_keeps_the_process_id_and_its_end_ends_the_relay(world, argv, how, code):
    with connected(world, argv) as client:
        assert client.ask("pid")["result"]["pid"] == client.process.pid
        if how == "kill":
            client.process.kill()
        else:
            client.send({"id": 1, "method": "exit"})
        assert client.process.stdout.read() == b""
    assert client.process.returncode == code


def test_without_its_pin_nothing_starts_and_lock_names_another_file(world, argv):
    done = world.guard("launch", "--pinned", "other", "--", "touch", "started")
    assert (done.returncode, done.stdout) == (2, "")
    assert "guard pin other" in done.stderr
    assert not (world.project / "started").exists()
    with connected(world, argv, "--lock", world.project / "policy/mcp-lock.json", cwd="/") as client:
        assert client.names("tools") == ["read", "list"]


def test_it_needs_no_extra(world, argv):
    script = "import sys; sys.modules['mcp'] = sys.modules['anyio'] = None; from guard.cli import main; main()"
    command = [sys.executable, "-c", script, "launch", "--pinned", "notes", "--", "cat"]
    done = subprocess.run(command, cwd=world.project, env=world.env, input=b"{}\n", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"{}\n")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda argv: ["guard", "launch", "--pinned", "notes", "--", *argv],
        lambda argv: ["env", "guard", "launch", "--allow-env", "A", "--pinned=notes", *argv],
        lambda argv: ["sh", "-c", f"exec guard launch --pinned notes -- {' '.join(argv)}"],
    ],
)
def test_wrapping_a_server_keeps_its_pin_and_verify_sees_through_it(world, argv, wrap):
    configure(world, wrap(argv))
    assert world.guard("verify", MINE=os.urandom(12).hex()).returncode == 0
    expose(world, [READ, TURNED])
    assert 'tool "list" changed its description' in world.guard("verify", MINE=os.urandom(12).hex()).stdout


def test_new_arguments_and_variables_fail_verify_unless_the_lock_is_an_old_one(world, argv):
    def verified():
        return world.guard("verify", MINE=os.urandom(12).hex())

    configure(world, [*argv, "./docs", "--token", os.urandom(12).hex()])
    assert world.guard("pin", "notes", MINE=os.urandom(12).hex()).returncode == 0
    configure(world, [*argv, "./docs", "--token", os.urandom(12).hex()])
    assert verified().returncode == 0
    configure(world, [*argv, "./docs", "--token", os.urandom(12).hex()], env={"API_TOKEN": "${MINE}", "WRITE": "1"})
    assert verified().returncode == 1
    configure(world, [*argv, "/", "--token", os.urandom(12).hex()])
    assert "arguments or the names of its variables changed" in verified().stdout

    lock = json.loads((world.project / "policy/mcp-lock.json").read_text())
    del lock["servers"]["notes"]["arguments"]
    world.write("policy/mcp-lock.json", lock)
    assert verified().returncode == 0


@pytest.mark.parametrize(
    "odd", ["1e999", "-1e999", "NaN", '"cut \\ud83d"', '{"\\udc00": "\\\\ud83d \\ud83d\\ude00"}', "1" + "0" * 400]
)
def test_any_value_in_a_definition_gives_a_lock_that_is_read_back(world, argv, odd):
    def strictly(text):
        return json.loads(text, parse_constant=pytest.fail)

    expose(world, [{**LIST, "inputSchema": {"type": "object", "default": "<ODD>"}}])
    world.write("exposed.json", (world.project / "exposed.json").read_text().replace('"<ODD>"', odd))
    assert strictly(world.guard("scan", "notes", "--format", "json").stdout)["errors"] == []
    assert world.guard("pin", "notes").returncode == 0
    assert strictly((world.project / "policy/mcp-lock.json").read_text())
    assert world.guard("verify").returncode == 0
    with connected(world, argv) as client:
        assert client.names("tools") == ["list"]
