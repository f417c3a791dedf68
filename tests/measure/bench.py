"""Times the registered command as an agent runs it, interleaved with the floor and with a peer."""

import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from guard.agents.command import COMMAND
from tests.measure import process
from tests.measure.traffic import RULES, TOKEN
from tests.world import World

PEER = "cc-safety-net@2.4.5"
COMMANDS = [
    "ls -la src/module{n}",
    "git status --short",
    "git log --oneline -{n} | head -20",
    "npm test -- --grep 'case {n}'",
    "cd src && grep -rn 'TODO {n}' . | wc -l",
    "pytest -q tests/test_{n}.py 2>&1 | tail -15",
    "git add -A && git commit -m 'Fix case {n}'",
    "sed -n '1,{n}p' README.md",
    "rm -rf build/cache-{n}",
    "find . -name '*.py' -newer README.md | xargs wc -l",
    "python3 -c 'import json; print(json.dumps([{n}]))'",
    "cat > notes{n}.md <<'EOF'\n# Notes\nsome text\nEOF",
    "curl -s localhost:3000/items/{n} | jq .name",
    "git push --force origin topic-{n}",
    "docker compose up -d && docker compose logs --tail {n}",
]


@dataclass
class Contender:
    name: str
    command: str
    payload: object
    """Gives the bytes for a turn's number."""
    project: Path
    answers: bool = True
    times: list = field(default_factory=list)
    every: int = 1
    """A slow one sits out all but every so many turns."""

    @property
    def median(self):
        return statistics.median(self.times)

    @property
    def p99(self):
        return statistics.quantiles(self.times, n=100, method="inclusive")[98]

    def run(self, world, turn):
        """From before the fork until the output has been read and the process has ended, in milliseconds."""
        payload, env = self.payload(turn), world.env | {"CLAUDE_PROJECT_DIR": str(self.project)}
        (stdin, feed), (output, stdout) = os.pipe(), os.pipe()
        streams = [(os.POSIX_SPAWN_DUP2, stdin, 0), (os.POSIX_SPAWN_DUP2, stdout, 1)]
        started = time.perf_counter()
        pid = os.posix_spawn("/bin/sh", ["sh", "-c", self.command], env, file_actions=streams)
        os.close(stdout)
        os.write(feed, payload)  # the reading end stays open here, as the floor never reads
        os.close(feed)
        reply = b"".join(iter(lambda: os.read(output, 1 << 16), b""))
        status = os.waitpid(pid, 0)[1]
        elapsed = time.perf_counter() - started
        os.close(output)
        os.close(stdin)
        if status or (self.answers and not isinstance(json.loads(reply), dict)):
            sys.exit(f"{self.name} failed with status {status}: {reply!r}")
        return elapsed * 1000


def around(program):
    return COMMAND.replace("guard-hook ||", f"{program} ||")


def race(world, contenders, runs):
    chance = random.Random(1)
    for turn in range(-len(COMMANDS), runs):
        for contender in chance.sample(contenders, len(contenders)):
            if turn % contender.every == 0:
                elapsed = contender.run(world, turn)
                contender.times += [elapsed] if turn >= 0 else []


