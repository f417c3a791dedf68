"""What the daemon leaves out of its start changes nothing else."""

import re
import subprocess
import sys
from dataclasses import FrozenInstanceError, dataclass, field, replace

import pytest

from guard.daemon.startup import compiling_on_demand


def test_dataclasses_behave_alike_with_methods_on_demand():
    with compiling_on_demand():

        @dataclass(frozen=True, slots=True, order=True)
        class Point:
            x: int
            more: tuple = field(default_factory=tuple)

    class Named(Point):
        def __eq__(self, other):
            return not super().__eq__(other)

    for _first_then_again in range(2):
        assert (Named(1) == Named(1), Point(1) == Point(x=1), Point(1) < Point(2)) == (False, True, True)
        assert (len({Point(1), Point(1)}), repr(replace(Point(1), x=2)).endswith("Point(x=2, more=())")) == (1, True)
        with pytest.raises(FrozenInstanceError):
            Point(1).x = 2


def test_patterns_behave_alike_when_compiled_on_demand():
    with compiling_on_demand():
        word = re.compile(r"(?P<first>[a-z])\w*", flags=re.IGNORECASE)
    assert (word.match("Ab")["first"], re.sub(word, "x", "Ab 1"), word.groups) == ("A", "x 1", 1)
    assert isinstance(word, re.Pattern)
    with pytest.raises(re.error):
        re.compile("(")


def test_the_start_imports_nothing_that_only_other_commands_need():
    script = """
import sys
from guard.daemon import startup
startup.import_libraries()
import guard.daemon.lifecycle
print([name for name in ("rich", "asyncio", "watchfiles", "typer", "jinja2", "yaml") if name in sys.modules])
import asyncio, rich, importlib.metadata
print(asyncio.run.__name__, importlib.metadata.version.__name__)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\nrun version\n"
