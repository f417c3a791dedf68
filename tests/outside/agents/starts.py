"""Measures which agent starts a server that a repository declares. Each run has a scratch home and no network.

Every project-level config of every agent declares a canary of its own. The table goes to standard output, and the
exit code is 1 if it differs from what `guard inventory` answers from.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from guard.agents.registry import AGENTS
from guard.configs.clients import INCIDENTAL
from tests.outside.agents.programs import PROGRAMS
from tests.outside.agents.stage import Stage
from tests.world import World

FILES = {name: agent.id for agent in AGENTS.values() for name in agent.client.project if name not in INCIDENTAL}
SITUATIONS = ("untrusted", "trusted", "changed", "headless", "headless_trusted")


def declare(stage, files, version):
    for number, file in enumerate(files):
        stage.declare(FILES[file], file, {f"canary{number}": f"{number}-{version}"})


def measure(agent, situation, files, cache):
    """The files whose server was started, and whether the agent put a question."""
    interactive = not situation.startswith("headless")
    with tempfile.TemporaryDirectory(prefix="guard-starts-") as home:
        stage = Stage(agent, World(home), cache)
        if situation not in ("untrusted", "headless"):
            stage.trust()
        if situation == "changed":
            declare(stage, files, "old")
            stage.run(interactive=True, keys=stage.program.accepts)
            if not stage.traces:
                sys.exit(f"{agent}: no server started although the questions were accepted")
        declare(stage, files, "new")
        run = stage.run(interactive=interactive)
        print(f"{agent}, {situation}: … {run.output[-400:]}", file=sys.stderr)
        return [file for number, file in enumerate(files) if f"{number}-new" in stage.traces], run.asked


def rows(agent, cache):
    """One file can hide another, so those that were started are taken away until no further one is."""
    files = list(FILES)
    while loaded := measure(agent, "headless_trusted", files, cache)[0]:
        cells = {"headless_trusted": "starts"}
        for situation in SITUATIONS[:-1]:
            if PROGRAMS[agent].interactive is not None or situation == "headless":
                started, asked = measure(agent, situation, files, cache)
                cells[situation] = "starts" if started else "asks" if asked else "no"
        yield loaded, cells
        files = [file for file in files if file not in loaded]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=list(PROGRAMS), help=f"default: {' '.join(PROGRAMS)}")
    parser.add_argument("--cache", type=Path, default=Path(".pytest_cache/d/agents"), help="where npm installs them")
    options = parser.parse_args()
    if unknown := set(options.agents) - set(PROGRAMS):
        parser.error(f"{min(unknown)} is not one of {', '.join(PROGRAMS)}")
    print(f"| Agent | Files | {' | '.join(SITUATIONS)} |\n|---|---|{'---|' * len(SITUATIONS)}")
    outdated = False
    for agent in options.agents:
        title, recorded = f"{AGENTS[agent].title} {PROGRAMS[agent].version}", AGENTS[agent].client.starts
        found = list(rows(agent, options.cache.resolve())) or sys.exit(f"{agent} started no server at all")
        for files, cells in found:
            row = [title, ", ".join(f"`{file}`" for file in files), *(cells.get(s, "not tried") for s in SITUATIONS)]
            print(f"| {' | '.join(row)} |", flush=True)
            outdated |= any((cell == "starts") != getattr(recorded, situation) for situation, cell in cells.items())
    return int(outdated)


if __name__ == "__main__":
    sys.exit(main())
