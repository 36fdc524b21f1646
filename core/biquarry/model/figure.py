"""A figure that a plugin adds to the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Figure:
    """`draw` gets Matplotlib axes, on which text shows as typed. `size` is in inches."""

    name: str
    title: str
    draw: Callable[["Axes"], object]
    caption: str = ""
    size: tuple[float, float] = (6.0, 3.6)
