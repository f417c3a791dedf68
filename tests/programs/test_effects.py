"""The effects of commands, in the spellings that agents use. Model-labelled."""

import subprocess

import pytest

from guard.engine.decide import decide
from guard.model import Caller, Fetch, Shell
from guard.programs import catalogue
from guard.project.snapshot import load_snapshot
from tests.engine.scene import Scene
from tests.programs.examples import spelt

AZURE = """\ufeff{"subscriptions": [
    {"name": "dev", "state": "Enabled", "user": {"name": "a"}, "isDefault": false},
    {"name": "prod", "state": "Enabled", "user": {"name": "a"}, "isDefault": true}]}"""
FIELDS = {
    "push": ("remote", "branch"),
    "install": ("ecosystem", "package"),
    "request": ("method", "host"),
    "sql": ("statement",),
    "run": ("context", "changes"),
}
CASES = {
    "push": {
        "git push": "origin main",
        "git push --all": "origin main",
        "git push origin @": "origin main",
        "git push origin v1": "",
        "git push --tags": "",
        "git push --dry-run origin main": "",
        "git push up fix HEAD:refs/heads/release/2": "up fix, up release/2",
        "git -C . push -o ci.skip origin +HEAD:heads/next": "origin next",
        'git push origin "$(git branch --show-current)"': "origin main",
        'git push origin "$X"': "origin ?",
        'git push origin "$X:fix"': "origin fix",
        "git switch -c a && git push": "origin a",
        "git switch -c a && git switch - && git push origin": "origin ?",
        "git switch typo; git push origin HEAD": "origin ?",
        "git switch typo || git push origin HEAD": "origin ?",
        "git switch typo || exit 1; git push origin HEAD": "origin typo",
        "git switch -c a || git switch a; git push origin HEAD": "origin a",
        "git checkout README.md && git push": "origin main",
        "git -c remote.origin.push=HEAD:live push": "origin live",
        "git -c push.default=upstream -c branch.main.merge=refs/heads/live push": "origin live",
        "git -c alias.p=push p origin :old": "origin old",
        "ssh box git push": "? ?",
        "gh api --method PATCH /repos/o/r/git/refs/heads/Release/2 -f sha=1": "o/r Release/2",
        'gh api -X PATCH "repos/$OWNER/$NAME/git/refs/heads/main"': "? main",
        'gh api -X PATCH "repos/$REPO/git/refs/heads/$BRANCH"': "? ?",
        "gh api -X DELETE 'repos/{owner}/{repo}/git/refs/heads/{branch}'": "? ?",
        "gh api repos/o/r/git/refs -f ref=refs/heads/fix -f sha=1": "o/r fix",
        "gh api repos/o/r/git/refs -f ref=refs/tags/v2 -f sha=1": "",
        "gh api repos/o/r/git/refs/heads/main": "",
        "gh api -X PUT repos/o/r/contents/a.md -f branch=fix -f message=Fix": "o/r fix",
        "gh api -X PUT repos/o/r/contents/a.md -f message=Fix": "o/r ?",
        "gh api repos/o/r/merges --input merge.json": "o/r ?",
        "gh api -X PUT repos/o/r/branches/main/protection --input a.json": "",
        "gh api repos/o/r/issues -f title='branch=main'": "",
        "gh api graphql -f query='mutation { createCommitOnBranch(input: {branch: {branchName: \"fix\"}}) }'": "? fix",
        """curl https://api.github.com/repos/o/r/merges -d '{"base": "main", "head": "fix"}'""": "o/r main",
        "curl -X DELETE https://gitlab.com/api/v4/projects/o%2Fr/repository/branches/fix%2F1": "o/r fix/1",
        "glab api projects/7/repository/commits -f branch=main": "7 main",
        "http PUT 'https://gitlab.com/api/v4/projects/7/repository/files/a?branch=main'": "7 main",
        "curl -X DELETE https://shop.example/projects/7/branches/berlin": "",
        "gh repo sync": "",
        "gh repo sync o/r": "o/r ?",
        "jj git push -b exact:main -b 'glob:fix-*'": "origin main, origin ?",
        "jj git push --dry-run; jj git fetch": "",
    },
    "install": {
        "npm i -D left-pad@1 @a/b@^2 ./local": "npm left-pad, npm @a/b",
        "npm --loglevel silent install left-pad": "npm left-pad",
        "npm i safe@npm:other@1": "npm other",
        "npm install $PKG": "npm ?",
        "npm ci; yarn install; uv sync; go get ./...; pip install --dry-run a": "",
        "pnpm --filter web add a": "npm a",
        "python -m pip install -U 'requests[x]>=2' -r r.txt -e .": "pypi requests",
        "pip install -e git+https://example.com/a": "pypi git+https://example.com/a",
        "cargo +nightly add serde --features derive": "cargo serde",
        "pip3 install 'a>=2'": "pypi a",
        "composer require a/b:^1": "composer a/b",
    },
    "request": {
        "curl -sSL --max-time 5 -o out.txt Example.com/a": "GET example.com",
        'curl "https://example.com/$X"': "GET example.com",
        'curl "https://example.com$X"': "GET ?",
        "curl 'https://a.example\\@b.example/'": "GET ?",
        "curl https://a.example@b.example/": "GET b.example",
        "curl -x proxy.example:80 -I https://a.example": "HEAD a.example, HEAD proxy.example",
        "curl -K urls.txt": "GET ?",
        "http :3000/a b=c": "POST localhost",
        'gh api "repos/$R/issues"': "GET api.github.com",
        "curl --version": "",
    },
    "sql": {
        "psql -c 'begin; select replace(a, 1, 2) from t for update; commit'": "select",
        "psql -c 'select * into u from t'": "ddl",
        "psql -c 'explain delete from t'": "select",
        "psql -c 'explain analyze delete from t where a = 1'": "delete",
        "psql -c 'insert into t select 1 on conflict do update set a = 1'": "insert, update",
        "psql -c 'select pg_terminate_backend(7)'": "other",
        "psql -c 'select $a$; insert into t values (1)'": "select, insert",
        "psql -c '\\i a.sql'": "other",
        "psql -f a.sql": "?",
        "psql app < a.sql": "?",
        "mysql -e 'create user a; show tables'": "ddl, grant, select",
        "sqlite3 a.db vacuum": "other",
        "sqlite3 a.db .tables 'pragma table_info(t)'": "select",
    },
    "run": {
        "kubectl -n shop apply -f a.yaml": "staging true",
        "kubectl rollout status deploy/web": "staging false",
        "kubectl apply --dry-run=client -f a.yaml": "staging false",
        "kubectl apply --dry-run=none -f a.yaml": "staging true",
        "kubectl --kubeconfig ~/missing get pods": "? false",
        "aws s3 ls": "default false",
        "aws --profile prod logs tail web": "prod false",
        "aws --profile prod logs delete-log-group": "prod true",
        "aws --profile prod logs associate-kms-key": "prod true",
        "gcloud --project prod run services list": "prod false",
        "az vm start -n list": "None true",
        "cat README.md": "None false",
        "sed -i s/a/b/ README.md": "None true",
        "python -c 'import app'": "None true",
        "npm run list": "None true",
        "mytool list": "None false",
    },
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    scene = Scene(tmp_path_factory.mktemp("home"))
    scene.write(scene.home / ".kube/config", "\ufeffapiVersion: v1\r\ncurrent-context: 'staging'\r\n")
    script = "git init -qb main; git -c user.name=A -c user.email=a@example.com commit -qm a --allow-empty; git tag v1"
    subprocess.run(["sh", "-ec", script], cwd=scene.root, check=True)
    return scene


def listed(decision, kind):
    effects = (effect for effect in decision.effects if effect.kind == kind)
    return ", ".join(" ".join(spelt(getattr(effect, name)) for name in FIELDS[kind]) for effect in effects)


@pytest.mark.parametrize("kind", CASES)
def test_a_command_has_these_effects(scene, kind):
    assert {command: listed(scene.shell(command), kind) for command in CASES[kind]} == CASES[kind]


def test_the_agents_own_variables_name_a_context_until_the_text_sets_another(scene):
    def context(command):
        return listed(scene.judge(Shell(command, str(scene.root)), Caller(env={"AWS_PROFILE": "prod"})), "run")

    assert [context("aws s3 ls"), context("AWS_PROFILE=dev aws s3 ls")] == ["prod false", "dev false"]


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("az vm start", {"../.azure/azureProfile.json": AZURE}),
        ("docker ps", {"../.docker/config.json": '{"currentContext": "prod"}'}),
        ("terraform -chdir=ops apply", {"ops/.terraform/environment": "prod"}),
        ("firebase deploy", {".firebaserc": '{"projects": {"default": "prod"}}'}),
        ("fly status", {"fly.toml": "app = 'prod'"}),
        ("KUBECONFIG=a:b helm list", {"a": "kind: Config", "b": '{"kind":"Config","current-context":"prod"}'}),
        (
            "gcloud run deploy",
            {"../.config/gcloud/active_config": "a", "../.config/gcloud/configurations/config_a": "project = prod"},
        ),
    ],
)
def test_a_tools_own_config_names_its_context(tmp_path, command, files):
    scene = Scene(tmp_path)
    for name, text in files.items():
        scene.write(name, text)
    assert next(iter(scene.shell(command).effects)).context == "prod"


