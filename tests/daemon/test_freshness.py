from guard.daemon import freshness


def test_a_file_that_is_empty_and_still_has_its_old_time_is_being_saved(tmp_path, monkeypatch):
    (path := tmp_path / "mcp-policy.json").write_text("{}")
    earlier, stamp = freshness.Observation([str(path)]), freshness.stamp
    truncating = [(path.stat().st_ino, 0, 1, 1)] * 3
    monkeypatch.setattr(freshness, "stamp", lambda name: truncating.pop() if truncating else stamp(name))
    assert freshness.between_saves([str(path)], earlier).filled == {str(path)}
