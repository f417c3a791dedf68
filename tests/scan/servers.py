"""Runs the corpus, and servers written for one test."""

import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from guard.model import GuardError, Severity
from guard.scan.run import scan
from guard.scan.sandbox import bubblewrap
from guard.scan.settings import ScanOptions
from guard.scan.target import Extras, of_command

CORPUS = Path(__file__).parent / "corpus"


def _why_no_sandbox():
    try:
        bubblewrap.tools()
    except GuardError as error:
        return str(error)
    return ""


needs_sandbox = pytest.mark.skipif(bool(reason := _why_no_sandbox()), reason=reason)


def corpus(name):
    [file] = CORPUS.glob(f"{name}.*")
    if file.suffix == ".mjs" and not shutil.which("node"):
        pytest.skip("node is not installed")
    return ["node" if file.suffix == ".mjs" else sys.executable, str(file)]


def written(folder, code):
    """The command of a server whose code has all of `wire` at hand."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(CORPUS / "wire.py", folder)
    header = "import json, os, subprocess, sys, time\nfrom pathlib import Path\nfrom wire import *\n"
    (folder / "server.py").write_text(header + textwrap.dedent(code))
    return [sys.executable, str(folder / "server.py")]


def scanned(argv, env=None, **settings):
    settings = {"call_tools": settings.get("sandbox", False), "read_content": True, **settings}
    return scan(of_command("test", argv, Extras(env or {})), ScanOptions(**settings), lambda _: None)


def alarms(outcome):
    """The rule and tool of each medium or high finding of a scan that must have been complete."""
    assert outcome.errors == [], outcome.errors
    return {(finding.rule, finding.tool) for finding in outcome.findings if finding.severity >= Severity.MEDIUM}


def message(outcome, rule):
    return " | ".join(finding.message for finding in outcome.findings if finding.rule == rule)


def said(outcome):
    """The text of each tool's result."""
    return {call.tool.name: call.result["content"][0]["text"] for call, _ in outcome.calls}
