"""Python names, flags and fingerprints are as the release had them."""

import json
import pkgutil
import re

import pytest

from guard.cli import main
from tests.release import surface
from tests.release.stored import RECORDED, fake_secrets, filled, recorded

NAMES, FLAGS = recorded("names.json"), recorded("flags.json")


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_imports_and_takes_the_released_arguments(name):
    public = pkgutil.resolve_name(name)
    (released, members), present = NAMES[name], surface.parameters(public)

    def positional(parameters):
        return [name for name, kind, _ in parameters if kind != "KEYWORD_ONLY"]

    def required(parameters):
        return {name for name, _, optional in parameters if not optional}

    assert positional(present)[: len(positional(released))] == positional(released)
    assert {name for name, _, _ in released} <= {name for name, _, _ in present}
    assert required(present) <= required(released)
    assert set(members) <= set(surface.members(public))


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["guard", command, "--help"])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    assert set(FLAGS[command]) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_fingerprints_stay_byte_for_byte_and_findings_stay_in_their_baselines(tmp_path):
    lines = filled((RECORDED / "fingerprints.jsonl").read_text(), fake_secrets()).splitlines()
    read = [(row, *surface.reading(tmp_path, row["entry"])) for row in map(json.loads, lines)]
    assert len(read) > 500
    assert [(row, got) for row, got, _ in read if got != row["fingerprint"]] == []
    assert [(row, got) for row, _, got in read if not set(row["findings"]) <= set(got)] == []
