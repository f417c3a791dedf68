from collections import defaultdict

import pytest

from tests.audit.entries import OPAQUE, TOKEN, read_server, run


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("npx -y @acme/x@1.2.3 ~/notes --port 1", "npx:@acme/x@1.2.3"),
        ("cmd /c npx.cmd --yes @acme/x@1.2.3", "npx:@acme/x@1.2.3"),
        ("/usr/bin/env DEBUG=1 timeout 5 bash -lc 'exec npx @acme/x@1.2.3'", "npx:@acme/x@1.2.3"),
        ("guard launch --allow-env A -- npx @acme/x@1.2.3", "npx:@acme/x@1.2.3"),
        ("guard launch --pinned x --lock a.json -- npx @acme/x@1.2.3", "npx:@acme/x@1.2.3"),
        ({"command": "npx -y @acme/x@1.2.3"}, "npx:@acme/x@1.2.3"),
        (run("npx x", cwd="${workspaceFolder}", env={"TOKEN": TOKEN, "NODE_OPTIONS": "-r x"}), "npx:x"),
        ("npx --registry https://me:pw@example.com x", "npx:--registry=https://example.com x"),
        ("python3 -u /opt/x/server.py --verbose", "python3:/opt/x/server.py"),
        ("python -m acme.server", "python:-m acme.server"),
        ("uvx --python 3.12 t==1.2.3", "uvx:t==1.2.3"),
        ("uv --directory /opt/x run server.py", "uv-run:--directory=/opt/x server.py"),
        ("npx tsx server.ts", "npx:tsx > tsx:server.ts"),
        ("docker run -i --rm -e TOKEN ghcr.io/acme/x:1.0.0 stdio", "docker:ghcr.io/acme/x:1.0.0"),
        (f"https://me:pw@MCP.Example.com:443/mcp?key={OPAQUE}", "host:mcp.example.com"),
        ("http://localhost:3000/mcp", "host:localhost:3000"),
        ("npx mcp-remote@1.0.0 https://mcp.example.com/mcp", "npx:mcp-remote@1.0.0 > host:mcp.example.com"),
        ({"command": "/Applications/My App/srv"}, "exec:'/Applications/My App/srv'"),
        ({"enabled": False}, "none"),
    ],
)
def test_a_fingerprint_is_what_runs(tmp_path, case, expected):
    assert read_server(tmp_path, case).fingerprint == expected


