import re
from pathlib import Path

from guard.findings.scan import RULES as SCAN_RULES
from guard.launch.checks import RULES as LAUNCH_RULES


def rows(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    return dict(re.findall(r"^\| `(\w+\.[\w-]+)` \| (\w+)", text, re.MULTILINE))


def test_the_scan_page_lists_every_rule_with_its_severity():
    assert rows("scan.md") == {rule.id: str(rule.severity) for rule in SCAN_RULES.values()}


def test_the_launch_page_lists_every_check():
    assert rows("launch.md").keys() == LAUNCH_RULES.keys()