def test_a_script_is_run_under_its_own_name_too(scene):
    runs = [effect for effect in scene.shell("bash scripts/deploy.sh --env prod").effects if effect.kind == "run"]
    assert (runs[-1].program, runs[-1].args) == ("deploy.sh", ("--env", "prod"))


def test_a_team_rule_asks_at_most_about_what_only_a_package_script_does(tmp_path):
    scene = Scene(tmp_path)
    scene.write("package.json", '{"scripts": {"ship": "git push origin main; touch dist/a"}}')
    conditions = {"team.main": {"effect": "push", "branch": "main"}, "team.dist": {"effect": "write", "path": "dist/"}}
    scene.set_policy(rules={name: {"verdict": "deny", "when": when} for name, when in conditions.items()})
    commands = ("npm run ship", "npm run ship; git push origin main", "touch dist/a; npm run ship")
    decisions = [decide(Shell(command, str(scene.root)), load_snapshot(scene.project)) for command in commands]
    assert [str(decision.verdict) for decision in decisions] == ["ask", "deny", "deny"]


def test_a_fetch_is_a_request(scene):
    assert listed(scene.judge(Fetch("HTTPS://user@Example.com.:8443/a")), "request") == "GET example.com"


def test_asking_any_program_for_its_version_passes(scene):
    names = {catalogue.canonical(name) for name in catalogue.names()} - {"[["}
    assert [name for name in names for option in ("-V", "--version") if scene.shell(f"{name} {option}").verdict] == []


