"""The look of every plot. The colours stay apart under the common kinds of colour blindness."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from biquarry.model.figure import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 40  # along one axis
# Okabe and Ito's palette, without its pale yellow.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
# Further classes take Paul Tol's muted and light colours.
CLASS_COLOURS = [
    *COLOURS,
    *("#DDCC77", "#882255", "#999933", "#332288", "#BBCC33", "#AA4499", "#99DDFF", "#FFAABB"),
    *("#117733", "#EE8866", "#44BB99", "#AAAAAA", "#663300"),
]
DARK, LIGHT = "#222222", "#A8A8A8"  # for genes and dots, so that a colour means only a class
MARKERS = "osD^vP"
DIVERGING, SEQUENTIAL, MISSING = "RdBu_r", "cividis", "#777777"


@contextmanager
def drawing(ax: "Axes | None", size: tuple[float, float] = (6.0, 3.6)) -> Iterator["Axes"]:
    """Yield the given axes, or those of a new pyplot figure, with the common style in force.

    A $ in a label is shown as it is, and does not start a formula.
    """
    import matplotlib as mpl

    with mpl.rc_context(_style()):
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=size, layout="constrained")[1]
        yield ax
        if ax.get_figure() is None:  # 3D axes have taken their place
            return
        for label in (*ax.get_xticklabels(), *ax.get_yticklabels()):
            label.set_parse_math(label.get_text().startswith(r"$\mathdefault"))
        for label in (ax.title, ax.xaxis.label, ax.yaxis.label):
            label.set_parse_math(False)


def as_svg(figure: Figure) -> bytes:
    """A figure as an SVG file, whose text the viewer sets in its own fonts."""
    svg = io.BytesIO()
    with _drawn(figure, {"svg.fonttype": "none", "svg.hashsalt": "biquarry"}) as canvas:
        canvas.savefig(svg, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def write_figures(figures: Iterable[Figure], path: Path) -> None:
    """A PDF file with a page for each figure. Its fonts are TrueType, as journals ask."""
    import matplotlib as mpl
    from matplotlib.backends.backend_pdf import PdfPages

    with mpl.rc_context({"pdf.fonttype": 42}), PdfPages(path) as pages:
        for figure in figures:
            with _drawn(figure, {}) as canvas:
                pages.savefig(canvas)


@contextmanager
def _drawn(figure: Figure, settings: dict[str, Any]) -> Iterator[Any]:
    import matplotlib as mpl
    from matplotlib.figure import Figure as Canvas

    with mpl.rc_context(_style() | settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout not applied")
        canvas = Canvas(figure.size, layout="constrained")
        with drawing(canvas.subplots()) as ax:
            figure.draw(ax)
        yield canvas


def look(number: int) -> dict[str, Any]:
    """Choose the colour and marker of a series, as the built-in plots do.

    Parameters
    ----------
    number : int
        The number of the series, from 0. The combinations repeat after 42.

    Returns
    -------
    dict
        The keyword arguments `color` and `marker` for Matplotlib's `plot`.

    Examples
    --------
    >>> bq.plot.look(1)
    {'color': '#D55E00', 'marker': 's'}
    """
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def legend(ax: "Axes", handles: Iterable[Any], names: Iterable[object]) -> None:
    """Add a legend to the right of the axes, where it covers no data.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes of the plot.
    handles : iterable
        The lines or other artists to list.
    names : iterable
        A label for each handle. Long ones are shortened by `short`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = Figure().subplots()
    >>> bq.plot.legend(ax, ax.plot([1, 3, 2]), ["treated"])
    >>> ax.get_legend().get_texts()[0].get_text()
    'treated'
    """
    labels = [short(name) for name in names]
    ax.legend(
        handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), ncols=1 + len(labels) // 25
    )


def class_strip(ax: "Axes", labels: pd.Series, order: Any = slice(None)) -> None:
    """Add a strip of the samples' classes above a heatmap, with a legend to its right.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        The axes of the heatmap.
    labels : Series
        The class of every sample, drawn or not. The nth in sorted order has the nth colour. With
        more classes than colours, nothing is drawn.
    order : array of int, optional
        The positions of the samples that the heatmap's columns show.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = Figure().subplots()
    >>> bq.plot.class_strip(ax, pd.Series(["tumour", "normal", "tumour"]))
    >>> ax.get_legend().get_texts()[0].get_text()
    'normal'
    """
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    codes, classes = labels.factorize(sort=True)
    if 0 < len(classes) <= len(CLASS_COLOURS):
        palette = np.array([*map(to_rgb, [*CLASS_COLOURS, "white"])])
        strip = ax.inset_axes((0, 1.005, 1, 0.03))
        strip.imshow(palette[None, codes[order]], aspect="auto", interpolation="none")
        strip.set_axis_off()
        legend(ax, [Patch(color=colour) for colour in CLASS_COLOURS[: len(classes)]], classes)


def name_some(axis: Any, names: Iterable[object], most: int = 60, **style: Any) -> None:
    """Label the rows or the columns of a heatmap. Of too many, every second or third is named."""
    labels = [short(name, 30) for name in names]
    step = len(labels) // (most + 1) + 1
    size = 8 if len(labels) <= most // 2 else 6.5
    axis.set_ticks(range(0, len(labels), step), labels[::step], fontsize=size, **style)


def short(name: object, most: int = 44) -> str:
    """Make a label of one line. A long one loses its middle, since names often differ at the end.

    Parameters
    ----------
    name : object
        What to label. It is converted to text.
    most : int, default 44
        The greatest number of characters.

    Returns
    -------
    str
        The label.

    Examples
    --------
    >>> bq.plot.short("HALLMARK_INTERFERON_GAMMA_RESPONSE", 20)
    'HALLMARK_…A_RESPONSE'
    """
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def _style() -> Any:
    from matplotlib import rcsetup

    return {
        "text.parse_math": False,
        "font.size": 9,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
        "image.cmap": SEQUENTIAL,
    }
