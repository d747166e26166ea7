"""Label points with the model that lr_train saved.

1 means on the line y = x, and 0 means off it.
"""

import re
from pathlib import Path

import _path  # noqa: F401

from models import LrSegEngine
from models.files import InputError
from models.support.command_line import example_parser, run_example, save_results


def parse_point(text: str) -> list[float]:
    try:
        return [float(number) for number in re.split(r"[,\s]+", text.strip("()[] "))]
    except ValueError:
        raise InputError(f"{text!r} is not a point. Write it as X,Y: for example 2.5,4") from None


def main() -> None:
    parser = example_parser("lr_run", __doc__)
    parser.add_argument(
        "--model", type=Path, default=Path("out/lr_train/best_model.pkl"), help="the saved model"
    )
    parser.add_argument(
        "points", nargs="*", default=["2.0,2.0"], metavar="X,Y", help="put -- before a negative X"
    )
    options = parser.parse_args()
    points = [parse_point(text) for text in options.points]
    if len(set(map(len, points))) > 1 or len(points[0]) < 2:
        raise InputError(f"Write each point as X,Y, as in 2,2 1.5,4. These are {points}.")

    engine = LrSegEngine(model_path=options.model)
    labels = engine.run(points)
    save_results(options.out, {"labels": labels.tolist()}, predict=engine.predict_model)


if __name__ == "__main__":
    run_example(main)
