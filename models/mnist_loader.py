"""The loader for MNIST's handwritten digits (Y. LeCun, C. Cortes and C. Burges)."""

import gzip
import math
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .files import InputError
from .seg_loader import DataSet, SegLoader
from .support.downloads import fetch

URL = "https://ossci-datasets.s3.amazonaws.com/mnist/"
CHECKSUMS = {  # of the published .gz files. Files that the user supplies are not checked
    "train-images-idx3-ubyte": "md5:f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "train-labels-idx1-ubyte": "md5:d53e105ee54ea40749a09fcbcd1e9432",
    "t10k-images-idx3-ubyte": "md5:9fb629c4189551a2d022fa330f9573f3",
    "t10k-labels-idx1-ubyte": "md5:ec29112dd5afa0611ce80d1b7f02629c",
}
NAME_A_FOLDER = "pass --data DIR, a folder with the four MNIST files"

Pair = tuple[NDArray[np.uint8], NDArray[np.uint8]]  # images, and their labels


class MnistLoader(SegLoader):
    """Gives the engine MNIST, or any data set in its format, with pixels scaled to 0 to 1."""

    def load_data(self, dataset: Any = None) -> list[DataSet]:
        """`dataset` is the folder. The last sixth of the training file is the validation set."""
        (images, labels), test = read_mnist(dataset)
        split = len(images) - len(images) // 6
        sets = (images[:split], labels[:split]), (images[split:], labels[split:]), test
        return [self.shared_dataset((x / 256, y)) for x, y in sets]


def read_mnist(folder: str | Path | None = None) -> tuple[Pair, Pair]:
    """The training and the test pair, with one flattened image in each row.

    They come from `folder`, or else from $MINITHEANO_DATA/mnist, or else from a download.
    """
    if not isinstance(folder, str | os.PathLike | None):
        raise InputError(f"MNIST is read from a folder, and not from a {type(folder).__name__}.")
    if folder is None and os.environ.get("MINITHEANO_DATA"):
        folder = Path(os.environ["MINITHEANO_DATA"], "mnist")
    folder = download() if folder is None else Path(folder).expanduser()
    train, test = _read_pair(folder, "train"), _read_pair(folder, "t10k")
    if train[0].shape[1] != test[0].shape[1]:
        raise InputError(
            f"The training images in {folder} have {train[0].shape[1]} pixels, but the test "
            f"images have {test[0].shape[1]}. Use four files from one data set."
        )
    return train, test


def read_digits(folder: str | Path | None = None) -> tuple[Pair, Pair]:
    """Like `read_mnist`, for models that need MNIST's image size and number of classes."""
    train, test = read_mnist(folder)
    if any(x.shape[1] != 28 * 28 or len(x) < 12 or y.max() > 9 for x, y in (train, test)):
        raise InputError(
            "This example needs images of 28 by 28 pixels, at least 12 in each file, and labels "
            "from 0 to 9, as in MNIST."
        )
    return train, test


def download(url: str = URL, checksums: dict[str, str] = CHECKSUMS) -> Path:
    """Fetch whichever of the files are not in the user's cache yet. Returns their folder."""
    files = [
        fetch(f"{url}{name}.gz", checksum, f"mnist/{name}.gz", NAME_A_FOLDER)
        for name, checksum in checksums.items()
    ]
    return files[0].parent


def _read_pair(folder: Path, part: str) -> Pair:
    image_file = _find(folder, f"{part}-images-idx3-ubyte")
    label_file = _find(folder, f"{part}-labels-idx1-ubyte")
    images, labels = _read_idx(image_file, ndim=3), _read_idx(label_file, ndim=1)
    if len(images) != len(labels):
        raise InputError(
            f"{image_file} has {len(images)} images, but {label_file} has {len(labels)} labels. "
            "Use four files from one data set."
        )
    return images.reshape(len(images), math.prod(images.shape[1:])), labels


def _find(folder: Path, name: str) -> Path:
    """Find a file, also as unpacking tools leave it: as train-images.idx3-ubyte, or in a folder."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Instead, {NAME_A_FOLDER}.")
    for path in [*sorted(folder.glob("*")), *sorted(folder.glob("*/*"))]:
        is_match = path.name.lower().removesuffix(".gz").replace(".", "-") == name
        if is_match and path.is_file() and path.parent.name in (folder.name, name):
            return path
    raise InputError(f"{folder} has no {name} or {name}.gz. Add that file, or {NAME_A_FOLDER}.")


def _read_idx(path: Path, ndim: int) -> NDArray[np.uint8]:
    """An IDX file is the bytes 0, 0, 8 and ndim, a 32-bit length per axis, and then the data."""
    again = "Download or copy it again."
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut short or damaged ({error}). {again}") from None

    start = 4 + 4 * ndim
    if len(content) < start:
        raise InputError(f"{path} is cut short: it has only {len(content)} bytes. {again}")
    if content[:4] != bytes([0, 0, 8, ndim]):
        raise InputError(
            f"{path} is not an IDX file of {'images' if ndim > 1 else 'labels'}. {again}"
        )
    shape = np.frombuffer(content, ">u4", count=ndim, offset=4).tolist()
    found, promised = len(content) - start, math.prod(shape)
    if found != promised:
        problem = "cut short" if found < promised else "too long"
        raise InputError(f"{path} is {problem}: {found} bytes of data, not {promised}. {again}")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)
