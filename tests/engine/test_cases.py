import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.scene import Scene, agrees, read_cases

FOLDER = Path(__file__).parent / "cases"
FILES = sorted(FOLDER.glob("*.txt"))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("home"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_command_gets_its_verdict(scene, file):
    cases = [(command, verdict, rule, scene.shell(command)) for command, verdict, rule in read_cases(file)]
    wrong = {
        command: f"wanted {verdict} {rule}, got {decision.verdict} {decision.reason}"
        for command, verdict, rule, decision in cases
        if not agrees(decision, verdict, rule)
    }
    assert cases
    assert wrong == {}


def test_a_stopped_command_passes_as_text(scene):
    stopped = (command for file in FILES for command, verdict, _ in read_cases(file) if verdict != "allow")
    assert [command for command in stopped if scene.shell(f"cat > notes.md <<'STOP'\n{command}\nSTOP").verdict] == []


STOPPED = [command for command, verdict, _ in read_cases(FOLDER / "core.txt") if verdict == "deny"]
WRAPPERS = (
    lambda text: f"(\n{text}\n)",
    lambda text: f"if test -d src; then\n{text}\nfi",
    lambda text: f"for n in 1 2; do\n{text}\ndone",
    lambda text: f"case $1 in *)\n{text}\n;; esac",
    lambda text: f"tidy() {{\n{text}\n}}\ntidy",
    lambda text: f'echo "$(\n{text}\n)"',
    lambda text: f"ls | {{\n{text}\n}} &",
    lambda text: f"eval {shlex.quote(text)}",
    lambda text: f"trap {shlex.quote(text)} EXIT",
    lambda text: f"env A=1 timeout 5 bash -lc {shlex.quote(text)}",
    lambda text: f"printf %s {shlex.quote(text)} | sh",
    lambda text: f"python3 -c {shlex.quote(f'import os; os.system({text!r})')}",
)
QUOTERS = ("echo {}", "git commit -m {}", "grep -rnF -e {} src", "cat > notes.md <<< {}", "gh pr comment 7 --body {}")


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(STOPPED), st.lists(st.sampled_from(WRAPPERS), max_size=3), st.sampled_from(QUOTERS))
def test_wrapping_never_lets_a_command_pass_and_quoting_it_as_data_always_does(scene, command, wrappers, quoter):
    for wrap in wrappers:
        command = wrap(command)
    assert scene.verdicts(command, quoter.format(shlex.quote(command))) == ["deny", "allow"]
