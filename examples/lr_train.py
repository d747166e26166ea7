"""Train logistic regression to tell whether a point is on the line y = x.

Saves the best model for lr_run, and draws the graph of the cost.
"""

import _path  # noqa: F401

from models import LrSegEngine
from models.support.command_line import add_engine_flags, example_parser, run_example, save_results


def main() -> None:
    parser = example_parser("lr_train", __doc__)
    add_engine_flags(parser, batch_size=1)
    options = parser.parse_args()

    engine = LrSegEngine(
        learning_rate=options.learning_rate,
        n_epochs=options.epochs,
        batch_size=options.batch_size,
        model_path=options.out / "best_model.pkl",
    )
    result = engine.train()
    save_results(options.out, result._asdict(), cost=engine.cost)


if __name__ == "__main__":
    run_example(main)
