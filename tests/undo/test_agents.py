"""What an agent may do with the saves."""

import json

import pytest

from guard.model import Read


@pytest.fixture
def desk(desk):
    """Save 1 holds a secret and a note, and save 2 only the note."""
    for name in ".env", "notes.md":
        desk.write(name, "A=1\n")
    desk.call("rm .env notes.md")
    desk.call("rm notes.md")
    return desk


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ("guard undo", []),
        ("guard undo --all --format json", []),
        ("guard undo 1 --help", []),
        ("guard undo 2 --diff", []),
        ("guard undo --diff last", []),
        ("guard undo 1 notes.md --diff", []),
        ("guard undo 1 --diff", ["files.secret"]),
        ("python3 -m guard undo 1 --diff", ["files.secret"]),
        ("guard undo 1 $FILE --diff", ["files.secret"]),
        ("guard undo 2", ["fs.unsaved"]),
        ("guard undo last -- --diff", ["fs.unsaved"]),
        ("guard undo $ID --diff", ["fs.unsaved"]),
        ("rm .env; guard undo last --diff", ["fs.unsaved"]),
        ("guard undo last --diff; rm .env", ["fs.unsaved"]),
        ("rm .env; guard undo 3 --diff", ["fs.unsaved"]),
    ],
)
def test_a_restore_asks_and_a_diff_is_a_read(desk, command, rules):
    assert desk.decide(command).rules == rules


def test_a_diff_is_judged_by_what_was_saved_whatever_is_there_now(desk):
    (desk.root / ".env").unlink()
    (desk.root / ".env").mkdir()
    assert desk.decide("guard undo 1 --diff").rules == ["files.secret"]


def test_the_policys_entries_hold_for_the_saved_paths(desk):
    (desk.root / "notes.md").unlink()
    desk.write("mcp-policy.json", json.dumps({"files": {"deny_read": ["notes.md"], "deny_write": ["notes.md"]}}))
    assert desk.decide("guard undo 2 --diff").rules == ["files.deny_read"]
    assert desk.decide("guard undo 2").rules[0] == "files.deny_write"


def test_the_store_is_secret(desk):
    copy = desk.store.objects.path(desk.store.find("2", desk.project).items[0].content)
    reads = (Read(copy), f"cat {copy}", "cat ~/.local/state/guard/undo/*/*", "grep -r A ~/.local/state/guard")
    assert [desk.decide(action).rules for action in reads] == [["files.secret"]] * 4
