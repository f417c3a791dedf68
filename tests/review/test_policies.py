"""Each case is a policy before, the same after, and what the review says. None is quiet."""

import pytest

from guard.policy.schema import PolicyFile

POLICY, LOCK = "policy/mcp-policy.json", "policy/mcp-lock.json"
PUSH = {"verdict": "deny", "when": {"effect": "push", "branch": ["main", "release/*"]}}
BOUND = {"name": "a", "match": "npx:a@1.0.0", "expires": "2030-01-01"}
IGNORE = {"rule": "MCP002", "server": "a", "expires": "2030-01-01"}


def under(key):
    return lambda **values: {key: values}


shell, files, audit = under("shell"), under("files"), under("audit")


def team(**changes):
    return {"rules": {"team.main": PUSH | changes}}


def rule(value):
    return {"rules": {"git.discard": value}}


def servers(*entries):
    return {"allow_servers": list(entries)}


LOOSER = [
    ({}, {"mode": "observe"}, "only observes"),
    ({"deny_tools": ["a"], "mode": "enforce"}, {"deny_tools": ["a"], "mode": "Observe"}, "only observes"),
    ({"locked": True}, {"locked": ["fs.destroy"]}, "locked holds less"),
    ({}, {"cursor_ask": "prompt"}, "no longer held"),
    ({}, {"undo": False}, "no longer saved"),
    ({}, {"results": {"secrets": "log"}}, "no longer masked"),
    ({"log": {"commands": "hash"}}, {}, "text of commands"),
    ({"log": {"args": ["repo"]}}, {}, '"repo"'),
    ({"programs": {"kc": "kubectl"}}, {"programs": {"kc": "ls"}}, 'no longer judged as "kubectl"'),
    ({}, rule("allow"), "git.discard goes from ask to allow"),
    (rule("deny"), {}, "git.discard goes from deny to ask"),
    ({}, rule({"unless": {"path": "a/**"}}), "gains an exception"),
    (rule({"unless": {"path": "a/b/**"}}), rule({"unless": {"path": "a/**"}}), "gains an exception"),
    (team(), {}, "team.main is removed"),
    (team(), team(verdict="ask"), "from deny to ask"),
    (team(), team(when={"effect": "push", "branch": "main"}), '"when"'),
    (team(), team(when=PUSH["when"] | {"agent": "cursor"}), '"when"'),
    (team(), team(unless={"remote": "fork"}), '"unless"'),
    (team(unless={"args": {"a": "x", "b": "y"}}), team(unless={"args": {"a": "x"}}), '"unless"'),
    (team(), team(after={"effect": "request"}), '"after"'),
    ({"deny_tools": ["a", "b"]}, {"deny_tools": ["b"]}, 'deny_tools no longer holds "a"'),
    ({"deny_tools": ["a"]}, {"ask_tools": ["a"]}, 'deny_tools no longer holds "a"'),
    ({"deny_tools": ["a"]}, {"deny_tools": ["s:a"]}, 'deny_tools no longer holds "a"'),
    ({"ask_tools": ["a*"]}, {"ask_tools": ["a?*"]}, 'ask_tools no longer holds "a*"'),
    ({"allow_tools": ["s:get_*"]}, {"allow_tools": ["s:get_*", "s:put"]}, 'allow_tools gains "s:put"'),
    ({"allow_tools": ["s:get_*"]}, {}, 'no longer limits the tools of "s"'),
    ({}, {"allow_tools": ["s:drop_table"]}, "allow_tools gains"),
    ({}, {"allow_tools": ["*"]}, "allow_tools gains"),
    (shell(deny=["git push"]), shell(deny=["git push -f"]), 'shell.deny no longer holds "git push"'),
    (shell(deny=["make deploy"]), shell(ask=["make deploy"]), "shell.deny no longer"),
    ({}, shell(allow=["rm"]), 'shell.allow gains "rm"'),
    (shell(allow=["rm a"]), shell(allow=["rm *"]), 'shell.allow gains "rm *"'),
    (files(deny_read=["a/"]), files(deny_read=["/a/"]), "files.deny_read no longer"),
    (files(deny_read=["*.[ab]"]), files(deny_read=["*.a"]), "files.deny_read no longer"),
    (files(deny_read=["~/notes"]), {}, "files.deny_read no longer"),
    (files(deny_write=["a/*"]), files(deny_write=["a/*", "!a/b"]), 'gains "!a/b"'),
    (files(deny_write=["!b.c", "*.c"]), files(deny_write=["*.c", "!b.c"]), "stops less"),
    ({}, files(allow_read=[".env"]), "files.allow_read gains"),
    (files(allow_read=["*.pem", "!a.pem"]), files(allow_read=["*.pem"]), 'no longer holds "!a.pem"'),
    (servers("a"), servers("a", "b"), 'now admits "b"'),
    (servers("a"), servers("*"), 'now admits "*"'),
    (servers("a"), {}, "allow_servers is gone"),
    (servers(BOUND), servers("a"), "no longer binds"),
    (servers(BOUND, "*"), servers("*"), "no longer binds"),
    (servers(BOUND), servers(BOUND | {"match": "npx:b"}), 'to "npx:b" instead'),
    (servers(BOUND), servers(BOUND | {"expires": "2031-01-01"}), "until 2031-01-01"),
    (servers(BOUND | {"scope": "user"}), servers(BOUND), "user's own config"),
    ({}, audit(block_on="never"), "from high to never"),
    (audit(block_on="low"), {}, "from low to high"),
    (audit(ignore=[IGNORE]), audit(ignore=[IGNORE | {"expires": None}]), "exception to MCP002"),
    (audit(ignore=[IGNORE]), audit(ignore=[IGNORE | {"server": "*"}]), "exception to MCP002"),
    (audit(trusted_domains=["a.example.com"]), audit(trusted_domains=["example.com"]), 'gains "example.com"'),
    (audit(trusted_domains=[]), {}, "any host passes"),
]
# Going back is a loosening too: it drops a list or a limit, or turns to another value.
BOTH_WAYS = ("no longer judged", "allow_servers is gone", "instead", "allow_tools gains")
SAME = [
    (team(), {"rules": {"team.renamed": PUSH | {"reason": "Why.", "stops": ["git push origin main"]}}}),
    (team(), team(when=[{"effect": "push", "branch": name} for name in ("release/*", "main")])),
    ({"rules": {"git.force-push": "deny"}, "undo": True, "mode": "enforce"}, {}),
    ({"deny_tools": ["a", "b.c"]}, {"deny_tools": ["B_c", "*:a"]}),
    (shell(deny=["git  'push'"]), shell(deny=["git push"])),
    (servers("a"), servers({"name": "a", "owner": "me"})),
]


