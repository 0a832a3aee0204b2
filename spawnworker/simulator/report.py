"""Forecasts as HTML: a page that stands alone, and a fragment for the editor."""

from collections.abc import Sequence
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from spawnworker.definition.values import spell_duration
from spawnworker.engine.model.views import Code
from spawnworker.simulator.charts import Axes, figure, heat_map, percent, spell_moment
from spawnworker.simulator.results import UNHINDERED, Comparison, Forecast

_templates = Environment(
    loader=PackageLoader(__name__.rpartition(".")[0]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "figure": figure,
    "percent": percent,
    "moment": spell_moment,
    "duration": spell_duration,
}
_templates.globals |= {
    "Axes": Axes,
    "heat_map": heat_map,
    "reasons": [*(code for code in get_args(Code) if code not in UNHINDERED), *UNHINDERED],
}


def report_html(forecast: Forecast, assumptions: Sequence[str] = ()) -> str:
    """One page, with no script and nothing to fetch."""
    page = _templates.get_template("report.html")
    return page.render(forecast=forecast, assumptions=assumptions)


def comparison_html(comparison: Comparison) -> str:
    """Without scripts or styles, so that it suits a strict content security policy."""
    sides = {"Before": comparison.before, "After": comparison.after}
    return _templates.get_template("comparison.html").render(
        sides={name: forecast for name, forecast in sides.items() if forecast},
        after=comparison.after,
        assumptions=comparison.assumptions,
        titles=comparison.titles,
    )
