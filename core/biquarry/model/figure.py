"""A figure that a plugin adds to the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Figure:
    """A figure that a plugin adds to the report. It is drawn only when it is needed.

    Parameters
    ----------
    name : str
        A short name that identifies the figure.
    title : str
        The heading above it.
    draw : callable
        It receives Matplotlib axes and draws on them. Text shows as typed, with no math markup.
    caption : str, optional
        The text below it.
    size : (float, float), default (6.0, 3.6)
        The width and height in inches.

    Examples
    --------
    >>> figure = bq.Figure("sizes", "Pattern sizes", lambda axes: axes.hist([12, 30, 31]))
    >>> figure.size
    (6.0, 3.6)
    """

    name: str
    title: str
    draw: Callable[["Axes"], object]
    caption: str = ""
    size: tuple[float, float] = (6.0, 3.6)