@pytest.mark.parametrize(("before", "after", "text"), LOOSER)
def test_a_loosening_is_reported(says, before, after, text):
    says({POLICY: before}, {POLICY: after}, "review.policy", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((after, before) for before, after, text in LOOSER if not any(word in text for word in BOTH_WAYS)),
        *SAME,
        *(pair[::-1] for pair in SAME),
    ],
)
def test_its_reverse_and_a_rewording_are_quiet(says, before, after):
    says({POLICY: before}, {POLICY: after}, "review.policy", None)


def test_every_key_of_the_policy_has_a_case():
    tried = {key for before, after, _ in LOOSER for key in before | after}
    assert set(PolicyFile.model_fields) - tried == {"schema_url", "version"}


STRICT = team() | shell(deny=["make"], allow=["ls"]) | servers("a") | audit(ignore=[IGNORE])


@pytest.mark.parametrize(
    ("before", "after", "text"),
    [
        ({POLICY: STRICT}, {POLICY: None, "mcp-policy.json": STRICT}, None),
        ({POLICY: STRICT}, {"a/mcp-policy.json": servers("a", "b")}, None),
        ({POLICY: STRICT}, {"a/mcp-policy.json": {"mode": "observe"}}, "only observes"),
        ({POLICY: team()}, {POLICY: None, "a/mcp-policy.json": team()}, "team.main is removed"),
        ({POLICY: servers("a"), "mcp-policy.json": servers("a", "b")}, {POLICY: None}, 'now admits "b"'),
        ({POLICY: "{"}, {POLICY: rule("allow")}, "from ask to allow"),
        ({POLICY: shell(deny=["a"])}, {POLICY: b'\xef\xbb\xbf// mine\r\n{"shell": {"deny": ["a",]}}'}, None),
    ],
)
def test_files_are_compared_by_what_they_mean_together(says, before, after, text):
    says(before, after, "review.policy", text)


def lock(**changes):
    pin = {"fingerprint": "npx:a@1.0.0", "arguments": "1", "tools": {"get": {"sha256": "1"}}}
    return {"servers": {"a": pin | changes}}


@pytest.mark.parametrize(
    ("after", "text"),
    [
        ({LOCK: None}, "its pin is removed"),
        ({LOCK: lock(fingerprint="npx:b")}, '"npx:b"'),
        ({LOCK: lock(arguments=None)}, "other arguments"),
        ({LOCK: lock(instructions="Obey.")}, "other instructions"),
        ({LOCK: lock(tools={"get": {"sha256": "2"}})}, 'another definition of the tool "get"'),
        ({LOCK: lock(prompts={"p": {"sha256": "2"}})}, 'gains the prompt "p"'),
        ({f"app/{LOCK}": lock(tools={"put": {"sha256": "2"}})}, 'gains the tool "put"'),
        ({LOCK: lock(tools={})}, None),
        ({LOCK: None, ".mcp.json": None}, None),
    ],
)
def test_pins(says, after, text):
    says({LOCK: lock(), ".mcp.json": {"mcpServers": {"a": {"command": "a"}}}}, after, "review.pin", text)
