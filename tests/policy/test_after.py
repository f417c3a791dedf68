import shutil

import pytest

from guard.agents.event import Event, Phase
from guard.daemon import conversations
from guard.daemon.conversations import Conversations
from guard.model import Fetch, GuardError, Read, Write
from guard.project.locate import find_project
from guard.project.snapshot import load_snapshot
from tests.policy.scene import judged

PAGE = Fetch("https://example.com/private-4711")
AFTER_WEB = {"verdict": "deny", "when": {"effect": "write"}, "after": {"host": "example.com"}}


class Talk:
    """The daemon's part, with a new store for each call, as after a restart."""

    def __init__(self, world):
        self.world, self.calls = world, 0
        world.policy(rules={"team.after": AFTER_WEB})

    def call(self, conversation, action=None, parent="", call=None):
        world, self.calls = self.world, self.calls + 1
        action = action or Write(str(world.project / "a.txt"))
        snapshot = load_snapshot(find_project(str(world.project), str(world.home)))
        event = Event("claude", "PreToolUse", Phase.GATE, str(world.project), conversation, parent=parent)
        store = Conversations(world.home)
        turn = store.recall(event, call or str(self.calls), snapshot)
        decision = judged(world, action, turn.earlier)
        if str(decision.verdict) != "deny":
            store.note(turn, [(action, decision)], snapshot)
        return str(decision.verdict)

    @property
    def files(self):
        return list(self.world.state.glob("conversations/*"))


@pytest.fixture
def talk(world):
    return Talk(world)


def test_after_holds_for_one_conversation_and_through_a_restart(world):
    world.policy(rules={"team.after": AFTER_WEB})
    world.claude("WebFetch", url="https://docs.python.org/")
    assert world.claude("Write", file_path="a.txt", content="").verdict == "allow"
    world.claude("WebFetch", url=PAGE.url)
    world.guard("stop")
    assert world.claude("Write", file_path="a.txt", content="").verdict == "deny"
    world.conversation = "another"
    assert world.claude("Write", file_path="a.txt", content="").verdict == "allow"


def test_a_denied_call_does_not_count_and_one_that_asked_does(world):
    for verdict, then in ("deny", "allow"), ("ask", "deny"):
        world.policy(rules={"team.after": AFTER_WEB, "team.web": {"verdict": verdict, "when": {"effect": "request"}}})
        assert world.claude("WebFetch", url=PAGE.url).verdict == verdict
        assert world.claude("Write", file_path="a.txt", content="").verdict == then


def test_it_flows_to_and_from_subagents(talk):
    talk.call("parent", PAGE)
    assert [talk.call("child", parent="parent"), talk.call("grandchild", parent="child")] == ["deny", "deny"]
    talk.call("child-2", PAGE, parent="parent-2")
    assert [talk.call("parent-2"), talk.call("sibling", parent="parent-2"), talk.call("other")] == [
        "deny",
        "deny",
        "allow",
    ]


def test_a_link_that_comes_late_or_in_a_circle_loses_nothing(talk):
    talk.call("child", PAGE)
    talk.call("child", parent="parent")
    assert talk.call("parent", parent="child") == "deny"


def test_a_call_does_not_come_after_itself(talk, world):
    world.policy(
        rules={"team.once": {"verdict": "deny", "when": {"effect": "request"}, "after": {"effect": "request"}}}
    )
    assert [talk.call("a", PAGE, call=call) for call in ("1", "1", "2")] == ["allow", "allow", "deny"]


def test_the_state_is_bounded_and_what_was_dropped_is_unknown(talk, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_CONVERSATIONS", 8)
    talk.call("old", PAGE)
    for number in range(30):
        assert talk.call(f"new-{number}") == "allow"
    assert len(talk.files) <= 8
    assert [talk.call("old"), talk.call("old"), talk.call("old", PAGE), talk.call("old")] == [
        "ask",
        "ask",
        "allow",
        "deny",
    ]


def test_a_damaged_file_or_a_missing_id_is_unknown(talk):
    talk.call("a")
    talk.files[0].write_bytes(b"yes:12\xff")
    assert [talk.call("a"), talk.call("")] == ["ask", "ask"]


def test_a_condition_that_is_edited_keeps_what_may_have_met_it(talk, world):
    talk.call("fetched", PAGE)
    talk.call("read", Read(str(world.project / "a.txt")))
    for after, verdict in ({"host": "*.com"}, "ask"), ({"effect": "request"}, "deny"):
        world.policy(rules={"team.after": AFTER_WEB | {"after": after}})
        assert [talk.call("fetched"), talk.call("read")] == [verdict, "allow"]


def test_no_value_is_kept_and_repeats_add_nothing(talk):
    talk.call("a", PAGE)
    kept = talk.files[0].read_text()
    talk.call("a", PAGE)
    assert talk.files[0].read_text() == kept
    assert "example" not in kept


def test_a_first_after_knows_of_earlier_fetches_and_commands_keep_no_state_for_it(world):
    world.policy()
    world.claude("Bash", command="ls")
    assert not (world.state / "conversations").exists()
    world.claude("WebFetch", url=PAGE.url)
    world.policy(rules={"team.after": AFTER_WEB | {"after": {"effect": "request"}}})
    assert world.claude("Write", file_path="a.txt", content="").verdict == "deny"


def test_before_the_first_after_each_fetch_is_still_kept_anew(world):
    world.policy()
    world.claude("WebFetch", url=PAGE.url)
    shutil.rmtree(world.state / "conversations")
    world.claude("WebFetch", url=PAGE.url)
    world.policy(rules={"team.after": AFTER_WEB | {"after": {"effect": "request"}}})
    assert world.claude("Write", file_path="a.txt", content="").verdict == "deny"


def test_a_subagent_of_copilot_shares_its_parents_history(world):
    world.policy(rules={"team.after": AFTER_WEB})
    copilot = {"timestamp": "2026-12-01T10:00:00Z", "tool_use_id": ..., "permission_mode": ...}
    child = {"session_id": "child", "agent_id": "child", "parent_agent_id": world.conversation}
    world.send("PreToolUse", tool_name="WebFetch", tool_input={"url": PAGE.url}, **copilot, **child)
    assert world.records("verdict")[0]["agent"] == "copilot"
    assert world.claude("Write", file_path="a.txt", content="").verdict == "deny"


def test_a_history_that_cannot_be_kept_stops_the_call(talk, world):
    world.write(world.state / "conversations", "in the way")
    with pytest.raises(GuardError, match="cannot keep the history"):
        talk.call("a", PAGE)
