"""`git.discard` passes where nothing is lost, and says what is where something is. No discard is ever run."""

import json
import os

import pytest

from tests.repository.repo import Repo
from tests.undo.desk import Desk


def arrange(home):
    """`main` has a commit of its own, and tracks a remote. The only file that git lacks is the ignored `.env`."""
    desk = Desk(home)
    desk.git("update-ref", "refs/remotes/origin/main", "HEAD")
    desk.git("branch", "merged")
    for branch, files in ("ahead", {"extra.txt": "x"}), ("pushed", {}), ("one", {"one": "1"}):
        desk.git("checkout", "-b", branch, "main")
        desk.commit(files)
    desk.git("branch", "twin")
    desk.git("update-ref", "refs/remotes/origin/pushed", "pushed")
    desk.git("checkout", "main")
    desk.commit({"docs/a.md": "a"})
    desk.write(".env", "PORT=1")
    return desk


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return arrange(tmp_path_factory.mktemp("home"))


@pytest.fixture
def desk(tmp_path):
    return arrange(tmp_path / "home")


PASSES = """
git reset --hard
git reset --hard HEAD && npm test
git status | head; git branch -a; git remote -v; cd src && git reset -q --hard
git -C src reset --hard main
bash -c 'git reset --hard'
git fetch origin && git reset --hard
git checkout -- src/app.py
git checkout .
git checkout HEAD~1 -- src
git checkout ahead extra.txt
git checkout -f ahead
git switch --discard-changes merged
git restore src/*.py
git restore --source=HEAD~1 --staged --worktree :/
echo x >> README.md; git restore src
git clean -fd
git clean -fdx src
git reset --hard && git clean -fd
git branch -D merged pushed
git branch -D twin
git branch -f merged main
git branch -f new
git update-ref -d refs/heads/merged
git checkout main && git pull && git branch -D merged
rm -rf build && git branch -D merged
git stash clear
git branch backup && git reset --hard origin/main
git tag keep ahead; git branch -D ahead
cd /tmp/guard-trial && git reset --hard HEAD~3
"""
ASKS = """
git reset --hard HEAD~1
git reset --hard origin/main
git reset --hard nowhere
git branch merged; git reset --hard origin/main
git branch backup; git branch -d backup; git reset --hard origin/main
cd /tmp/guard-trial; git reset --hard origin/main
git reset --hard "$COMMIT"
git checkout -- missing
git checkout -- "$FILE"
git checkout -f -B ahead
git restore --pathspec-from-file=list
git clean -fdx
git clean -fX
git branch -D ahead
git branch -D unknown
git branch -D one twin
git branch -D one; git branch -D twin
git branch -d one; git branch -D twin
git branch -f ahead main
git push origin --delete pushed && git branch -D pushed
git fetch --prune && git branch -D pushed
git checkout merged && git commit -am more && git checkout main && git branch -D merged
git checkout ahead && git reset --hard merged
echo x >> README.md; git reset --hard
echo x > src/app.py; git restore src
sed -i s/a/b/ README.md && git checkout .
npm run format; git reset --hard
./format.sh; git reset --hard
tool check; git reset --hard
python3 -c 'import fix'; git reset --hard
git add -f .en[v]x . && git reset --hard
git stash; git stash drop
touch new && git clean -fd
cd "$OTHER" && git reset --hard
git --git-dir=../other/.git reset --hard
GIT_WORK_TREE=.. git reset --hard
git -c core.excludesFile=/dev/null clean -fd
ssh host 'git reset --hard'
yadm reset --hard
git push --force-with-lease
git reflog expire --expire=now --all
"""


@pytest.mark.parametrize("command", PASSES.strip().splitlines())
def test_a_discard_that_loses_nothing_passes(clean, command):
    assert clean.decide(command).rules == []


@pytest.mark.parametrize("command", ASKS.strip().splitlines())
def test_a_discard_asks_unless_it_is_shown_to_lose_nothing(clean, command):
    assert "git.discard" in clean.decide(command).rules


def hidden(desk):
    desk.git("update-index", "--assume-unchanged", "README.md")
    desk.write("README.md", "changed")


