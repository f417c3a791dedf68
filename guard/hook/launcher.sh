#!/bin/sh
# The build joins this file and entry.py into one program: the shell runs this part, and Python skips it.
# Installers strip flags from a shebang, and without -I a repository could inject code through PYTHONPATH. They do
# write the interpreter's path into the `guard` program, so it is read from there.
find_python() {
    { read -r first && read -r second; } 2>/dev/null <"$1" || return
    case $first in
    '#!/bin/sh') # a path too long for a shebang, or with spaces: the second line is `exec PYTHON ...`
        second=${second#*exec\' }
        eval "set -- ${second% \"\$0\"*}"
        python=$1
        ;;
    *)
        python=${first#??}
        python=${python% -*}
        ;;
    esac
    [ -x "$python" ]
}

case $0 in
/*) self=$0 ;;
*) self=$PWD/$0 ;;
esac
if find_python "${self%/*}/guard" || { real=$(readlink -f "$self") && find_python "${real%/*}/guard"; }; then
    exec "$python" -I -S "$self" "$@"
fi
cause='guard: the Python that guard was installed with is gone; install hook-guard again'
printf '{"permission":"deny","user_message":"%s","agent_message":"%s",' "$cause" "$cause"
printf '"decision":"block","reason":"%s","hookSpecificOutput":' "$cause"
printf '{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}\n' "$cause"
echo "$cause" >&2
exit 2
