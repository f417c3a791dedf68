"""A summary as one page for a security review: no script, and nothing fetched."""

import math
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from guard import __version__
from guard.journal.groups import DAY, HOUR, Counts, Group
from guard.journal.report.tables import duration, label, minute, scope, tables
from guard.journal.summary import Summary
from guard.text import printable

_MAX_ROWS = 100
_MAX_BARS = 8
_MAX_TICKS = 6


@dataclass(frozen=True)
class Bar:
    label: str
    parts: dict[str, int]
    """Calls by the name of their series."""

    @property
    def total(self) -> int:
        return sum(self.parts.values())


@dataclass(frozen=True)
class Chart:
    title: str
    bars: list[Bar]
    top: int


def as_html(summary: Summary) -> str:
    """ASCII only, so that the page is the same whatever encoding the shell redirects it in."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": "{:,}".format, "duration": duration, "printable": printable}
    page = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8")).render(
        summary=summary,
        version=__version__,
        scope=scope(summary),
        series=[name for name, calls in _parts(summary.total.counts).items() if calls],
        step=_step_name(summary.timeline_seconds),
        timelines=_timelines(summary),
        tick_every=math.ceil(len(summary.timeline) / _MAX_TICKS),
        rankings=_rankings(summary),
        tables=tables(summary, _MAX_ROWS),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _parts(counts: Counts) -> dict[str, int]:
    observed = counts.would_ask + counts.would_deny
    return {
        "allowed": counts.allowed - observed,
        "would stop": observed,
        "asked": counts.asked,
        "denied": counts.denied,
        "no verdict": counts.unjudged,
    }


def _timelines(summary: Summary) -> list[Chart]:
    """Stopped calls are too few to see beside the rest, so they also get a chart with a scale of its own."""
    width = len("12-25") if summary.timeline_seconds >= DAY else len("12-25 07:00")
    every = [Bar(minute(label(one))[5:][:width], _parts(one.counts)) for one in summary.timeline]
    stopped = [Bar(bar.label, {**bar.parts, "allowed": 0}) for bar in every]
    charts = {"All calls": every, "Without the allowed ones": stopped}
    return [Chart(title, bars, _round_up(top)) for title, bars in charts.items() if (top := _tallest(bars))]


def _rankings(summary: Summary) -> list[Chart]:
    def ranking(title: str, groups: list[Group]) -> Chart:
        bars = [Bar(label(group), _parts(group.counts)) for group in groups[:_MAX_BARS]]
        return Chart(title, bars, _tallest(bars))

    charts = {"Rules that applied most": summary.rules, "Busiest MCP tools": summary.tools}
    return [ranking(title, groups) for title, groups in charts.items() if groups]


def _tallest(bars: list[Bar]) -> int:
    return max((bar.total for bar in bars), default=0)


def _round_up(number: int) -> int:
    """The top of an axis: a round number whose half is whole."""
    unit: int = max(2, 10 ** (len(str(number)) - 1) // (2 if number > 100 else 1))
    return math.ceil(number / unit) * unit


def _step_name(seconds: int) -> str:
    size, unit = next(pair for pair in ((DAY, "day"), (HOUR, "hour"), (60, "minute")) if seconds >= pair[0])
    return unit if seconds == size else f"{seconds // size} {unit}s"
