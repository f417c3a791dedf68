- id: guard-audit
  name: audit MCP configs
  description: Audits the repository's MCP configs, hooks and settings when one of them, or the policy, changes. Starts no server.
  entry: guard audit
  language: python
  # A policy's change can affect any config, so the whole repository is audited.
  pass_filenames: false
  files: |
    (?xi)(^|/)(
      \.?mcp(_config|-policy)?\.json
      |\.(agents|claude|codex|copilot|cursor|devin|gemini|kiro|opencode|qwen|windsurf)/.+
      |\.config/opencode/.+
      |\.github/(agents|copilot|extensions|hooks|prompts|skills)/.+
      |\.(vscode|zed)/settings\.json
      |\.devcontainer/devcontainer\.json
      |opencode\.jsonc?
    )$
- id: guard-test
  name: test the guard's policy
  description: Runs the examples in the policy's rules, and looks for entries that can never match. Runs no command.
  entry: guard test
  language: python
  pass_filenames: false
  files: (?i)(^|/)mcp-(policy|lock)\.json$
