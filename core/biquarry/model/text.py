"""Values and tables as people read them."""

from collections.abc import Sequence
from html import escape
from numbers import Real
from typing import Any

import pandas as pd


def as_text(value: Any) -> str:
    """A value with three significant digits, whole numbers in full, and a dash for a gap."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "-"
    if not isinstance(value, Real):
        return str(value)
    return f"{value:,.0f}" if 100 <= abs(float(value)) < 1e15 else f"{value:.3g}"


def as_html(lines: Sequence[str], table: pd.DataFrame) -> str:
    """A summary for a notebook. The classes keep MathJax away from a $ in an id."""
    title, *others = map(escape, lines)
    text = "".join(f"<br>{line}" for line in others)
    body = table.to_html(float_format=as_text)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{title}</b>{text}</p>{body}</div>'
