"""What the interpreter's readings come to, once the rules have seen them."""

from pathlib import Path

import pytest

from guard.model import Shell
from tests.engine.scene import Scene, agrees, read_cases


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("shells") / "home")


@pytest.mark.parametrize(("command", "verdict", "rule"), list(read_cases(Path(__file__).with_name("verdicts.txt"))))
def test_the_verdict(scene, command, verdict, rule):
    decision = scene.shell(command)
    assert agrees(decision, verdict, rule), decision.reason


@pytest.mark.parametrize(
    ("command", "dialect", "quoted"),
    [
        ("ls; find ~ -delete", "posix", '"find ~ -delete" deletes'),
        ("""python3 -c 'open(".env")'""", "posix", """"python3 -c 'open(".env")'" reads"""),
        ("find / -type f -exec rm {} +", "posix", '"find / -type f -exec rm {} +" deletes'),
        ("echo ~ | xargs -I{} nice rm -rf {}", "posix", '"xargs -I{} nice rm -rf {}" deletes ~'),
        ("rtk read .env", "posix", '"rtk read .env" reads'),
        ("ssh prod 'rm -rf ~'", "posix", '"rm -rf ~" deletes ~, on another host'),
        ("timeout 5 git push -f", "posix", '"git push -f" overwrites'),
        ("Remove-Item -Recurse ~", "powershell", '"Remove-Item -Recurse ~" deletes'),
        ("cd missing; rm -rf *", "posix", '"rm -rf *", after a cd to a folder that is not there, deletes'),
    ],
)
def test_a_refusal_quotes_what_was_typed(scene, command, dialect, quoted):
    assert quoted in scene.judge(Shell(command, str(scene.root), dialect)).reason
