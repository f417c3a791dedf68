"""Ways to start an agent so that it does not run the guard's hooks."""

from guard.programs.calls import ProgramCall

_SOURCES = {"user", "project", "local"}
_VARIABLES = {
    "claude": "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CONFIG_DIR CLAUDE_CODE_SHELL_PREFIX",
    "codex": "CODEX_HOME",
    "gemini": "GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_TRUSTED_FOLDERS_PATH",
    "copilot": "COPILOT_HOME",
    "opencode": "OPENCODE_PURE OPENCODE_DISABLE_PROJECT_CONFIG",
}


def leaves_out_settings(call: ProgramCall) -> bool:
    lists = call.arguments.values("--setting-sources")
    return any(not {name.strip() for name in word.text.split(",")} >= _SOURCES for word in lists)


def switched_off_by_variable(call: ProgramCall) -> bool:
    return not call.command.env.keys().isdisjoint(_VARIABLES[call.program.name].split())
