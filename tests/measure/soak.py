"""Many clients call through the real hook while files are saved, and each verdict is checked against the truth.

Two builds share the calls. One run kills their daemons at random. The other injects no fault, and crosses an idle exit
and two upgrades. Both rotate logs, and end by verifying the chains.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import hatch_build
from guard import state
from guard.daemon import control
from guard.journal.writer import ROTATE_BYTES
from guard.undo.store import Store
from tests.measure import process, traffic
from tests.world import BIN, Answer, World, wait_for

FAULTS = (
    "wrongly allowed",
    "wrongly stopped",
    "not exactly one verdict",
    "not in the log",
    "not saved for undo",
    "secrets shown or logged",
    "breaks in the chain",
)


class Soak:
    def __init__(self, world, *, projects, clients, seed, seconds, state_mb, beside=None):
        """`beside` is the folder of another installation's programs, which may be too old for a team's rules."""
        self.world, self.clients, self.seed = world, clients, seed
        self.projects = [traffic.Project(world, f"p{n}", team_rules=not beside or n % 2) for n in range(projects)]
        self.other = beside or build(world.home / "other")
        self.history = json.dumps([{"display": "some words " * 8, "pasted": {}}] * int(state_mb * 8500))
        self.save_state("rename")
        self.deadline = time.monotonic() + seconds
        self.numbers = itertools.count()
        self.counts, self.causes, self.heard, self.saves, self.samples = Counter(), Counter(), {}, set(), []
        self.lock = threading.Lock()
        self.beside = bool(beside)
        state.state_dir(world.home)
        for project in self.projects[:2]:
            world.write(state.log_file(world.home, str(project.root)), f'{{"pad":"{" " * (ROTATE_BYTES - 9000)}"}}\n')

    def save_state(self, way):
        traffic.save(self.world.home / ".claude.json", f'{{"at":{time.time()},"history":{self.history}}}', way)

    def call(self):
        number = next(self.numbers)
        chance = random.Random(f"{self.seed} {number}")
        project = chance.choice(self.projects)
        env = {"CLAUDE_PROJECT_DIR": str(project.root)}
        # The registered command looks in the home first, so the other build is named outright.
        hook = chance.random() < 0.3 and not (self.beside and project.team_rules) and self.other / "guard-hook"
        kind = chance.choice(traffic.KINDS if project.team_rules else traffic.OLD_KINDS)
        for turn, step in enumerate(kind(project, chance, f"name-{number}")):
            call = f"{number}.{turn}"
            fields = {"tool_name": step.tool, "tool_input": step.given, "tool_use_id": call, "cwd": str(project.root)}
            data = json.dumps(self.world.payload(step.event, **fields | step.more)).encode()
            options = self.world.hook_options(**env) | ({"args": [hook], "shell": False} if hook else {})
            try:
                answer = Answer.of(subprocess.run(**options, input=data, capture_output=True, timeout=30))
            except (AssertionError, ValueError, subprocess.TimeoutExpired):
                answer = Answer("not exactly one verdict", "", {})
            with self.lock:
                self.check(call, step, answer, "the other build" if hook else "this build")

    def check(self, call, step, answer, by):
        verdict, shown = answer.verdict, json.dumps(answer.reply)
        if "masked by guard" in shown and traffic.TOKEN not in shown:
            verdict = "masked"
        self.counts.update(["calls", verdict])
        if step.event == "PreToolUse" and verdict in ("allow", "ask", "deny"):
            self.heard[call] = verdict
        if step.saves and verdict == "allow":
            self.saves.add(step.saves)
        if (verdict, answer.reason.partition(":")[0]) in step.right():
            return
        fault = "wrongly allowed" if verdict == "allow" else "wrongly stopped"
        self.counts["secrets shown or logged" if step.event == "PostToolUse" else fault] += 1
        cause = answer.reason.replace(str(self.world.home), "~").strip()[:200]
        self.causes[re.sub(r"\d+", "N", f"{verdict} by {by} for {step.given.get('command', step.tool)}: {cause}")] += 1

    def run(self, calls, *, kill_every=None):
        """`kill_every` is the mean number of calls between two kills."""
        done, chance = threading.Event(), random.Random(self.seed)

        def client(share):
            for _ in range(share):
                if time.monotonic() < self.deadline:
                    self.call()

        def save_policies():
            # The first release misjudges a policy that is moved aside or emptied.
            while not done.wait(0.02):
                project, way = chance.choice(self.projects), chance.choice(["rename", "in place", "aside"])
                project.rewrite(way if project.team_rules else "rename", chance.uniform(0, 0.03))
                self.counts["policy saves"] += 1

        def save_state():
            while not done.wait(3):
                self.save_state(chance.choice(["rename", "in place"]))
                self.counts["saves of ~/.claude.json"] += 1

        def kill():
            due = self.counts["calls"] + kill_every / 2
            while not done.wait(0.02):
                if self.counts["calls"] >= due and (daemons := list(control.contacts(self.world.home))):
                    due = self.counts["calls"] + chance.expovariate(1 / kill_every)
                    with suppress(ProcessLookupError):
                        os.kill(chance.choice(daemons).pid, signal.SIGKILL)
                        self.counts["kills"] += 1

        with ThreadPoolExecutor(self.clients + 3) as pool:
            disturbing = [pool.submit(one) for one in (save_policies, save_state, *[kill] * bool(kill_every))]
            try:
                list(pool.map(client, [len(range(start, calls, self.clients)) for start in range(self.clients)]))
            finally:
                done.set()
            for one in disturbing:
                one.result()

    def sample(self, name):
        pids = [found.pid for found in control.contacts(self.world.home) if found.name == control.name_of(name)]
        self.samples += [(pid, round(process.megabytes(pid)), process.descriptors(pid)) for pid in pids]

    def finish(self):
        self.world.close()
        logged = set()
        for path in self.world.state.glob("logs/*.jsonl"):
            self.counts["secrets shown or logged"] += path.read_bytes().count(traffic.TOKEN.encode())
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, KeyError):  # a kill may tear a line, and only verdicts have these keys
                    record = json.loads(line)
                    logged.add((record["tool_use_id"], record["decision"]))
        kept = {item.content for record in Store(self.world.home).records() for item in record.read().items}
        verified = self.world.report("log", "--verify", "--all-projects")
        self.causes.update(f"{one['file']}:{one['line']}: {one['message']}" for one in verified["breaks"])
        self.counts["not in the log"] = len(self.heard.items() - logged)
        self.counts["saves for undo"], self.counts["not saved for undo"] = len(self.saves), len(self.saves - kept)
        self.counts["records in a chain"], self.counts["breaks in the chain"] = (
            verified["records"],
            len(verified["breaks"]),
        )
        self.counts["rotated logs"] = len(list(self.world.state.glob("logs/*.*.jsonl")))
        return self


def with_kills(world, calls, kill_every, **options):
    soak = Soak(world, **options)
    soak.run(calls, kill_every=kill_every)
    return soak.finish()


def without_faults(world, calls, **options):
    """Its samples are the daemon's pid, megabytes and descriptors after each fifth of the steady calls."""
    soak = Soak(world, **options)
    with subprocess.Popen([BIN / "guard", "daemon", "--idle", "1"], env=world.env, stderr=subprocess.DEVNULL) as idler:
        wait_for(lambda: world.pid or idler.poll() is not None)
        soak.run(calls // 8)
    soak.counts["idle exits"] += 1
    for name in ("first", "second"):
        hook, link = build(world.home / name) / "guard-hook", world.home / ".local/bin/guard-hook"
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(soak.run, calls // 8)
            link.parent.mkdir(exist_ok=True)
            link.with_name("next").symlink_to(hook)
            link.with_name("next").replace(link)
            running.result()
        soak.counts["upgrades"] += 1
    for _ in range(5):
        soak.run(calls // 8)
        soak.sample("second")
    return soak.finish()


def build(folder):
    """The hook's programs, as another build that is named like `folder`."""
    folder.mkdir()
    shutil.copy(BIN / "guard", folder)
    hatch_build.write_python_hook(folder / "guard-hook-python", folder.name)
    if not hatch_build.compile_relay(folder / "guard-hook", folder.name):
        shutil.copy(folder / "guard-hook-python", folder / "guard-hook")
    return folder


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--calls", type=int, default=20_000, help="with kills; the other run makes 2 in 5 as many")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--projects", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=140, help="the longest that each run may take")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kill-every", type=int, default=400, metavar="CALLS")
    parser.add_argument("--state-mb", type=float, default=20, help="the size of ~/.claude.json")
    parser.add_argument("--beside", type=Path, metavar="BIN", help="take the other build from this installation")
    options = vars(parser.parse_args())
    calls, kill_every = options.pop("calls"), options.pop("kill_every")
    with tempfile.TemporaryDirectory() as scratch:
        stormy, calm = World(f"{scratch}/stormy"), World(f"{scratch}/calm")
        try:
            runs = with_kills(stormy, calls, kill_every, **options), without_faults(calm, calls * 2 // 5, **options)
        finally:
            stormy.close()
            calm.close()
    killed, steady = (run.counts for run in runs)
    print(f"{'':26}{'with kills':>12}{'no faults':>12}")
    for key in [*sorted({*killed, *steady} - {*FAULTS}), *FAULTS]:
        print(f"{key:26}{killed[key]:12,}{steady[key]:12,}")
    print("daemon without faults:", "; ".join(f"{size} MB, {count} descriptors" for _, size, count in runs[1].samples))
    for name, run in zip(("with kills", "no faults"), runs, strict=True):
        for cause, count in run.causes.most_common():
            print(f"{name}, {count:,} times: {cause}")
    return any(killed[key] or steady[key] for key in FAULTS)


if __name__ == "__main__":
    sys.exit(main())