PROMPTS = ("bash", "python3", "python -i app.py", "psql app", "sqlite3 a.db", "ssh box", "docker exec -it app sh")
NO_PROMPTS = ("node -v", "bash a.sh", "echo ls | sh", "psql -c 'select 1'", "ssh box ls", "perl -i -pe 1 a", "bun test")


def test_a_bare_prompt_asks_only_where_no_hook_sees_what_is_typed(scene):
    def rules(command):
        return scene.judge(Shell(command, str(scene.root)), Caller(unseen_input=True)).rules

    assert [command for command in PROMPTS if rules(command) != ["shell.opaque"]] == []
    assert [command for command in NO_PROMPTS if rules(command)] == []
    assert set(scene.verdicts(*PROMPTS)) == {"allow"}


@pytest.mark.parametrize(("command", "verdict"), [("rm -rf other-repo", "ask"), ("ls", "allow"), ("rm -rf ~", "deny")])
def test_two_possible_directories_ask_where_they_disagree(scene, command, verdict):
    assert str(scene.judge(Shell(command, str(scene.root), or_cwd=str(scene.home))).verdict) == verdict


def test_a_long_pipeline_does_not_hide_where_a_process_id_comes_from(scene):
    assert "guard.tamper" in scene.shell("kill $(pgrep guard" + " | cat" * 40 + ")").rules
