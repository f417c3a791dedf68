import json

from guard.audit.formats import FailOn, Report, ReportFormat, render
from guard.findings.audit import RULES
from guard.model import Finding, Severity

OLD = Finding("MCP003", Severity.HIGH, "old", "not encrypted", "Use https.", ".mcp.json", 2)
HOSTILE = Finding("MCP002", Severity.MEDIUM, "x\n::stop\x1b[2J", "100% [a](b) {0}", "Pin it.", "a, b:/.mcp.json", 7)
REPORT = Report([OLD, HOSTILE], "Read 2 files", known=frozenset({OLD}))


def test_text():
    assert render(REPORT, ReportFormat.TEXT).splitlines() == [
        r'medium MCP002  a, b:/.mcp.json:7  server "x\n::stop\x1b[2J"',
        "       100% [a](b) {0}",
        "       Fix: Pin it.",
        "",
        'high   MCP003  .mcp.json:2  server "old"  (in the baseline)',
        "       not encrypted",
        "       Fix: Use https.",
        "",
        "Read 2 files: 2 findings (1 high, 1 medium); 1 already in the baseline.",
    ]


def test_github_annotations_cannot_be_forged():
    assert render(REPORT, ReportFormat.GITHUB).splitlines()[:-1] == [
        "::warning file=a%2C b%3A/.mcp.json,line=7,title=MCP002 (medium)::"
        r'server "x\n::stop\x1b[2J": 100%25 [a](b) {0}. Pin it.',
        '::notice file=.mcp.json,line=2,title=MCP003 (high)::server "old": not encrypted. Use https.',
    ]


def test_sarif():
    (run,) = json.loads(render(REPORT, ReportFormat.SARIF, RULES.values()))["runs"]
    first, second = run["results"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == list(RULES)
    assert (first["level"], first["baselineState"], second["baselineState"]) == ("warning", "new", "unchanged")
    assert r"100% \[a\](b) {{0}}" in first["message"]["text"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b%3A/.mcp.json"},
        "region": {"startLine": 7},
    }


def test_an_error_is_never_clean():
    report = Report([], "Read 1 file", errors=[".mcp.json:1: broken"])
    assert report.exit_code(FailOn.HIGH) == 2
    assert all("broken" in render(report, style) for style in ReportFormat)
    assert not json.loads(render(report, ReportFormat.SARIF))["runs"][0]["invocations"][0]["executionSuccessful"]
