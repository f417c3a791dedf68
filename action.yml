name: guard MCP audit
description: Audit a repository's agent configs, review what a pull request loosens and, if asked, test its policy and scan its servers.
branding:
  icon: shield
  color: gray-dark

inputs:
  root:
    description: The folder to audit.
    default: .
  fail-on:
    description: The lowest severity that fails the step (low, medium or high).
    default: high
  allowlist:
    description: A file of approved fingerprints.
    default: ""
  baseline:
    description: An earlier JSON report. Only new findings fail the step.
    default: ""
  against:
    description: The revision to review the change against. By default a pull request's base, and "none" for no review.
    default: ""
  test:
    description: Whether to run the policy's examples with guard test.
    default: "false"
  sarif-file:
    description: Where to write the audit as SARIF too, for code scanning.
    default: ""
  scan:
    description: Configured servers to scan, one name on each line. This runs their code.
    default: ""
  verify:
    description: Whether to check every pinned server against policy/mcp-lock.json. This runs their code.
    default: "false"
  sandbox:
    description: Whether scan and verify run servers in the sandbox. Needs bubblewrap and strace on the runner.
    default: "false"
  python:
    description: The Python, 3.11 or newer, to install guard with.
    default: python3

runs:
  using: composite
  steps:
    # Inputs reach the scripts only as environment variables, so none can become code.
    - name: Install guard
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        EXTRA: ${{ (inputs.scan != '' || inputs.verify != 'false') && '[scan]' || '' }}
      # -I keeps a venv.py or pip.py in the audited repository from being run.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/guard"
        "$RUNNER_TEMP/guard/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH$EXTRA"
    - name: Run guard
      shell: bash
      env:
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ALLOWLIST: ${{ inputs.allowlist }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_AGAINST: ${{ inputs.against }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_SCAN: ${{ inputs.scan }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" "$RUNNER_TEMP/guard/bin/guard"
