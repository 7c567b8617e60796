"""Filling a template and writing the page, with its styles, scripts and charts inside it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from bokeh.core.types import ID
from bokeh.embed import json_item
from bokeh.resources import Resources

import bayessport
from bayessport.core.files import PathLike, write_atomically
from bayessport.core.notes import printable
from bayessport.plots import palette


def write_page(template: str, path: PathLike, charts: Mapping[str, Any], **content: Any) -> Path:
    """Write the page. Each chart goes into the element whose id is its name."""
    html = (
        _templates()
        .get_template(template)
        .render(
            charts=[json_item(chart, ID(name)) for name, chart in charts.items()],
            chart_library=Resources("inline", components=["bokeh"], log_level="warn").js_raw,
            **content,
        )
    )
    return write_atomically(path, html.encode())


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["printable"] = printable
    templates.globals |= {"version": bayessport.__version__, "palette": palette}
    # Bokeh rebuilds its objects in the order given.
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
