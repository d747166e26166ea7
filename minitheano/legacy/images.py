"""The image functions that `scipy.misc` once had. They need Pillow, as the originals did."""

from typing import Any

import numpy as np
from PIL import Image


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> Any:
    """Map the range `cmin` to `cmax` onto `low` to `high`, as uint8. uint8 data stays as it is."""
    if data.dtype == np.uint8:
        return data
    cmin, cmax = data.min() if cmin is None else cmin, data.max() if cmax is None else cmax
    scaled = (data - cmin) * (float(high - low) / float(cmax - cmin or 1)) + low
    return (scaled.clip(low, high) + 0.5).astype(np.uint8)


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    *,
    mode: str | None = None,
) -> Any:
    """An array as an image. Of three axes, the first whose length is 3 (or else 4) has colours."""
    data = np.asarray(arr)
    if mode == "F":
        return Image.fromarray(data.astype(np.float32))
    if data.ndim == 3:
        data = np.moveaxis(data, data.shape.index(3 if 3 in data.shape else 4), 2)
    image = Image.fromarray(bytescale(data, cmin, cmax, high, low))
    return image.convert(mode) if mode else image


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> Any:
    image: Any = Image.open(name)
    if mode is None and image.mode in ("P", "1"):
        mode = "L" if image.mode == "1" else "RGBA" if "transparency" in image.info else "RGB"
    image = image.convert(mode) if mode else image
    return np.array(image.convert("F") if flatten else image)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    Image.fromarray(bytescale(np.asarray(arr))).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> Any:
    """An integer `size` is a percentage, a float is a factor, and a pair is rows and columns."""
    image = toimage(arr, mode=mode)
    if np.ndim(size) == 0:
        factor = size / 100 if isinstance(size, (int, np.integer)) else size
        size = int(image.height * factor), int(image.width * factor)
    method = Image.Resampling["BICUBIC" if interp == "cubic" else interp.upper()]
    return np.array(image.resize((int(size[1]), int(size[0])), method))
