"""What the plots have in common. They are written as SVG text, so no plotting package is needed."""

import os
from html import escape
from pathlib import Path
from typing import Any

MOST_TICKS = 8


class Plot:
    """Displays in Jupyter, and can be saved. A subclass supplies the `marks` and the `size`."""

    size: Any  # the width and the height, in pixels
    marks: Any  # a method that yields the SVG elements, from the back to the front

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the plot as an SVG file."""
        from minitheano.study.canvas import write_whole

        file = Path(path)
        if file.suffix.lower() != ".svg":
            raise ValueError(f"The plot is saved as .svg, not as {file.name!r}.")
        write_whole(file, self._repr_svg_().encode())

    def _repr_svg_(self) -> str:
        width, height = self.size
        marks = "\n".join(self.marks())
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans,Verdana,sans-serif" '
            f'font-size="16">\n<rect width="100%" height="100%" fill="white"/>\n{marks}\n</svg>'
        )


def ticks(low: int, high: int) -> range:
    """A few round numbers from `low` to `high`, to mark an axis with."""
    strides = (digit * 10**power for power in range(15) for digit in (1, 2, 5))
    stride = next(stride for stride in strides if (high - low) / stride <= MOST_TICKS)
    return range(-(-low // stride) * stride, high + 1, stride)


def level(left: int, right: int, y: float, label: str) -> str:
    """A pale line across the plot, with its label at the left."""
    line = f'<path d="M{left} {y}H{right}" stroke="#d1d5db"/>'
    return line + text_at(left - 8, y + 5, label, "end")


def text_at(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
