import os
import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from guard.shell.analysis import analyse
from guard.shell.fish import parser as fish
from guard.shell.grammar.parser import parse
from tests.shell import oracles
from tests.shell.scripts import script

SEEDS = range(150)
STRUCTURE = ("(", ")", "{ ", "}", '"', "'", "then", "do ", "done", "fi", "esac", " in", "|", ";", "&", ">")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def broken(seed):
    """A script with a piece of its structure dropped or added."""
    random = Random(seed)
    # Bash checks the inside of these constructs by rules of their own, or only when it runs them.
    scripts = iter(lambda: script(random, depth=1), None)
    text = next(text for text in scripts if not any(mark in text for mark in ("[[", "((", "<<", "`", "${")))
    piece = random.choice(STRUCTURE)
    if piece in text:
        return text.replace(piece, " ", 1)
    words = text.split(" ")
    words.insert(random.randrange(len(words)), piece)
    return " ".join(words)


@needs("shfmt")
def test_commands_start_where_shfmt_says_and_have_the_same_words():
    for text in (script(Random(seed)) for seed in SEEDS):
        theirs = oracles.shfmt_commands(text)
        assert theirs, text
        assert oracles.our_commands(text) == theirs, text
        assert not oracles.unlisted(text, theirs), text


def cases(name):
    lines = Path(__file__).with_name("cases").joinpath(f"{name}.txt").read_text().splitlines()
    return [line.split("  ⟹  ")[0].replace("⏎", "\n") for line in lines if not line.startswith("#")]


def accepts(command, text, home):
    """With `-n`, a shell only checks the syntax."""
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    return subprocess.run(command, input=text.encode(), capture_output=True, env=env).returncode == 0


@needs("zsh")
def test_zsh_text_is_valid_exactly_when_zsh_says_so(tmp_path):
    texts = [*cases("zsh"), "a }; {", "{ a", "foreach x (a) b", "if a; then b", "case a { b) c", "a >>!;"]
    verdicts = {text: accepts(["zsh", "-f", "-n"], text, tmp_path) for text in texts}
    assert set(verdicts.values()) == {True, False}
    assert [text for text, valid in verdicts.items() if valid == bool(parse(text, zsh=lambda: True)[1])] == []


@needs("fish")
def test_fish_text_is_valid_exactly_when_fish_says_so(tmp_path):
    texts = [*cases("fish"), "if a; b", "end", "a (b", "for x a; end", "a 'b", "a |"]
    verdicts = {text: accepts(["fish", "--no-config", "-n"], text, tmp_path) for text in texts}
    assert set(verdicts.values()) == {True, False}
    assert [text for text, valid in verdicts.items() if valid == bool(fish.parse(text, 0)[1])] == []


@pytest.mark.parametrize(("name", "dialect"), [("zsh", "posix"), ("fish", "fish"), ("powershell", "powershell")])
def test_no_damage_to_another_shells_text_crashes_its_reader(name, dialect):
    random, texts = Random(name), [re.findall(r"\w+|.", text, re.DOTALL) for text in cases(name)]
    unreadable = set()
    for _ in range(500):
        pieces = list(random.choice(texts))
        pieces[random.randrange(len(pieces))] = random.choice(random.choice(texts))
        unreadable.add(bool(analyse("".join(pieces), cwd="/a", home="/b", root=None, dialect=dialect).unreadable))
    assert unreadable == {True, False}


@needs("bash")
def test_text_is_valid_exactly_when_bash_says_so():
    verdicts = {text: oracles.bash_accepts(text) for text in map(broken, SEEDS)}
    assert set(verdicts.values()) == {True, False}
    assert [text for text, valid in verdicts.items() if valid != (oracles.our_commands(text) is not None)] == []
