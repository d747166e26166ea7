"""What every example does around its model: read flags, save results, and report bad input."""

import argparse
import io
import math
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import minitheano

from ..files import InputError, save_json
from ..lr_seg_engine import LrSegEngine


class _Help(argparse.RawDescriptionHelpFormatter, argparse.ArgumentDefaultsHelpFormatter):
    """Keeps the paragraphs of a script's docstring, and shows each flag's default."""


def example_parser(
    name: str, description: str | None, *, plots: bool = False, seed: int | None = None
) -> argparse.ArgumentParser:
    """A parser with --out. `plots` adds --show, and `seed` adds --seed with that default."""
    parser = argparse.ArgumentParser(name, description=description, formatter_class=_Help)
    parser.add_argument("--out", type=Path, default=Path("out", name), help="folder for results")
    if plots:
        parser.add_argument("--show", action="store_true", help="also open the plots in windows")
    if seed is not None:
        parser.add_argument("--seed", type=_seed, default=seed, help="for every random choice")
    return parser


def add_data_flag(parser: argparse.ArgumentParser, what: str) -> None:
    """Add --data. `what` tells the user which file or folder it names."""
    parser.add_argument(
        "--data", metavar="PATH", help=f"{what}; without it, $MINITHEANO_DATA or a download"
    )


def add_training_flags(
    parser: argparse.ArgumentParser, rate: float, epochs: int, batch_size: int
) -> None:
    """Add --learning-rate, --epochs and --batch-size, with these defaults."""
    add = parser.add_argument
    add("--learning-rate", type=positive, default=rate, help="size of a step")
    add("--epochs", "--n-epochs", type=count, default=epochs, help="most passes over the data")
    add("--batch-size", type=count, default=batch_size, help="examples per step")


def add_engine_flags(parser: argparse.ArgumentParser, batch_size: int) -> None:
    """Add the training flags, with the rate and the epochs of `LrSegEngine` as defaults."""
    defaults = LrSegEngine()
    add_training_flags(parser, defaults.learning_rate, defaults.n_epochs, batch_size)


def count(text: str) -> int:
    """Read a flag's value as a whole number of at least 1."""
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, at least 1, not {text!r}")
    return int(text)


def positive(text: str) -> float:
    """Read a flag's value as a finite number above 0."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
    return float(text)


def _seed(text: str) -> int:
    if not text.strip().isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"must be a whole number below 2**32, not {text!r}")
    return int(text)


def finite(cost: Any) -> float:
    """The cost as a float. If it is NaN or infinite, training has diverged, so raise an error."""
    if not math.isfinite(cost):
        raise InputError("Training diverged: the cost is not finite. Lower the learning rate.")
    return float(cost)


def save_results(out: Path, metrics: dict[str, Any], **graphs: Any) -> None:
    """Write metrics.json, and a picture of each graph under its keyword."""
    for value in metrics.values():
        if np.asarray(value).dtype.kind == "f":
            finite(np.sum(value))
    save_json(metrics, out / "metrics.json")
    with warnings.catch_warnings(record=True) as notices:  # such as: Graphviz is missing
        for name, graph in graphs.items():
            minitheano.draw(graph, out / f"{name}.svg")
            minitheano.draw(graph, out / f"{name}.png")
    if notices:
        print(notices[0].message, file=sys.stderr)
    print(f"The results are in {out}")


@contextmanager
def examples_extra() -> Iterator[None]:
    """Put around imports of optional packages. If a package is missing, say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        sys.exit(
            f"error: This example needs {package}. Run `pip install {package}`, or get all that "
            'the examples use with `pip install ".[examples]"` in a clone of minitheano.'
        )


def run_example(main: Callable[[], None]) -> None:
    """Run an example. A bad file or setting ends it with a message, and without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # some terminals lack some characters
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # `finite` reports these clearly
            main()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
