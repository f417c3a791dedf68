"""Findings as text, JSON, SARIF, Markdown or GitHub annotations."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import quote

from guard import __version__
from guard.model import Finding, FindingRule, Severity
from guard.text import counted, printable


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"
    MARKDOWN = "markdown"


class FailOn(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True)
class Report:
    findings: Sequence[Finding]
    scope: str
    """What was looked at, to open the last line: "Read 2 files with 5 servers"."""
    errors: Sequence[str] = ()
    notes: Sequence[str] = ()
    known: frozenset[Finding] = frozenset()
    """The findings that a baseline already holds. They are shown, and fail nothing."""
    details: Mapping[str, object] = field(default_factory=dict)
    """More keys for the JSON report."""

    @property
    def worst_first(self) -> list[Finding]:
        return sorted(self.findings, key=lambda f: (f in self.known, -f.severity, f.file or "", f.line or 0, f.rule))

    def exit_code(self, fail_on: FailOn) -> int:
        fresh = (finding for finding in self.findings if finding not in self.known)
        return 2 if self.errors else int(any(finding.severity >= Severity[fail_on.name] for finding in fresh))


def render(report: Report, style: ReportFormat, rules: Iterable[FindingRule] = (), *, color: bool = False) -> str:
    if style is ReportFormat.JSON:
        findings = [{**as_json(finding), "new": finding not in report.known} for finding in report.worst_first]
        notes = {"errors": list(report.errors), "notes": list(report.notes)}
        return json.dumps({**report.details, "findings": findings, **notes}, indent=2)
    if style is ReportFormat.SARIF:
        return json.dumps(_sarif(report, rules), indent=2)
    if style is ReportFormat.MARKDOWN:
        return "\n".join(_markdown(report))
    return "\n".join(_github(report) if style is ReportFormat.GITHUB else _text(report, color))


def as_json(finding: Finding) -> dict[str, object]:
    return {
        "file": finding.file,
        "line": finding.line,
        "server": finding.server,
        "tool": finding.tool,
        "rule": finding.rule,
        "severity": str(finding.severity),
        "message": finding.message,
        "remedy": finding.remedy,
    }


def _subject(finding: Finding) -> str:
    """Empty for what is about a file as a whole."""
    return f'server "{finding.server}"' * bool(finding.server) + (f', tool "{finding.tool}"' if finding.tool else "")


def _last_line(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    tally = ", ".join(f"{counts[severity]} {severity}" for severity in sorted(counts, reverse=True))
    parts = [f"{counted(len(report.findings), 'finding')} ({tally})" if counts else "no findings"]
    parts += [f"{len(report.known)} already in the baseline"] if report.known else []
    parts += [f"{counted(len(report.errors), 'error')}, so the result is incomplete"] if report.errors else []
    return printable(f"{report.scope}: {'; '.join(parts)}.")


_COLORS = {Severity.HIGH: "1;31", Severity.MEDIUM: "33", Severity.LOW: "36", Severity.INFO: "2"}


def _text(report: Report, color: bool) -> Iterator[str]:
    for finding in report.worst_first:
        label = f"{finding.severity!s:6} {finding.rule}"
        place = ":".join(str(part) for part in (finding.file, finding.line) if part)
        heading = "  ".join(filter(None, (place, _subject(finding), "(in the baseline)" * (finding in report.known))))
        painted = f"\x1b[{_COLORS[finding.severity]}m{label}\x1b[0m" if color else label
        yield f"{painted}  {printable(heading)}"
        yield f"       {printable(finding.message)}"
        yield f"       Fix: {printable(finding.remedy)}\n"
    yield from (f"error: {printable(error)}" for error in report.errors)
    yield from (f"note: {printable(note)}" for note in report.notes)
    yield _last_line(report)


def _markdown(report: Report) -> Iterator[str]:
    """For a job's summary. All that comes from a file stands in a code span, where it cannot become markup."""

    def code(text: str) -> str:
        fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
        return f"{fence} {printable(text)} {fence}"

    yield f"### guard\n\n{code(_last_line(report))}\n"
    for finding in report.worst_first:
        place = ":".join(str(part) for part in (finding.file, finding.line) if part)
        about = [code(text) for text in (place, _subject(finding)) if text]
        yield " ".join(
            [f"- **{finding.severity}** {finding.rule}", *about, *["(in the baseline)"] * (finding in report.known)]
        )
        yield f"  - {code(finding.message)}\n  - Fix: {finding.remedy}"
    yield from (f"- **error** {code(error)}" for error in report.errors)
    yield from (f"- note {code(note)}" for note in report.notes)


