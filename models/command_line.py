"""What every example does around its model: read flags, save results, and report bad input."""

import argparse
import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import minitheano
from models.files import InputError
from models.lr_seg_engine import LrSegEngine


def example_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        name, description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--out", type=Path, default=Path("out", name), help="folder for results")
    return parser


def add_engine_flags(parser: argparse.ArgumentParser, batch_size: int) -> None:
    defaults = LrSegEngine()
    add = parser.add_argument
    add("--learning-rate", type=float, default=defaults.learning_rate, help="size of a step")
    add("--epochs", "--n-epochs", type=int, default=defaults.n_epochs, help="most passes")
    add("--batch-size", type=int, default=batch_size, help="examples per step")


def save_results(out: Path, metrics: dict[str, Any], **graphs: Any) -> None:
    """Write metrics.json, and a picture of each graph under its keyword."""
    out.mkdir(parents=True, exist_ok=True)
    (out / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n")
    with warnings.catch_warnings(record=True) as notices:  # that Graphviz is not installed
        for name, graph in graphs.items():
            minitheano.draw(graph, out / f"{name}.svg")
            minitheano.draw(graph, out / f"{name}.png")
    if notices:
        print(notices[0].message, file=sys.stderr)
    print(f"The results are in {out}")


def run_example(main: Callable[[], None]) -> None:
    """A bad file or setting ends the example with its message, and no traceback."""
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
