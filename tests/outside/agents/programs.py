"""How to install, configure, trust and start each real agent, and how its model spells a call."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PORT = 8099
URL = f"http://127.0.0.1:{PORT}"


@dataclass(frozen=True)
class Program:
    package: str
    path: str
    """A glob below `node_modules`. A script is run by Node."""
    headless: str
    env: dict[str, str]
    in_home: dict[str, object]
    """What gets it past its first start, and to the scripted model."""
    shell: Callable[[str], dict]
    read: Callable[[str], dict]
    write: Callable[[str, str], dict]
    mcp: Callable[[str, str], dict]
    interactive: str | None = ""
    accepts: tuple[str, ...] = ("\r",)
    """The keys that say yes to a new server."""

    @property
    def version(self):
        return self.package.rpartition("@")[2]


def call(name, /, **arguments):
    return {"name": name, "input": arguments}


def spelt(name, fit, filler="_"):
    return re.sub(f"[^A-Za-z0-9_{fit}]", filler, name)


CODEX_CONFIG = f"""model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
model_providers.mock = {{name = "mock", base_url = "{URL}/v1", wire_api = "responses", env_key = "MOCK_KEY"}}
"""
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy-key"},
    "models": {"mock-model": {}},
}
PROGRAMS = {
    "claude": Program(
        "@anthropic-ai/claude-code@2.1.358",
        "@anthropic-ai/claude-code-linux-*64/claude",
        "-p go --permission-mode bypassPermissions",
        {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": URL, "ENABLE_TOOL_SEARCH": "false"}
        | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"},
        {".claude.json": {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy-key"]}}},
        shell=lambda command: call("Bash", command=command),
        read=lambda path: call("Read", file_path=path),
        write=lambda path, text: call("Write", file_path=path, content=text),
        mcp=lambda server, tool: call(spelt(f"mcp__{server}__{tool}", "-")),
        accepts=("\x1b[A", "\x1b[A", "\r"),
    ),
    "cursor": Program(
        "@cursor/sdk@1.5.3",
        "../cursor.mjs",
        "",
        {"CURSOR_BACKEND_URL": URL},
        {},
        shell=lambda command: call("shell", command=command),
        read=lambda path: call("read", path=path),
        write=lambda path, text: call("write", path=path, text=text),
        mcp=lambda server, tool: call("mcp", server=server, tool=tool),
        interactive=None,
    ),
    "codex": Program(
        "@openai/codex@0.177.3",
        "@openai/codex-linux-*64/vendor/*/bin/codex",
        "exec --dangerously-bypass-approvals-and-sandbox go",
        {"MOCK_KEY": "dummy-key"},
        {".codex/config.toml": CODEX_CONFIG},
        shell=lambda command: call("exec_command", cmd=command),
        read=lambda path: call("exec_command", cmd=f"cat {path}"),
        write=lambda path, text: {
            "name": "apply_patch",
            "input": f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n",
        },
        mcp=lambda server, tool: call(spelt(tool, "")) | {"namespace": spelt(f"mcp__{server}", "")},
        interactive="--no-daemon --model mock-model",
    ),
    "gemini": Program(
        "@google/gemini-cli@0.72.0",
        "@google/gemini-cli/bundle/gemini.js",
        "-p go --model gemini-2.5-pro --approval-mode yolo",
        {"GEMINI_API_KEY": "dummy-key", "GOOGLE_GEMINI_BASE_URL": URL},
        {
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
            }
        },
        shell=lambda command: call("run_shell_command", command=command),
        read=lambda path: call("read_file", file_path=path),
        write=lambda path, text: call("write_file", file_path=path, content=text),
        mcp=lambda server, tool: call(f"mcp_{server}_{tool}"),
    ),
    "copilot": Program(
        "@github/copilot@1.0.102",
        "@github/copilot-linux-*64/copilot",
        "-p go --allow-all --no-auto-update",
        {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "mock-model"}
        | {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_PROVIDER_API_KEY": "dummy-key"},
        {},
        shell=lambda command: call("bash", command=command, description="step"),
        read=lambda path: call("view", path=path),
        write=lambda path, text: call("create", path=path, file_text=text),
        mcp=lambda server, tool: call(spelt(f"{server}-{tool}", "-", "-")),
        interactive="--no-auto-update",
    ),
    "opencode": Program(
        "opencode-ai@1.19.5",
        "opencode-linux-*64/bin/opencode",
        "run go",
        # With a plugin, it would otherwise retry a download for over a minute.
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"},
        {
            ".config/opencode/opencode.json": {"provider": {"mock": OPENCODE_PROVIDER}, "model": "mock/mock-model"}
            | {"autoupdate": False, "permission": "allow"}
        },
        shell=lambda command: call("bash", command=command),
        read=lambda path: call("read", filePath=path),
        write=lambda path, text: call("write", filePath=path, content=text),
        mcp=lambda server, tool: call(spelt(f"{server}_{tool}", "-")),
    ),
}


def installed(name, cache):
    """The command that starts an agent, which is installed below `cache` the first time."""
    folder = cache / name
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, PROGRAMS[name].package], check=True)
    if name == "cursor":
        shutil.copy(Path(__file__).with_name("cursor.mjs"), folder)
    path = min((folder / "node_modules").glob(PROGRAMS[name].path), key=lambda path: len(str(path)))
    return [shutil.which("node"), str(path)] if path.suffix.endswith("js") else [str(path)]


def declaration(client, servers):
    """The content of one of a client's configs. `servers` maps names to command lines."""
    if client.id == "codex":
        entry = "[mcp_servers.{}]\ncommand = {}\nargs = {}\nrequired = true\n"
        return "".join(entry.format(*map(json.dumps, (name, words[0], words[1:]))) for name, words in servers.items())
    if client.id == "opencode":
        return {"mcp": {name: {"type": "local", "command": words} for name, words in servers.items()}}
    return {client.key: {name: {"command": command, "args": args} for name, (command, *args) in servers.items()}}