def project_with(world, name, entries, **more):
    """A project whose policy has this many entries, spread over every list."""
    numbers = range(entries // 5)
    policy = {
        "allow_servers": [f"server{n}" for n in numbers],
        "deny_tools": [f"server{n}:tool{n}" for n in numbers],
        "ask_tools": [f"other{n}" for n in numbers],
        "shell": {"deny": [f"program{n} run" for n in numbers]},
        "files": {"deny_read": [f"private{n}/" for n in numbers]},
        **more,
    }
    world.git("init", "-q", f"../{name}")
    return world.write(f"../{name}/mcp-policy.json", policy).resolve().parent


def find_peer(folder):
    if shutil.which("npm") and not subprocess.run(["npm", "install", "--silent", "--prefix", folder, PEER]).returncode:
        return shlex.join([shutil.which("node"), f"{folder}/node_modules/.bin/cc-safety-net", "hook", "--claude-code"])
    print(f"{PEER} is left out: it needs npm", file=sys.stderr)
    return None


def warm(world, runs, peer, traffic):
    small, large = project_with(world, "small", 10), project_with(world, "large", 10_000)
    os.chdir(small)
    source = "".join(f"def function_{n}(value):\n    return value * {n} + len('some text')\n\n" for n in range(45_000))
    read = {"file_path": "big.py", "content": source[:3_000_000], "workspace_roots": [str(small)]}
    big = json.dumps(world.payload("beforeReadFile", **read)).encode()

    team = project_with(world, "team", 10, rules=RULES)
    (small / ".env").write_text("".join(f"SERVICE_{n}_TOKEN={os.urandom(12).hex()}\n" for n in range(10)))

    def claude(tool, tool_input, project=small, event="PreToolUse", **more):
        payload = world.payload(event, tool_name=tool, tool_input=tool_input, cwd=str(project), **more)
        return json.dumps(payload).encode()

    def shell(turn, project=small):
        return claude("Bash", {"command": COMMANDS[turn % len(COMMANDS)].format(n=abs(turn) + 1)}, project)

    def mcp(turn, project=small):
        return claude("mcp__server1__search", {"query": f"case {turn}"}, project, mcp_server={"name": "server1"})

    def real(turn):
        command = traffic[turn % len(traffic)].replace("@PROJECT@", str(small)).replace("@HOME@", str(world.home))
        return claude("Bash", {"command": command})

    def script(turn):
        return claude("Bash", {"command": f"echo {turn}\n" + "ls src | wc -l\n" * 1666})

    def result(text):
        response = {"stdout": source[:30_000] + text, "stderr": "", "interrupted": False}
        return lambda _: claude("Bash", {"command": "make"}, event="PostToolUse", tool_response=response)

    def overwrite(turn):
        (small / "notes.txt").write_text(f"version {turn}\n" * 100)
        return claude("Write", {"file_path": str(small / "notes.txt"), "content": "new"})

    def delete(turn):
        for number in range(1000):
            world.write(small / f"scratch/{number}", f"{turn} {number}".ljust(1000))
        return claude("Bash", {"command": "rm -rf scratch"})

    contenders = [
        Contender("floor", around(shutil.which("true")), shell, small, answers=False),
        Contender("shell command", COMMAND, shell, small),
        Contender("shell command, 10,000 entries", COMMAND, lambda turn: shell(turn, large), large),
        Contender("shell command, team rules", COMMAND, lambda turn: shell(turn, team), team),
        *([Contender("real traffic", COMMAND, real, small)] if traffic else []),
        Contender("25 KB script", COMMAND, script, small, every=10),
        Contender("MCP call", COMMAND, mcp, small),
        Contender("MCP call, 10,000 entries", COMMAND, lambda turn: mcp(turn, large), large),
        Contender("3 MB read", COMMAND, lambda _: big, small),
        Contender("30 KB result", COMMAND, result(""), small),
        Contender("30 KB result, masked", COMMAND, result(TOKEN), small),
        Contender("write, saved for undo", COMMAND, overwrite, small),
        Contender("delete of 1,000 files, saved", COMMAND, delete, small, every=30),
        Contender("shell command, Python relay", around("guard-hook-python"), shell, small),
        Contender("bare Python", around(f"{sys.executable} -I -S -c pass"), shell, small, answers=False),
        *([Contender(PEER, around(peer), shell, small, answers=False)] if peer else []),
    ]
    race(world, contenders, runs)
    print(f"{'warm, ' + str(runs) + ' runs each':32}{'median':>10}{'p99':>10}{'x floor':>9}{'p99 x floor':>13}")
    for c in contenders:
        ratios = f"{c.median / contenders[0].median:9.2f}{c.p99 / contenders[0].median:13.2f}"
        print(f"{c.name:32}{c.median:7.2f} ms{c.p99:7.2f} ms{ratios}")
    if peer:
        print(
            f"a shell command is judged {contenders[-1].median / contenders[1].median:.1f} times faster than by {PEER}"
        )
    return contenders[1]


def at_rest(world, seconds):
    pid = world.pid
    before = process.cpu_seconds(pid)
    time.sleep(seconds)
    share = (process.cpu_seconds(pid) - before) / seconds
    print(f"at rest for {seconds} s: {process.megabytes(pid):.0f} MB, {share:.2%} of a core")


def cold(world, call):
    def program(name, command):
        return Contender(name, command, call.payload, call.project, answers=False)

    imports = program(
        "importing the four libraries", f"{sys.executable} -c 'import pydantic,orjson,structlog,watchfiles'"
    )
    contenders = [program("first call", COMMAND), imports, *(program(c, c) for c in ("guard --help", "guard status"))]
    for turn in range(11):
        for contender in contenders:
            world.close()  # a daemon that has just started is busy for a moment
            contender.times.append(contender.run(world, turn))
    for contender in contenders:
        print(f"{contender.name:32}{contender.median:7.0f} ms{contender.median / imports.median:9.2f} x the imports")


def growth(world):
    """The time and the peak memory that an input costs a fresh daemon, at one size and at ten times that."""

    def read(size):
        return world.payload("beforeReadFile", file_path="big.txt", content="some words here\n" * (size // 16))

    def command(size):
        return world.payload("beforeShellExecution", command="ls src | wc -l\n" * (size // 15))

    def policy(entries):
        root = project_with(world, f"policy-{entries}", entries)
        return world.payload("beforeShellExecution", command="ls", workspace_roots=[str(root)])

    for name, payload, usual in (
        ("read, bytes", read, 3_000_000),
        ("command, bytes", command, 25_000),
        ("policy, entries", policy, 10_000),
    ):
        for size in (usual, 10 * usual):
            data = json.dumps(payload(size)).encode()
            world.close()
            world.cursor_shell("ls")
            pid = world.pid
            before = process.peak_megabytes(pid)
            elapsed = Contender(name, COMMAND, lambda _, data=data: data, world.project).run(world, 0)
            print(f"{name:20}{size:12,}{elapsed:7.0f} ms{process.peak_megabytes(pid) - before:7.0f} MB more")


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--rest", type=int, default=20, metavar="SECONDS")
    parser.add_argument("--no-peer", action="store_true", help=f"do not install {PEER} from npm")
    parser.add_argument("--traffic", type=Path, metavar="FILE", help='also time the "command" of these JSON lines')
    args = parser.parse_args()
    traffic = [json.loads(line)["command"] for line in args.traffic.read_text().splitlines()] if args.traffic else []
    random.Random(1).shuffle(traffic)
    with tempfile.TemporaryDirectory() as scratch:
        world = World(f"{scratch}/home")
        try:
            print(f"relay: {world.report('status')['relay']}; {os.cpu_count()} cores; Python {sys.version.split()[0]}")
            call = warm(world, args.runs, None if args.no_peer else find_peer(f"{scratch}/peer"), traffic)
            at_rest(world, args.rest)
            cold(world, call)
            growth(world)
        finally:
            world.close()


if __name__ == "__main__":
    main()
