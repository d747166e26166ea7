"""The plots that the examples share. They need no display unless they are to be shown."""

import argparse
import io
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..files import replace_file
from .command_line import examples_extra

with examples_extra():
    import matplotlib.pyplot as plt
    from cycler import cycler
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

# Colour is never the only difference between two classes or two curves.
COLOURS = ["#2563eb", "#c2410c", "#15803d", "#7e22ce"]
MARKERS = ["o", "x", "^", "s"]
DASHES = ["-", "--", "-.", ":"]
MOST_NAMED_CLASSES = 25  # a larger confusion matrix is drawn without names and counts

plt.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS) + cycler(linestyle=DASHES),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "figure.constrained_layout.use": True,
        "font.size": 12,
        "lines.linewidth": 2,
    }
)


def new_plot(title: str, xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    """An empty, labelled plot of the usual size."""
    figure, axes = plt.subplots(figsize=(7, 4.5))
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
    return figure, axes


def curves(
    title: str, xlabel: str, ylabel: str, series: Mapping[str, Sequence[float]], **settings: Any
) -> Figure:
    """A line for each list, against 1, 2, 3 and so on. `settings` are those of `Axes.set`."""
    figure, axes = new_plot(title, xlabel, ylabel)
    for name, values in series.items():
        axes.plot(range(1, len(values) + 1), values, label=name, marker="." * (len(values) < 40))
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set(**settings)
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def running_mean(values: Sequence[float], n: int) -> list[float]:
    """For each value, the mean of the last `n` values up to it, or of fewer at the start."""
    return [float(np.mean(values[max(0, end - n) : end])) for end in range(1, len(values) + 1)]


def scatter(axes: Axes, points: NDArray[Any], labels: NDArray[Any], names: Sequence[str]) -> None:
    """Draw points in the plane, with a colour and a marker for each class."""
    for k, name in enumerate(names):
        across, up = points[labels == k].T
        axes.scatter(across, up, 24, COLOURS[k], marker=MARKERS[k], label=name)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())  # so that lines do not widen the view


def zero_line(axes: Axes, w: NDArray[Any], b: ArrayLike, **style: Any) -> None:
    """The line on which x . w + b is 0."""
    nearest = -np.asarray(b) * w / (w @ w)  # its point nearest to the origin
    axes.axline(tuple(nearest), (nearest[0] - w[1], nearest[1] + w[0]), **style)


def legend_beside(axes: Axes) -> None:
    """Put the legend to the right, where it hides no point."""
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def gallery(
    title: str, images: NDArray[Any], captions: Sequence[str], scale: str | None = None
) -> Figure:
    """Square images, five in a row. Signed images get a colour bar with the label `scale`."""
    n_rows, side = -(-len(images) // 5), round(images[0].size ** 0.5)
    figure, grid = plt.subplots(n_rows, 5, figsize=(7, 0.4 + 1.6 * n_rows))
    figure.suptitle(title)
    top = abs(images).max()
    colours = {"cmap": "RdBu_r", "vmin": -top} if scale else {"cmap": "gray_r", "vmin": 0}
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, image, caption in zip(grid.flat, images, captions, strict=False):
        shown = axes.imshow(image.reshape(side, side), vmax=top, **colours)
        axes.set_title(caption, fontsize=11)
    if scale:
        figure.colorbar(shown, ax=grid, label=scale, shrink=0.8)
    return figure


def confusion_plot(counts: NDArray[Any], names: Sequence[str]) -> Figure:
    """A shaded confusion matrix, with a row for each true class."""
    figure, axes = new_plot("Confusion matrix of the test rows", "predicted class", "true class")
    image = axes.imshow(counts, cmap="Blues", vmin=0)
    figure.colorbar(image, label="rows", ticks=MaxNLocator(6, integer=True))
    if len(names) <= MOST_NAMED_CLASSES:
        size = max(5.0, 0.45 * len(names) + 2)
        figure.set_size_inches(size + 1.5, size)
        slant: Any = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 30 else {}
        axes.set_xticks(range(len(names)), names, parse_math=False, **slant)  # "$5 to $10" is text
        axes.set_yticks(range(len(names)), names, parse_math=False)
        for (row, column), n in np.ndenumerate(counts):
            colour = "white" if n > counts.max() / 2 else "black"
            axes.text(column, row, str(n), ha="center", va="center", color=colour)
    return figure


def attention_plot(weights: NDArray[Any], characters: Sequence[str]) -> Figure:
    """A shaded triangle for each head. The axes of `weights` are block, head, time and time."""
    n_blocks, n_heads = weights.shape[:2]
    size = 3.6 * n_heads + 1, 3.8 * n_blocks + 0.6
    figure, grid = plt.subplots(n_blocks, n_heads, figsize=size, squeeze=False)
    figure.supxlabel("the character that is looked at")
    figure.supylabel("the character that looks")
    names = ["·" if c == " " else c if c.isprintable() else "¶" for c in characters]
    for (block, head), axes in np.ndenumerate(grid):
        image = axes.imshow(weights[block, head], cmap="Blues", vmin=0, vmax=1)
        axes.set_title(f"block {block + 1}, head {head + 1}")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(range(len(names)), names, parse_math=False, family="monospace", size=8)
        axes.tick_params(length=0)
    figure.colorbar(image, ax=grid, label="attention weight", shrink=0.6, pad=0.01)
    return figure


def save_plots(options: argparse.Namespace, **figures: Figure) -> None:
    """Write each figure to --out, under its keyword. With --show, open them too."""
    for name, figure in figures.items():
        image = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a script that the font lacks
            figure.savefig(image, format="png", dpi=130)
        replace_file(options.out / f"{name}.png", image.getvalue())
    if options.show and plt.get_backend().lower() == "agg":
        print("--show finds no display, so the plots are in files only.", file=sys.stderr)
    elif options.show:
        plt.show()
