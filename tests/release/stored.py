"""A home that the release has worked in, packed so that it can be put down at any path and on any day."""

import hashlib
import json
import random
import string
import time
from pathlib import Path

RECORDED = Path(__file__).parent / "recorded"
HOOK_FILES = {"claude": ".claude/settings.json", "cursor": ".cursor/hooks.json"}
HELD = {"once": "make deploy", "always": "npm publish", "waiting": "git push -f"}
"""The commands that were held, by what the user then did."""
OWN_SETTINGS = '{\n    "model": "opus"\n}\n'
APPROVALS = ".local/state/guard/approvals.json"
SERVER = ("--name", "notes", "--", "python3", "server.py")
MEANINGS = ("summary", "log", "replay", "audit")
"""The reports whose values are kept too, since they show what the stored files are taken to mean."""
REPORTS = {
    "status": ("status",),
    "summary": ("summary", "--since", "2000-01-01"),
    "log": ("log", "--since", "2000-01-01", "--lines", "100"),
    "replay": ("replay", "--since", "2000-01-01", "--policy", "draft.json"),
    "suggest": ("suggest", "--since", "2000-01-01"),
    "explain": ("explain", "git push -f"),
    "approve": ("approve",),
    "rules": ("rules",),
    "audit": ("audit", "--baseline", "baseline.json"),
    "inventory": ("inventory",),
    "trust": ("trust",),
    "scan": ("scan", *SERVER),
    "verify": ("verify", *SERVER),
    "pin": ("pin", "--lock", "other-lock.json", *SERVER),
    "doctor": ("doctor",),
}


def run_report(world, name):
    """The exit code and the JSON."""
    command, *more = REPORTS[name]
    done = world.guard(command, "--format", "json", *more)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def key_paths(value, path=""):
    """Such as `.findings[].line: int`. A null says only that the key is there."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in key_paths(item, f"{path}.{key}")} | {path}
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")} | {path}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path} if value is None else {path, f"{path}: {kind}"}


def _sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def stamps(home):
    """All in the release's files that depends on the home's path, worked out as the release did."""
    project = f"{home}/project"
    return {
        "@HOME@": str(home),
        "@LOG@": _sha256(project)[:12],
        **{f"@RECEIPT-{agent}@": _sha256(f"{project}/{name}")[:16] for agent, name in HOOK_FILES.items()},
        **{f"@KEY-{fate}@": _sha256(f"{project}\0shell\0{project}\0{command}") for fate, command in HELD.items()},
    }


def fake_secrets():
    def generated(length, seed, alphabet=string.ascii_letters + string.digits):
        return "".join(random.Random(seed).choices(alphabet, k=length))

    return {
        "@TOKEN@": "ghp" + "_" + generated(36, 1),
        "@OPAQUE@": generated(32, 2),
        "@HEX@": generated(40, 1, "0123456789abcdef"),
    }


def filled(text, values):
    for placeholder, value in values.items():
        text = text.replace(placeholder, value)
    return text


def emptied(text, values):
    return filled(text, {value: placeholder for placeholder, value in values.items()})


def recorded(name, home=""):
    return json.loads(filled((RECORDED / name).read_text(), stamps(home)))


def unpack(home):
    """Approvals run out, so they are moved on by the time that has passed."""
    packed = recorded("home.json", home)
    for name, lines in packed["files"].items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("\n".join(lines))
    approvals = json.loads((home / APPROVALS).read_text())
    passed = time.time() - packed["time"]
    for entry in approvals["entries"]:
        entry |= {key: entry[key] + passed for key in ("held_at", "until") if entry[key]}
    (home / APPROVALS).write_text(json.dumps(approvals))
