from pathlib import Path

import pytest

from guard.daemon.scrub import scrub_command
from guard.programs import catalogue
from guard.programs.secrets import redact_words
from guard.secrets import MASK, find_credential, mask_words, redact
from tests.audit.entries import HEX, OPAQUE, TOKEN, generated

KEY_HEADER = "-----BEGIN " + "OPENSSH PRIVATE KEY-----"
PASSWORD = "hunter2Zq"
PLACES = [line.replace("⏎", "\n") for line in Path(__file__).with_name("places.txt").read_text().splitlines()[1:]]


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_masked_wherever_it_stands(place):
    secrets = (PASSWORD, "plum-Orchid-4711-x", OPAQUE[:20], TOKEN)
    assert [secret for secret in secrets if secret[-7:] in scrub_command(place.replace("§", secret))] == []


@pytest.mark.parametrize("name", sorted(catalogue.names_with("secrets")))
def test_the_catalogue_knows_where_even_a_plain_word_is_a_password(name):
    program = catalogue.lookup(name)
    own = next(
        word
        for example in program.secrets.hides
        for word in example.split()
        if catalogue.table_of(name) == _entry(word)
    )
    for example in program.secrets.hides:
        command = " ".join(name if word == own else word for word in example.split())
        assert "4711" not in scrub_command(command.replace("§", "letmein4711" if "§:" not in command else "4711"))


def _entry(word):
    return catalogue.lookup(word) and catalogue.table_of(catalogue.canonical(word))


@pytest.mark.parametrize(
    "written", ["'hunter'\"2Zq\"", "hunter\\2Zq", "hunter\\\n2Zq", "'my hunter 2Zq'", "$'hunter2Zq'"]
)
def test_however_a_secret_is_quoted(written):
    assert "2Zq" not in scrub_command(f"sshpass -p {written} ssh db")


def test_no_secret_reaches_the_log_an_approval_or_a_reply(world):
    commands = ("sshpass -p '§ §' ssh db 'sudo reboot'", "P=§; mysql -p$P -e 'drop database a'", "echo § | sudo -S ls")
    answers = [world.cursor_shell(command.replace("§", "letmein")) for command in commands]
    assert "held" in {answer.verdict for answer in answers}
    stored = [path.read_bytes() for path in world.state.rglob("*") if path.is_file()]
    reports = [world.guard(report).stdout for report in ("log", "summary", "suggest", "approve")]
    reports.append(world.guard("explain", commands[0].replace("§", "letmein")).stdout)
    assert "letmein" not in str([answers, stored, reports])


@pytest.mark.parametrize("secret", [TOKEN, OPAQUE, f"{KEY_HEADER}\n{generated(60)}"], ids=["known", "unknown", "key"])
def test_a_token_is_masked_with_no_name_beside_it(secret):
    assert redact(f"deploy {secret}") == f"deploy {MASK}"


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p src/keys && ssh -p 2222 host",
        f"git show {HEX}",
        'curl -H "Authorization: Bearer $TOKEN" https://example.com:8443/a@b',
        "export API_KEY=${API_KEY}",
        "grep -rn password src/ | sort -u",
        "pytest tests/test_token.py::TestRefreshesExpiredOAuth2Sessions",
        "docker run -p 8080:80 ghcr.io/acme/app:1.2.3",
        "git diff 7c2b278..HEAD && git checkout -b Fix-4711-OAuth2",
        "kubectl logs web-7d4b9c8f6-x2k9z --since-time 2026-01-02T03:04:05Z",
        "cat /tmp/tmp.Xk29sLq0aB/7d1f0c52-9b3e-4a68-8f21-c4e5a90b6d73.json dist/index-B4x9Qz7Lk2.js",
        "go test -run TestV2Migration ./... && npm install @types/node@22.1.0-RC1",
        "docker login ghcr.io -u me --password-stdin < token.txt",
        "kubectl get secret db-password -n prod",
        f"docker pull alpine@sha256:{HEX}{HEX[:24]}",
    ],
)
def test_an_ordinary_command_is_left_alone(command):
    assert scrub_command(command) == command


def test_masking_leaves_the_rest_of_the_command_readable():
    assert redact('curl -d "password=abc" x; rm "a b"') == f'curl -d "password={MASK}" x; rm "a b"'
    assert redact('{"token":"abc","user":"me"}') == f'{{"token":{MASK},"user":"me"}}'
    assert scrub_command("mysql --token abc -pdef db") == f"mysql --token {MASK} -p{MASK} db"


def test_past_the_limit_on_matches_the_rest_is_masked():
    assert PASSWORD not in redact("mysql token=a " * 5000 + f"; srv --token {PASSWORD}")


def test_a_launch_is_masked_by_its_programs_entry():
    assert redact_words(["sh", "-c", "mysql -pletmein app"]) == ["sh", "-c", f"mysql -p{MASK} app"]
    assert redact_words(["sshpass", "-p", "letmein", "ssh"]) == ["sshpass", "-p", MASK, "ssh"]


def test_a_value_is_masked_by_the_option_before_it():
    assert mask_words(["srv", "--token", "x", "--api-key", "${KEY}", "--port", "1"]) == [
        *("srv", "--token", MASK, "--api-key", "${KEY}", "--port", "1")
    ]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (f"token = {TOKEN}", "GitHub token"),
        ("AKIA" + generated(16, "ABCDEFGHJKLMNPQRSTUVWXYZ234567"), "AWS access key"),
        (f'"private_key": "{KEY_HEADER}\\n{generated(60)}"', "private key"),
        (b"\xff\x00 " + TOKEN.encode(), "GitHub token"),
        ("AKIA" + "IOSFODNN7EXAMPLE", None),
        ("ghp" + "_" + "x" * 36, None),
        (f"if line == '{KEY_HEADER}':\n    return True", None),
        ("task-" + generated(40), None),
    ],
    ids=range(8),
)
def test_find_credential(content, kind):
    assert find_credential(content) == kind


@pytest.mark.parametrize("line_end", ["\n", " "])
@pytest.mark.parametrize(("before", "after"), [(0, 200_000), (100_000, 100_000), (200_000, 0)])
@pytest.mark.parametrize(
    ("secret", "kind"),
    [(TOKEN, "GitHub token"), (f"{KEY_HEADER}{' ' * 80}\n{generated(60)}", "private key"), (KEY_HEADER, None)],
    ids=range(3),
)
def test_a_credential_is_found_anywhere_in_a_large_text(secret, kind, before, after, line_end):
    line = f"some words{line_end}"
    assert find_credential(f"{line * before}{secret}{line_end}{line * after}") == kind