def staged(desk):
    desk.write("README.md", "staged")
    desk.git("add", "README.md")


@pytest.mark.parametrize(
    ("change", "command", "said", "saved"),
    [
        (lambda desk: desk.write("README.md"), "git reset --hard", "the changes to README.md", "README.md"),
        (lambda desk: desk.write("src/app.py"), "cd src; git checkout .", "the changes to src/app.py", "src/app.py"),
        (lambda desk: desk.write("src/app.py"), "git restore s*c", "the changes to src/app.py", "src/app.py"),
        (hidden, "git checkout -f", "the changes to README.md", "README.md"),
        (staged, "git reset --hard", "the changes to README.md", "README.md"),
        (staged, "git checkout HEAD README.md", "the changes to README.md", "README.md"),
        (lambda desk: os.chmod(desk.root / "README.md", 0o755), "git restore .", "the changes to README.md", ""),
        (lambda desk: desk.write("extra.txt"), "git checkout -f ahead", "the untracked extra.txt", "extra.txt"),
        (lambda desk: desk.write('new/é "a"'), "git clean -fdx", "the untracked .env, new", '.env\nnew/é "a"'),
        (lambda desk: desk.write("é\t"), "git clean -f", "the untracked é\\t", "é\t"),
        (lambda desk: desk.write("new"), "git add . && git reset --hard", "the untracked new", "new"),
        (lambda desk: None, "git reset --hard HEAD~1", "1 commit that no other branch or tag has", ""),
        (lambda desk: (staged(desk), desk.git("stash")), "git stash clear", "1 stash", ""),
    ],
)
def test_a_question_says_what_would_go_and_that_is_saved(desk, change, command, said, saved):
    change(desk)
    decision, save = desk.call(command)
    assert (decision.rules, desk.names(save)) == (["git.discard"], saved.splitlines())
    assert f"would discard {said}." in decision.reason


def test_a_change_elsewhere_is_no_reason_to_ask(desk):
    staged(desk)
    desk.write("untracked")
    (desk.root / "docs/a.md").unlink()
    commands = ("git restore src", "git restore README.md", "git checkout -- docs/a.md", "git branch -D merged")
    assert [desk.decide(command).rules for command in commands] == [[]] * 4


def test_what_a_fetch_brings_may_overwrite_an_untracked_file(desk):
    desk.git("update-ref", "refs/remotes/origin/main", "HEAD")
    command = "git fetch && git reset --hard origin/main"
    assert desk.decide(command).rules == []
    desk.write("new")
    assert (desk.decide(command).rules, desk.saved(command)) == (["git.discard"], ["new"])
    assert desk.decide("git fetch && git reset --hard").rules == []


def test_commits_on_a_detached_head_count(desk):
    desk.git("checkout", "--detach")
    desk.commit()
    assert [desk.decide(command).rules for command in ("git reset --hard", "git checkout -f main")] == [
        [],
        ["git.discard"],
    ]


def test_each_work_tree_is_judged_by_its_own_state(desk):
    desk.git("worktree", "add", "../beside", "ahead")
    desk.write("README.md", "changed")
    remove = "git worktree remove --force ../beside"
    assert [desk.decide(command).rules for command in ("git -C ../beside reset --hard", remove)] == [[], []]
    desk.write("../beside/.env")
    assert desk.decide(remove).rules == ["git.discard"]
    assert desk.saved("git worktree remove ../beside") == ["../beside/.env"]


def test_with_no_commit_yet_it_asks_and_still_saves(desk):
    desk.root = Repo(desk.home / "fresh").root
    assert desk.decide("git clean -fd").rules == ["git.discard"]
    desk.write("a")
    assert desk.saved("git clean -fd") == ["a"]


