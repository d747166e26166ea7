"""Train logistic regression on MNIST's digits, to the Deep Learning Tutorials' 7.5% error.

The model and the engine are those of lr_train. Only the loader differs.
"""

import _path  # noqa: F401

from models import LrSegEngine, MnistLoader
from models.support.command_line import (
    add_data_flag,
    add_engine_flags,
    example_parser,
    run_example,
    save_results,
)


def main() -> None:
    parser = example_parser("mnist_sgd", __doc__)
    add_data_flag(parser, "folder with MNIST's four IDX files")
    add_engine_flags(parser, batch_size=600)
    options = parser.parse_args()

    engine = LrSegEngine(
        learning_rate=options.learning_rate,
        n_epochs=options.epochs,
        batch_size=options.batch_size,
        dataset=options.data,
        loader=MnistLoader(),
        model_path=options.out / "best_model.pkl",
    )
    result = engine.train()
    save_results(options.out, result._asdict(), cost=engine.cost, train=engine.train_model)


if __name__ == "__main__":
    run_example(main)
