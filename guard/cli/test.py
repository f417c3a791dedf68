"""`guard test`."""

from dataclasses import asdict
from typing import Annotated

import typer

from guard.cli.output import Format, FormatOption, print_json
from guard.preview.draft import load_draft
from guard.preview.examples import count_examples, failing_examples
from guard.preview.lint import lint
from guard.project.locate import current_project
from guard.project.policies import load_policy
from guard.project.snapshot import load_snapshot
from guard.text import counted, printable


def command(
    policy: Annotated[
        str | None, typer.Option(metavar="FILE", help="Test this in place of the files in force.")
    ] = None,
    form: FormatOption = Format.TEXT,
) -> int:
    """Check the rules' "stops" and "passes" examples, and look for entries that can never match.

    Examples are judged in a scratch project, and never run. Exits 0 if all is well, 1 if something fails, and 2 if
    the policy is broken.

    \b
    Example:
      guard test --policy next.json
    """
    project = current_project()
    tested = load_policy(project) if policy is None else load_draft(project, policy)
    layers = tested.layers if policy is None else tested.layers[-1:]
    remarks = [*failing_examples(layers, tested, project), *lint(load_snapshot(project, tested), layers)]
    failures, notes = [one for one in remarks if one.fails], [one for one in remarks if not one.fails]
    examples = count_examples(layers)
    if form is Format.JSON:
        found = {"failures": [*map(asdict, failures)], "notes": [*map(asdict, notes)]}
        print_json({"ok": not failures, "files": [layer.path for layer in layers], "examples": examples, **found})
        return 1 if failures else 0
    for remark in (*failures, *notes):
        text = printable(str(remark).replace(f"{project.directory}/", ""))
        print(f"{'fail' if remark.fails else 'note'}  {text}")
    if layers:
        outcome = counted(len(failures), "failure") if failures else "all is well"
        print(f"{counted(examples, 'example')} in {counted(len(layers), 'policy file')}: {outcome}.")
    else:
        print("There is no policy file to test; guard init writes one.")
    return 1 if failures else 0
