"""Each case is a server's entry before, the same after, and what the review says. None is quiet."""

import json

import pytest

from tests.audit.entries import OPAQUE, TOKEN, as_entry, run

LAUNCH = "guard launch --pinned s -- srv"


def srv(**keys):
    return run("srv", **keys)


def config(case):
    return {".mcp.json": {"mcpServers": {"s": as_entry(case)}}}


# The reverse of each of these is quiet.
LOOSER = [
    ("srv --access-mode=restricted", "srv --access-mode unrestricted", '=restricted" becomes "--access-mode=unres'),
    ("srv --read-only /data", "srv /data", '"--read-only" is removed'),
    ("srv --read-only", "srv --read-only=false", "--read-only=false"),
    ("srv", "srv --allow-write", '"--allow-write" is added'),
    ("docker run -i img:1.0", "docker run -i --privileged img:1.0", "--privileged"),
    ("docker run -v /a:/a:ro img:1.0", "docker run -v /a:/a img:1.0", "/a:/a"),
    ("npx -y fs@1.0.0 /a/b", "npx -y fs@1.0.0 /a", '"/a/b" becomes "/a"'),
    ("npx -y fs@1.0.0 /a", "npx -y fs@1.0.0 /a /b", '"/b" is added'),
    ("npx -y p@1.2.3", "npx p@latest", "p@latest"),
    ("uvx p==1.2.3", "uvx p", '"p"'),
    ("srv --token ${T}", f"srv --token {OPAQUE}", "--token"),
    (LAUNCH, "srv", "no longer starts through guard launch"),
    (LAUNCH, "guard launch -- srv", "the same pin"),
    (LAUNCH, "guard launch --allow-env LD_PRELOAD --pinned s -- srv", "--allow-env"),
    ("https://a.example/mcp", "http://a.example/mcp", "its URL is now"),
    (srv(), srv(env={"NODE_OPTIONS": "-r ./x.js"}), '"NODE_OPTIONS" is set'),
    (srv(env={"DB_READ_ONLY": "true"}), srv(env={"DB_READ_ONLY": "false"}), '"DB_READ_ONLY" is changed'),
    (srv(env={"READONLY": "1"}), srv(), "may be a limit"),
    (srv(env={"TOKEN": "${TOKEN}"}), srv(env={"TOKEN": TOKEN}), '"TOKEN" is changed'),
    (srv(disabled=True), srv(), "switched on"),
    (srv(), srv(alwaysAllow=["put"]), 'gains "put"'),
    (srv(trust=False), srv(trust=True), '"trust" is switched on'),
    (srv(includeTools=["get"]), srv(includeTools=["get", "put"]), 'gains "put"'),
    (srv(tools=["get"]), srv(tools=["*"]), 'gains "*"'),
    (srv(enabled_tools=["get"]), srv(), "is gone"),
    (srv(excludeTools=["put"]), srv(excludeTools=[]), 'no longer holds "put"'),
    (srv(), srv(default_tools_approval_mode="approve"), '"approve"'),
    (srv(), srv(headersHelper="./h"), "helper command"),
]
# No file says which way these go.
OTHER = [
    ("npx p@1.0.0", "npx p@1.0.1", "p@1.0.1"),
    ("npx p", "npx q@1.0.0", "q@1.0.0"),
    ("npx p", "npx p@npm:q@1.0.0", "npm:q"),
    ("srv --toolsets repos", "srv", "--toolsets=repos"),
    ("srv --exclude /a /b", "srv --exclude /a /b/c", "/b/c"),
    ("srv", "srv --no-read-only", "--no-read-only"),
    ("srv", "./guard launch -- srv", "./guard"),
    (LAUNCH, "guard launch --pinned s --lock a.json -- srv", "the same pin"),
    ("https://a.example/one", "https://a.example/two", "/two"),
    ("https://a.example", "srv", "it now runs exec:srv"),
    (srv(env={"ALLOWED_DIRS": "/a"}), srv(env={"ALLOWED_DIRS": "/b"}), "ALLOWED_DIRS"),
    (srv(), srv(cwd="/a"), "working folder"),
    (srv(), srv(envFile=".env"), "file of variables"),
    (srv(), srv(bearer_token_env_var="A"), "bearer_token_env_var"),
    ({"url": "https://a.example"}, {"url": "https://a.example", "headers": {"X-Org": "b"}}, 'header "X-Org"'),
]


@pytest.mark.parametrize(("before", "after", "text"), LOOSER + OTHER)
def test_a_change_that_may_loosen_is_reported(says, before, after, text):
    says(config(before), config(after), "review.server", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((after, before) for before, after, _ in LOOSER),
        ({"command": "srv --a b"}, run("srv --a=b", type="stdio", description="A server.", timeout=5)),
    ],
)
def test_a_tightening_is_quiet(says, before, after):
    says(config(before), config(after), "review.server", None)


def test_what_is_only_saved_differently_is_quiet(review):
    servers = {str(at): as_entry(case) for at, case in enumerate(case for row in LOOSER + OTHER for case in row[:2])}
    saved = json.dumps({"mcpServers": servers}, sort_keys=True, indent=4).replace("\n", "\r\n").encode("utf-8-sig")
    assert review({".mcp.json": {"mcpServers": servers}}, {".mcp.json": saved}) == []


def test_a_new_server_is_reported_and_a_removed_or_moved_one_is_not(review):
    before = {".cursor/mcp.json": {"mcpServers": {"moved": run("npx p"), "gone": srv()}}}
    after = {".cursor/mcp.json": None, ".mcp.json": {"mcpServers": {"moved": run("npx p"), "new": srv()}}}
    assert [(f["server"], f["rule"], f["line"]) for f in review(before, after)] == [("new", "review.server", 9)]


def test_a_changed_value_is_masked_by_what_stands_before_it(review):
    before, after = (
        config(f"srv --headers Authorization 'Basic {text}'") for text in ("b2xkOmh1bnRlcjI", "bmV3Omh1bnRlcjM")
    )
    assert "Omh1bnRlcj" not in json.dumps(review(before, after))


def test_no_secret_is_shown(review):
    after = run(
        f"srv --token {TOKEN} -p{OPAQUE}", env={"A": OPAQUE}, url=f"https://a.example/?key={OPAQUE}", auth=OPAQUE
    )
    findings = json.dumps(review(config("srv"), config(after)))
    assert (findings.count("review.server"), TOKEN in findings, OPAQUE in findings) == (4, False, False)