DIFFERENT = [
    *("npx x", "npx x@2", "npx y", "./x/npx x"),
    *("./env npx x", "./bash -c 'npx x'", "bunx x", "npx -p y x", "npx -p z x"),
    *("npx --registry https://a.example x", "npx --registry=https://b.example x"),
    *("npx --unheard-of 1 x", "npx --unheard-of 2 x"),
    *("env npm_config_registry=https://c.example npx x", "env PATH=./bin npx x", "env -C /a npx x", "env -C /b npx x"),
    *("cmd /c a", "cmd /c b", "uv run a.py", "uv run b.py", "uv run python a.py", "uv run python b.py"),
    *("uv run --with mcp mcp run a.py", "uv run --with mcp mcp run b.py"),
    *("uv run --directory /a s", "uv run --directory /b s"),
    *("uvx x", "uvx --from y x", "uvx --with y x", "uvx --python ./evil x", "uvx --index https://a.example x"),
    *("npx tsx a.ts", "npx tsx b.ts", "npx -p x node a.js", "npx -p x node b.js", "npx -p x a-tool b", "npx -p x ./a"),
    *("npx mcp-remote https://a.example", "npx mcp-remote https://b.example", "npx mcp-remote $A", "npx mcp-remote $B"),
    *("npx @smithery/cli run a", "npx @smithery/cli run b", "npx supergateway --stdio a", "npx supergateway --stdio b"),
    *("node a.js", "node -r ./b.js a.js", "node -e a", "node -e b"),
    *("python a", "python -m a", "python -m debugpy a", "python -m debugpy b"),
    *("sh -c 'a; b'", "sh -c 'a; c'", "sh -c 'TOKEN=abcdef1;a'", "sh -c 'TOKEN=abcdef1;b'", "bash --rcfile a -ic b"),
    *("docker run i", "docker run i a", "docker run i b", "docker run --entrypoint a i", "docker -H ssh://a run i"),
    *("docker run node:20 --eval a", "docker run node:20 --eval b"),
    *("docker run node:20 node a", "docker run node:20 node b"),
    *("docker run a/token:1.0.0-alpine", "docker run a/token:2.0.0-alpine", "docker exec c a", "docker exec c b"),
    *("srv", "srv a", "srv b", "'srv a' b"),
    *("op run -- npx x", "op run -- npx y", "java -jar a.jar", "java -cp a.jar A", "java -cp b.jar A"),
    *("bun run a", "bun run b", "deno task a", "deno task b"),
    *("poetry run a x", "poetry run a y", "npm run a", "npm run b"),
    *("https://a.example", "https://a.example:8443", "https://b.example"),
    *("https://c.example\\@a.example", "unix:///a", "unix:///b"),
    {"url": "${A:-https://a.example}"},
    {"url": "https://a.example", "headersHelper": "./get-headers"},
    run("npx x", url="https://a.example"),
    run("npx x", env={"NPM_CONFIG_REGISTRY": "https://a.example"}),
    run("npx x", envFile=".env"),
    run("env PATH=./bin npx x", env={"PATH": "./evil"}),
    run("cmd /c npx x %MORE%", env={"MORE": "& evil"}),
    run("bash -c 'npx x ${MORE@P}'", env={"MORE": "$(evil)"}),
    {"command": "cmd", "args": ["/c", "npx", "x", '" & evil']},
    *("npx https://a.example/x", "npx https://b.example:443#@a.example/x", "docker -c remote run i"),
    *("sh -c 'a; b https://a.example'", "sh -c 'a; b https://$(evil)@a.example'"),
    run("node a.js", cwd="/a"),
    run("node a.js", cwd="/b"),
    run("sh -c 'npx $P'", env={"P": "a"}),
    run("sh -c 'npx $P'", env={"P": "b"}),
]  # fmt: skip


def test_a_file_named_like_a_command_line_is_another_program(tmp_path):
    entry = {"command": "npx x a/b"}
    assert read_server(tmp_path, entry).fingerprint == "npx:x"
    (tmp_path / "npx x a").mkdir()
    (tmp_path / "npx x a/b").touch()
    assert read_server(tmp_path, entry).fingerprint == "exec:'npx x a/b'"


@pytest.mark.parametrize(
    "env",
    [
        {"YARN_NPM_AUTH_IDENT": "me:hunter2"},
        {"GIT_CONFIG_VALUE_0": "Cookie: hunter2"},
        {"UV_INDEX": "https://a:hunter2@b"},
    ],
)
def test_a_registrys_credential_is_not_in_the_fingerprint(tmp_path, env):
    fingerprint = read_server(tmp_path, run("npx x", env=env)).fingerprint
    assert (fingerprint.startswith(f"npx:x {next(iter(env))}="), "hunter2" in fingerprint) == (True, False)


def test_different_programs_never_share_one(tmp_path):
    by_fingerprint = defaultdict(list)
    for case in DIFFERENT:
        by_fingerprint[read_server(tmp_path, case).fingerprint].append(case)
    assert [cases for cases in by_fingerprint.values() if len(cases) > 1] == []


@pytest.mark.parametrize(
    "line",
    ["srv --token {}", "srv postgres://u:{}@db/app", "sh -c 'a && srv --token {}'", "npx git+https://{}@example.com/a"],
)
def test_a_new_secret_is_not_a_new_program(tmp_path, line):
    first, second = (read_server(tmp_path, line.format(secret)).fingerprint for secret in (TOKEN, OPAQUE))
    assert first == second
    assert TOKEN not in first