def test_a_throwaway_repository_may_lose_anything(desk, tmp_path):
    Repo(tmp_path / "scratch").write("untracked")
    desk.git("worktree", "add", str(tmp_path / "linked"), "ahead")
    commands = {
        f"cd {tmp_path}/scratch && touch a && git clean -fdx && git filter-branch HEAD": [],
        "git clone . /tmp/guard-trial && cd /tmp/guard-trial && git reset --hard HEAD~3": [],
        'cd "$(mktemp -d)" && git init && git stash clear': [],
        f"git -C {tmp_path}/scratch push --force-with-lease": ["git.discard"],
        f"git -C {tmp_path}/linked branch -D one twin": ["git.discard"],
        "git init /tmp/a; git worktree add /tmp/guard-trial && git -C /tmp/guard-trial branch -D ahead": [
            "git.discard"
        ],
        'git init /tmp/a; ln -s "$PWD" /tmp/guard-trial && git -C /tmp/guard-trial branch -D ahead': ["git.discard"],
    }
    assert {command: desk.decide(command).rules for command in commands} == commands


@pytest.mark.parametrize("verdict", ["ask", "deny"])
def test_a_policy_that_sets_the_rule_gets_it_as_set(desk, verdict):
    desk.write("../.config/guard/mcp-policy.json", json.dumps({"rules": {"git.discard": verdict}}))
    assert str(desk.decide("git reset --hard").verdict) == verdict


def test_looking_runs_no_program_of_the_repository_and_changes_nothing(desk):
    os.chmod(program := desk.write("../program", f"#!/bin/sh\ntouch {desk.home}/ran\n"), 0o755)
    desk.commit({".gitattributes": "* filter=x diff=x\n"})
    desk.git("worktree", "add", "../beside", "ahead")
    keys = "core.fsmonitor filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.external core.pager"
    for key in keys.split():
        desk.git("config", key, program)
    for hook in "post-index-change", "reference-transaction", "fsmonitor-watchman":
        os.symlink(program, desk.root / ".git/hooks" / hook)
    for name in "README.md", "src/app.py", ".git/index":
        os.utime(desk.root / name, (1, 1))
    before = desk.picture() | desk.picture(desk.root / ".git")
    for command in (*PASSES.strip().splitlines(), "git worktree remove -f ../beside", "rm -rf src docs"):
        desk.call(command)
    assert not (desk.home / "ran").exists()
    assert desk.picture() | desk.picture(desk.root / ".git") == before


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("mv ~/Documents/old ~/.Trash/", "allow"),
        ("mv ~/Documents/* ~/.Trash", "allow"),
        ("mv -t ~/.local/share/Trash/files ~/Documents/old", "allow"),
        ("trash ~/Documents/old", "allow"),
        ("gio trash ~/Documents/old", "allow"),
        ("mv ~/Documents/old ~/.Trash/../elsewhere", "ask"),
        ("trash ~/.ssh/id_rsa", "ask"),
        ("trash ~/Documents", "deny"),
        ("mv ~/project ~/.Trash/", "deny"),
        ("mv ~/Documents/old ~/.Trash/ && rm -rf ~/.Trash/*", "deny"),
    ],
)
def test_a_move_to_the_trash_loses_nothing(clean, command, verdict):
    clean.write("../Documents/old/a.txt")
    assert str(clean.decide(command).verdict) == verdict


@pytest.fixture
def resolved(desk):
    """A merge has stopped at two conflicts, and one of them has been resolved by hand."""
    desk.git("checkout", "-b", "other")
    desk.commit({"README.md": "theirs", "policy/mcp-policy.json": '{"version": 1}'})
    desk.git("checkout", "main")
    desk.commit({"README.md": "ours", "policy/mcp-policy.json": "{}"})
    desk.git("merge", "other", check=False)
    desk.write("README.md", "both")
    return desk


@pytest.mark.parametrize("command", ["git merge --abort", "git rebase --skip", "git revert --abort"])
def test_giving_up_a_merge_passes_and_saves_its_resolutions(resolved, command):
    resolved.git("checkout", "HEAD", "policy")
    decision, save = resolved.call(command)
    assert (str(decision.verdict), resolved.names(save)) == ("allow", ["README.md"])


def test_a_merge_that_broke_the_policy_can_be_given_up(resolved):
    decision, save = resolved.call("git merge --abort 2>/dev/null && git status")
    assert (str(decision.verdict), resolved.names(save)) == ("ask", ["README.md", "policy/mcp-policy.json"])
    for more in "> README.md", "; cp src/app.py README.md":
        assert str(resolved.decide(f"git merge --abort {more}").verdict) == "deny"
