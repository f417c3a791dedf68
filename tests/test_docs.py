"""The manual leads nowhere that does not exist."""

import re
from importlib import import_module
from pathlib import Path

import pytest
import typer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"(?ms)^```.*?^```")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(command):
    app = typer.Typer(add_completion=False)
    app.command()(import_module(f"guard.cli.{command}").command)
    return {"--help", *(name for option in typer.main.get_command(app).params for name in option.opts)}


@each_page
def test_every_link_resolves(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


@each_page
def test_every_file_of_the_repository_that_is_named_exists(page):
    named = re.findall(r"`((?:guard|tests)/[\w./-]*|scripts/[\w-]+)[` ]", page.read_text())
    assert [path for path in named if not (ROOT / path).exists()] == []


@each_page
def test_every_command_and_option_that_is_shown_exists(page):
    text = page.read_text()
    shown = re.findall(r"`guard ([a-z]+)([^`]*)`", text)
    shown += re.findall(r"(?m)^(?:\$ )?guard ([a-z]+)([^#|\n]*)", "\n".join(FENCED.findall(text)))
    unknown = []
    for command, rest in shown:
        given = re.findall(r" (--[\w-]+)", re.split(r" -- |'", rest)[0])
        unknown += [f"{command} {option}" for option in set(given) - options_of(command)]
    assert unknown == []


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []
