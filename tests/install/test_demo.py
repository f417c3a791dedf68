import re


def test_the_tour_needs_no_path_and_leaves_nothing(world, files, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    done = world.guard("demo", PATH="/usr/bin:/bin", TMPDIR=str(scratch))
    assert (done.returncode, done.stderr) == (0, "")
    assert re.findall(r"^  (allow|ask|deny) +(.*)", done.stdout, re.MULTILINE) == [
        ("allow", "npm test"),
        ("allow", "rm -rf build"),
        ("ask", "git reset --hard"),
        ("deny", "ls && sh -c 'rm -rf ~'"),
        ("allow", "MCP github:search_issues"),
        ("deny", "MCP notes:search"),
        ("deny", "cat .env"),
        ("deny", "Read .env"),
        ("deny", "MCP files:read_text_file .env"),
        ("allow", "rm notes.md"),
        ("allow", "git push -u origin main"),
        ("deny", "git push -u origin main"),
        ("deny", "git push origin fix:refs/heads/main"),
        ("allow", "git push origin main:fix"),
        ("deny", "MCP github:search_issues"),
    ]
    assert "notes.md reads: The only copy" in done.stdout
    assert "connecting as app with [masked by guard]" in done.stdout
    assert "16 calls" in done.stdout
    assert (files(), list(scratch.iterdir()), world.state.exists()) == ({}, [], False)
