"""The GitHub Action and the pre-commit hook."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from guard.configs.discover import STEERING
from guard.state import PROJECT_POLICIES
from tests.audit.entries import run

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def run_action(world, guard, base="", env=(), **inputs):
    """The script of the action's last step, with the variables that the step sets."""
    given = {
        f"inputs.{name}": inputs.get(name.replace("-", "_"), spec["default"]) for name, spec in ACTION["inputs"].items()
    }
    given["github.event.pull_request.base.sha"] = base
    step = ACTION["runs"]["steps"][-1]
    own = {name: given[re.fullmatch(r"\$\{\{ (\S+) }}", value)[1]] for name, value in step["env"].items()}
    command = ["bash", ROOT / ".github/action.sh", guard]
    return subprocess.run(command, cwd=world.project, env=world.env | own | dict(env), capture_output=True, text=True)


def test_no_input_is_interpolated_into_a_script():
    assert [step["name"] for step in ACTION["runs"]["steps"] if "${{" in step["run"]] == []


def test_the_action_annotates_writes_sarif_and_fails(world):
    world.write("my app/.mcp.json", {"mcpServers": {"s": run("npx p")}})
    done = run_action(world, world.programs / "guard", root="my app", fail_on="medium", sarif_file="out.sarif")
    assert (done.returncode, done.stdout.split(",")[0]) == (1, "::warning file=my app/.mcp.json")
    assert len(json.loads((world.project / "out.sarif").read_text())["runs"][0]["results"]) == 1


def test_the_action_runs_every_check_and_passes_names_as_text(world):
    recorder = world.write("recorder", '#!/bin/sh\nprintf "%s|" "$@"; echo; [ "$1" != scan ]\n')
    recorder.chmod(0o755)
    done = run_action(world, recorder, scan="my db\n\n$(touch x)\n", test="true", verify="true", sandbox="true")
    assert done.returncode == 1
    assert done.stdout.splitlines()[1:] == [
        "test|",
        "scan|my db|--fail-on=high|--format=github|--sandbox|",
        "scan|$(touch x)|--fail-on=high|--format=github|--sandbox|",
        "verify|--all|--format=github|--sandbox|",
    ]


@pytest.mark.parametrize("checked_out", ["merge", "head"])
def test_a_pull_request_in_a_shallow_clone_is_reviewed_against_its_base_and_summed_up(world, checked_out):
    commits = []
    for policy in {"deny_tools": ["a"]}, {"deny_tools": ["b`|<img>"]}, {}:
        world.policy(**policy)
        world.git("add", ".")
        world.git("commit", "--message=a")
        commits.append(subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=world.project, text=True).strip())
    world.git("clone", "--depth=1", f"file://{world.project}", "clone")
    summary = world.home / "summary.md"
    env = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_REF": f"refs/pull/1/{checked_out}", "GITHUB_SHA": commits[2]}
    base = commits[0 if checked_out == "merge" else 1]
    done = run_action(world, world.programs / "guard", base, env, root="clone")
    assert (done.returncode, done.stdout.count("::error file=policy/mcp-policy.json,line=1")) == (1, 1)
    assert '  - `` deny_tools no longer holds "b`|<img>" ``\n' in summary.read_text()
    assert run_action(world, world.programs / "guard", base, env, root="clone", against="none").returncode == 0


def test_a_base_that_cannot_be_fetched_fails_the_action(world):
    done = run_action(world, world.programs / "guard", "1" * 40)
    assert (done.returncode, "names no commit" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "inputs", [{"verify": "yes"}, {"test": "1"}, {"scan": "--unsafe-host-calls"}, {"sarif_file": "gone/x"}]
)
def test_a_bad_input_fails_the_action(world, inputs):
    assert run_action(world, "true", **inputs).returncode == 2


def test_pre_commit_runs_for_every_config_and_policy():
    hook, _ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    names = [*STEERING, *PROJECT_POLICIES, "package.json"]
    assert [name for name in names if not re.search(hook["files"], f"apps/a/{name}")] == ["package.json"]
