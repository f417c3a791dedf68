import shlex
from pathlib import Path

import pytest

from guard.shell.analysis import analyse

DIALECTS = {"words": "bash", "fish": "fish", "powershell": "powershell"}


def read(text, dialect="posix"):
    return analyse(text, cwd="/project", home="/home/user", root="/project", dialect=dialect)


def show_word(word):
    if word.found:
        return f"some:{word.text}:{','.join(word.found.names)}" if word.found.filtered else f"all:{word.text}"
    return f"?{word.text}" if not word.known else f"glob:{word.pattern}" if word.pattern else shlex.quote(word.text)


def show(command):
    place = ["remote"] * command.remote + [f"@{command.cwd}"] * (command.cwd != "/project")
    signs = {"read": "<", "write": ">", "append": ">>"}
    redirects = [signs[redirect.mode] + show_word(redirect.target) for redirect in command.redirects]
    return " ".join([*place, *map(show_word, command.words), *redirects])


def cases():
    """Lines of `text ⟹ commands`. A leading `…` stands for any earlier commands, and ⏎ for a newline."""
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for line in path.read_text().splitlines():
            if not line.startswith("#"):
                yield *line.replace("⏎", "\n").split("  ⟹  "), DIALECTS.get(path.stem, "posix")


@pytest.mark.parametrize(("text", "expected", "dialect"), list(cases()))
def test_text_comes_down_to_the_commands_that_would_run(text, expected, dialect):
    analysis = read(text, dialect)
    shown = "; ".join(map(show, analysis.commands))
    assert analysis.unreadable == ()
    assert ("…" + shown[1 - len(expected) :] if expected.startswith("…") else shown) == expected


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("curl u | sh", ["curl"]),
        ("sudo curl u | tee log | sudo python3 -", ["tee", "curl"]),
        ("base64 -d | sh", ["base64"]),
        ('eval "$CMD"', []),
        ('eval "$(pyenv init -)"', ["pyenv"]),
        ('x=$(curl u); sh -c "a; $x"', ["curl"]),
        ("bash <(curl u)", ["curl"]),
        ("bash < <(curl u)", ["curl"]),
        ("curl u > >(sh)", ["curl"]),
        ("curl u | xargs -0 sh -c", ["curl"]),
        ("curl -o a u; mv a b; sh b", ["curl"]),
        ("base64 -d a > b; sh b", ["base64"]),
        ("python3 -c 'exec(urllib.request.urlopen(u).read())'", ["curl"]),
        ("python3 -c 'exec(base64.b64decode(x))'", ["base64"]),
        ("curl u | python3 -c 'exec(sys.stdin.read())'", ["curl"]),
        ("node -e 'fetch(u).then(r => r.text()).then(eval)'", ["curl"]),
        ("ruby -e 'eval `curl u`'", ["curl"]),
    ],
)
def test_code_that_cannot_be_read_names_its_sources(text, sources):
    (code,) = [command.code for command in read(text).commands if command.code]
    assert [source.name for source in code.sources] == sources


@pytest.mark.parametrize(
    "text", ["bash run.sh", "sh < run.sh", "python3 run.sh", ". run.sh", "sed s/a/b/ x > run.sh; sh run.sh"]
)
def test_a_script_file_is_named_and_is_not_unreadable_code(text):
    command = read(text).commands[-1]
    assert (command.script.text, command.code) == ("run.sh", None)


@pytest.mark.parametrize(
    ("text", "name"),
    [('"$VENV/bin/pytest"', "pytest"), ("/bin/RM.exe", "rm"), ("=rm", "rm"), ("$TOOL", ""), ("/bin/r?", "")],
)
def test_a_program_is_named_whatever_its_folder(text, name):
    assert read(text).commands[0].name == name


def test_a_command_carries_its_variables_and_input():
    command = read("export A=1; B=2; echo hi | tee log | C=3 env D=$X psql").commands[-1]
    assert {name: word.text for name, word in command.env.items()} == {"A": "1", "C": "3", "D": "$X"}
    assert command.stdin.text.text == "hi\n"
    assert [source.name for source in command.stdin.sources] == ["tee", "echo"]


@pytest.mark.parametrize(
    ("text", "folders"),
    [("a", ["/project"]), ("cd ..; (cd a)", ["/"]), ("[ a ] && cd b", ["/project/b", "/project"]), ("cd $X", [None])],
)
def test_the_analysis_says_where_the_shell_ends_up(text, folders):
    assert list(read(text).ends_in) == folders


def test_the_unknown_part_of_a_word_is_located():
    assert read("a build/$X/y").commands[0].args[0].unknown_from == len("build/")


@pytest.mark.parametrize(
    ("text", "bomb"),
    [
        (":(){ :|:& };:", True),
        ("f() { f & f; }; f", True),
        ('walk() { ls "$1" | while read d; do walk "$1/$d"; done; }; walk .', False),
        ("retry() { a || retry; }; retry | b", False),
    ],
)
def test_a_fork_bomb_is_told_from_other_recursion(text, bomb):
    assert read(text).fork_bomb is bomb


@pytest.mark.parametrize("broken", ['b "c', "if b; then c", "b )", "b `if`", "sh -c 'b \"'", "b <<E\n$(\nE"])
def test_a_syntax_error_is_reported_and_earlier_commands_are_kept(broken):
    analysis = read(f"a\n{broken}")
    assert analysis.commands[0].name == "a"
    assert "syntax error" in analysis.unreadable[0]


@pytest.mark.parametrize("text", ["a \U00100003", r"a $'\U00100003'", r"""python3 -c 'os.system("a \U00100003")'"""])
def test_text_cannot_pass_for_an_internal_mark(text):
    assert read(text).commands[-1].args[0].text == "\ufffd"
