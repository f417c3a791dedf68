#!/usr/bin/env bash
# The body of action.yml. Runs every check that was asked for, and exits with the worst of their codes.
set -uo pipefail

guard=$1
worst=0

check() {
  "$guard" "$@" </dev/null
  local code=$?
  worst=$((code > worst ? code : worst))
}

annotate() {
  check "$@" --format=github
  [[ -z ${GITHUB_STEP_SUMMARY:-} ]] || check "$@" --format=markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null
}

in_root() {
  git -C "$INPUT_ROOT" "$@"
}

# The event's base may be older than the commit that GitHub merged the pull request into.
pull_request_base() {
  if [[ ${GITHUB_REF:-} == refs/pull/*/merge && $(in_root rev-parse HEAD) == "${GITHUB_SHA:-}" ]]; then
    in_root cat-file commit HEAD | awk '$1 == "parent" { print $2; exit }'
  else
    echo "$PULL_REQUEST_BASE"
  fi
}

# A misspelt switch must not pass for "off".
for switch in "$INPUT_TEST" "$INPUT_VERIFY" "$INPUT_SANDBOX"; do
  if [[ $switch != true && $switch != false ]]; then
    echo '::error::the inputs "test", "verify" and "sandbox" must be true or false'
    exit 2
  fi
done

audit=(audit "--root=$INPUT_ROOT" "--fail-on=$INPUT_FAIL_ON")
[[ -z $INPUT_ALLOWLIST ]] || audit+=("--allowlist=$INPUT_ALLOWLIST")
[[ -z $INPUT_BASELINE ]] || audit+=("--baseline=$INPUT_BASELINE")
annotate "${audit[@]}"
[[ -z $INPUT_SARIF_FILE ]] || check "${audit[@]}" --format=sarif >"$INPUT_SARIF_FILE" || worst=2

against=${INPUT_AGAINST:-$(pull_request_base)}
if [[ -n $against && $against != none ]]; then
  # The usual checkout holds one commit. If this fetch fails, guard says what is missing.
  if ! in_root rev-parse --quiet --verify --end-of-options "$against^{commit}" >/dev/null; then
    in_root fetch --quiet --no-tags --depth=1 --end-of-options origin "$against" && against=FETCH_HEAD
  fi
  annotate "${audit[@]}" "--against=$against"
fi

cd -- "$INPUT_ROOT" || exit 2
[[ $INPUT_TEST == false ]] || check test
live=(--format=github)
[[ $INPUT_SANDBOX == false ]] || live+=(--sandbox)
while read -r name; do
  if [[ $name == -* ]]; then
    echo '::error::a name in the input "scan" starts with a dash'
    worst=2
  elif [[ -n $name ]]; then
    check scan "$name" "--fail-on=$INPUT_FAIL_ON" "${live[@]}"
  fi
done <<<"$INPUT_SCAN"
[[ $INPUT_VERIFY == false ]] || check verify --all "${live[@]}"

exit "$worst"
