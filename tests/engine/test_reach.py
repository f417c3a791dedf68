"""No bound hides a path from a rule, and an effect names exactly the paths that a call reaches."""

import os
import resource

import pytest

from guard.effects import Unknown
from guard.engine import disk
from guard.reach import Budget, TooMuch, reached
from tests.engine.scene import Scene

MANY = 2_500


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path / "home")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    scene = Scene(tmp_path_factory.mktemp("home"))
    for number in range(MANY):
        scene.write(f"big/f{number}.txt")
    scene.write("big/more/down/below/.mcp.json")
    scene.write("big/more/down/below/kept.csv")
    scene.write("secrets/prod.env")
    (scene.root / "big/f999x.txt").symlink_to("../.env")
    (scene.root / "big/f999y.txt").symlink_to("../policy/mcp-policy.json")
    return scene


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ("grep -n TODO big/*[0-9].txt", []),
        ("grep -n TODO big/*[0-9].txt; cat secrets/*", ["files.secret"]),
        ("grep -n TODO big/*[0-9].txt; rm -rf link-o*/", ["fs.destroy"]),
        ("cat big/*.txt", ["files.secret"]),
        ("sed -i s/a/b/ big/*.txt", ["guard.tamper"]),
        ("cp big/*[0-9].txt big/more/*/*/.mcp.jso? src", ["agent.config"]),
        ("rm -rf big", ["agent.config"]),
        ("cat .e" + "*" * 300 + "v", ["files.secret"]),
        ("cat secrets/[" + "p" * 300 + "]*", ["files.secret"]),
        ("cat secrets/[[:lower:]]*", ["files.secret"]),
        ("rm **/.mcp.js*", ["agent.config"]),
    ],
    ids=lambda value: str(value)[:60],
)
def test_neither_many_files_nor_a_long_pattern_hides_one(crowded, command, rules):
    crowded.set_policy()
    assert crowded.shell(command).rules == rules


@pytest.mark.parametrize(
    ("key", "command"),
    [("deny_read", "tar czf /tmp/a.tgz big"), ("deny_write", "rm -rf big"), ("deny_write", "cp -r big/more src")],
)
def test_an_entry_holds_for_a_file_far_down_a_large_folder(crowded, key, command):
    crowded.set_policy(files={key: ["kept.csv"]})
    assert f"files.{key}" in crowded.shell(command).rules


def test_an_entry_holds_for_a_match_of_a_star(scene):
    scene.set_policy(files={"deny_read": ["app.py"]})
    assert scene.verdicts("grep x src/*", "grep x build/*") == ["deny", "allow"]


def test_installed_packages_are_looked_into_for_an_entry_that_names_them(scene):
    scene.write("infra/.terraform/state")
    scene.set_policy(files={"deny_write": ["state"]})
    assert scene.verdicts("rm -rf infra") == ["allow"]
    scene.set_policy(files={"deny_write": ["infra/.terraform/state"]})
    assert scene.verdicts("rm -rf infra") == ["deny"]


def test_a_link_is_followed_however_deep_it_lies(scene):
    scene.write(f"{'a/' * 200}file").with_name("link").symlink_to(scene.root / ".env")
    assert scene.shell(f"cat {'a/' * 200}link").rules == ["files.secret"]


def test_a_link_beyond_the_longest_path_is_refused(scene):
    half = "/".join(["d" * 200] * 12)
    (scene.root / half).mkdir(parents=True)
    (scene.root / "short").symlink_to(half)
    (scene.root / "short" / half).mkdir(parents=True)
    (scene.root / "short" / half / "link").symlink_to(scene.root / ".env")
    with pytest.raises(TooMuch, match="deeper than the system"):
        scene.shell(f"cat short/{half}/link")


@pytest.mark.parametrize("command", ["cat big/*[0-9].txt", "rm -rf big", "cat **/x"])
def test_a_spent_budget_stops_the_call(crowded, monkeypatch, command):
    crowded.set_policy()
    monkeypatch.setattr(disk, "Budget", lambda: Budget(MANY))
    with pytest.raises(TooMuch, match="more paths than the limit"):
        crowded.shell(command)


def test_a_lack_of_descriptors_is_not_taken_for_an_empty_folder(crowded):
    crowded.shell("cat secrets/*")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(TooMuch, match="cannot be listed"):
            crowded.shell("cat secrets/*")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_another_letter_case_is_the_project_only_where_the_disk_says_so(scene, monkeypatch):
    commands = ("rm -rf ~/PROJECT/build", "rm -rf ~/Project", f"rm -rf /System/Volumes/Data{scene.root}/build")
    assert scene.verdicts(*commands) == ["deny"] * 3
    assert "whole project" not in scene.shell(commands[1]).reason

    def lstat(path, real=os.lstat):
        aliased = str(path).lower().removeprefix("/system/volumes/data") == str(scene.root).lower()
        return real(scene.root if aliased else path)

    monkeypatch.setattr(os, "lstat", lstat)
    assert scene.verdicts(*commands) == ["allow", "deny", "allow"]
    assert "whole project" in scene.shell(commands[1]).reason


def test_the_temp_folder_may_end_in_a_slash(scene):
    commands = ('rm -rf "${TMPDIR}cache"', 'rm -rf "$TMPDIR/cache"', 'rm -rf "$TMPDIR"')
    assert scene.verdicts(*commands) == ["allow", "allow", "deny"]


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("rm docs/*.md", "docs/a.md"),
        ("rm -r docs/*", "docs/a.md docs/b.txt docs/sub docs/sub/c.md"),
        ("find docs -name '*.md' -delete", "docs/a.md docs/sub/c.md"),
        ("find docs -name sub -exec rm -r {} +", "docs/sub docs/sub/c.md"),
        ("find docs -empty -delete", ""),
        ("mv README.md docs/a.md", "docs/a.md"),
        ("cp docs/*.md src", "src/a.md"),
        ("cp -r docs/sub src", "src/sub src/sub/c.md"),
        ("echo x > link", "docs/a.md"),
        ("rm -r link", "link"),
        ("chmod -R 700 docs; mkdir new; cat docs/*", ""),
    ],
)
def test_effects_name_what_is_lost(scene, command, lost):
    for name in "a.md", "b.txt", ".hidden", "sub/c.md":
        scene.write(f"docs/{name}")
    (scene.root / "link").symlink_to("docs/a.md")
    effects = (effect for effect in scene.shell(command).effects.files if effect.loses)
    paths = {os.path.relpath(path, scene.root) for effect in effects for path in reached(effect, Budget())}
    assert paths == set(lost.split())


def test_a_path_with_an_unknown_part_says_how_it_starts(scene):
    effects = scene.shell("rm build/a$X $Y build/$X/../..").effects.files
    assert all(isinstance(effect.path, Unknown) for effect in effects)
    assert [effect.path.start for effect in effects] == [f"{scene.root}/build/a", "", ""]
