"""Report tables at a terminal."""

from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from guard.journal.report.tables import Table

COLOURS = {
    **dict.fromkeys(("deny", "denied", "no verdict", "high", "error", "failure", "refused"), "red"),
    **dict.fromkeys(("changed", "removed", "added"), "red"),
    **dict.fromkeys(("ask", "asked", "held", "medium", "withheld"), "yellow"),
    **dict.fromkeys(("allow", "accepted", "approved", "granted"), "green"),
    **dict.fromkeys(("would deny", "would ask"), "magenta"),
}


def status(word: str) -> Text:
    return Text(word, style=COLOURS.get(word, ""))


def print_table(out: Console, table: Table) -> None:
    grid = Grid(box=None, pad_edge=False, header_style="dim")
    for column in table.columns:
        grid.add_column(
            column.title,
            justify="right" if column.holds == "number" else "left",
            no_wrap=column.holds not in ("code", "prose"),
            overflow="fold",
        )
    for row in table.rows:
        cells = zip(table.columns, row, strict=True)
        grid.add_row(*(status(text) if column.holds == "status" else Text(text) for column, text in cells))
    out.print(table.title, style="bold")
    if table.note:
        out.print(table.note)
    print_trimmed(out, grid)
    if table.left_out:
        out.print(f"… and {table.left_out:,} more; --format json lists all.", style="dim")


def print_trimmed(out: Console, block: RenderableType) -> None:
    """Without the spaces that rich fills each line with, which a pipe or a copy would keep."""
    for line in out.render_lines(block, pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        out.print(text)
