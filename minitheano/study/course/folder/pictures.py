"""Pictures as SVG files, which any browser shows. Each function but `save` gives a piece of SVG.

Positions are in pixels, from the top left corner.
"""

from base64 import b64encode
from html import escape
from pathlib import Path
from struct import pack
from zlib import compress, crc32

import numpy as np


def text(words, x, y, size=16):
    """A line of text, with its middle at x."""
    return f'<text x="{x}" y="{y}" font-size="{size}">{escape(words)}</text>'


def disc(x, y, colour):
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}" stroke="white"/>'


def heat_map(values, x, y, colours):
    """A matrix as a square of 360 pixels. Its entries, from 0 to 1, choose among the `colours`.

    `colours` has a row for each of red, green and blue. The square is a PNG image: a header, and
    the compressed rows of pixels, each of which starts with a 0.
    """
    pixels = np.dstack([np.interp(values, [0, 0.5, 1], channel) for channel in colours])
    rows = b"".join(b"\0" + row.tobytes() for row in pixels.astype("uint8"))
    header = pack(">2I5B", *values.T.shape, 8, 2, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + compress(rows), b"IEND"):
        png += pack(">I", len(chunk) - 4) + chunk + pack(">I", crc32(chunk))
    return (
        f'<image x="{x}" y="{y}" width="360" height="360" style="image-rendering: pixelated" '
        f'href="data:image/png;base64,{b64encode(png).decode()}"/>'
    )


def save(file, pieces):
    """Write a picture of 1160 by 480 pixels."""
    Path(file).write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1160 480" fill="#223" '
        'font-family="sans-serif" text-anchor="middle">'
        f'<rect width="1160" height="480" fill="white"/>{"".join(pieces)}</svg>\n',
        "utf-8",
    )
    print("Open", file, "in a browser.")
