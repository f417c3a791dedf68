import json

import pytest

from guard.cli import main


@pytest.fixture
def review(world, monkeypatch, capsys):
    """Commits the files of `before`, writes those of `after`, where None deletes, and runs `guard audit --against`."""
    monkeypatch.setenv("HOME", str(world.home))
    monkeypatch.chdir(world.project)

    def run(before, after, *options):
        for name, content in before.items():
            world.write(name, content)
        world.git("add", "--all")
        world.git("commit", "--allow-empty", "--message=before")
        for name, content in after.items():
            (world.project / name).unlink() if content is None else world.write(name, content)
        monkeypatch.setattr("sys.argv", ["guard", "audit", "--against=HEAD", "--format=json", *options])
        with pytest.raises(SystemExit):
            main()
        report = json.loads(capsys.readouterr().out)
        assert report["errors"] == []
        return report["findings"]

    return run


@pytest.fixture
def says(review):
    """Holds the review's own findings to one that contains `text`, or to none."""

    def check(before, after, rule, text):
        findings = [finding for finding in review(before, after) if finding["rule"].startswith("review.")]
        if text is None:
            assert findings == []
        else:
            [finding] = [each for each in findings if each["rule"] == rule]
            assert text in finding["message"]
            assert finding["severity"] in ("medium", "high")

    return check