_ANNOTATIONS = {Severity.HIGH: "error", Severity.MEDIUM: "warning"}


def _github(report: Report) -> Iterator[str]:
    def command(level: str, message: str, **properties: object) -> str:
        def escaped(text: object) -> str:
            return printable(str(text)).replace("%", "%25")

        pairs = ((key, escaped(value).replace(":", "%3A").replace(",", "%2C")) for key, value in properties.items())
        listed = ",".join(f"{key}={value}" for key, value in pairs if properties[key])
        return f"::{level}{' ' * bool(listed)}{listed}::{escaped(message)}"

    for finding in report.worst_first:
        level = "notice" if finding in report.known else _ANNOTATIONS.get(finding.severity, "notice")
        title = f"{finding.rule} ({finding.severity})"
        yield command(level, _sentence(finding), file=finding.file, line=finding.line, title=title)
    yield from (command("error", error) for error in report.errors)
    yield from (command("notice", note) for note in report.notes)
    yield _last_line(report)


def _sentence(finding: Finding) -> str:
    return ": ".join(filter(None, (_subject(finding), f"{finding.message.rstrip('.')}. {finding.remedy}")))


# GitHub's code scanning ranks alerts by this score.
_SCORES = {Severity.HIGH: "8.0", Severity.MEDIUM: "5.5", Severity.LOW: "3.0", Severity.INFO: "0.0"}


def _sarif(report: Report, rules: Iterable[FindingRule]) -> dict[str, object]:
    descriptors = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": f"{rule.summary}. {rule.remedy}"},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": _ANNOTATIONS.get(rule.severity, "note")},
            "properties": {"security-severity": _SCORES[rule.severity], "tags": ["security"]},
        }
        for rule in rules
    ]
    notifications = [
        {"level": level, "message": {"text": _plain(text)}}
        for level, texts in (("error", report.errors), ("note", [*report.notes, _last_line(report)]))
        for text in texts
    ]
    run = {
        "tool": {"driver": {"name": "guard", "version": __version__, "rules": descriptors}},
        "invocations": [{"executionSuccessful": not report.errors, "toolExecutionNotifications": notifications}],
        "results": [_result(finding, report) for finding in report.worst_first],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, report: Report) -> dict[str, object]:
    name = finding.tool or finding.server
    location: dict[str, object] = {"logicalLocations": [{"name": name}]} if name else {}
    if finding.file:
        uri = ("file://" if finding.file.startswith("/") else "") + quote(finding.file, errors="replace")
        location["physicalLocation"] = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or 1}}
    identity = json.dumps([finding.file, finding.server, finding.tool, finding.rule, finding.message])
    return {
        "ruleId": finding.rule,
        "level": _ANNOTATIONS.get(finding.severity, "note"),
        "message": {"text": _plain(_sentence(finding))},
        "locations": [location],
        "partialFingerprints": {"finding/v1": hashlib.sha256(identity.encode()).hexdigest()},
        **({"baselineState": "unchanged" if finding in report.known else "new"} if report.known else {}),
    }


def _plain(text: str) -> str:
    """In a SARIF message, brackets would make a link and braces a placeholder."""
    return printable(text).replace("[", "\\[").replace("]", "\\]").replace("{", "{{").replace("}", "}}")
