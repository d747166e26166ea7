"""Train logistic regression on a table of your own, and label new rows with it.

    classify_table --data FILE --label COLUMN
    classify_table --predict NEW_FILE

The model and the engine are those of lr_train. Only the loader differs.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import _path  # noqa: F401
import numpy as np

from models import LrSegEngine
from models.files import InputError
from models.support import plots
from models.support.command_line import (
    count,
    example_parser,
    examples_extra,
    positive,
    run_example,
    save_results,
)
from models.tables.settings import TableSettings, add_table_flags, counted, listed

with examples_extra():
    from models.tables.loader import TableLoader
    from models.tables.model import TableModel, save_predictions
    from models.tables.report import confusion_matrix, print_columns, print_confusion, print_notes

# The batch size grows with the table, so that training takes about the same number of steps for any
# table. The time taken is then proportional to the number of rows.
STEPS, MOST_BATCHES, SMALLEST_BATCH = 5000, 25, 32
TRAINING_FLAGS = ["features", "ignore", "categorical", "numeric", "keep_case"]
TRAINING_FLAGS += ["seed", "learning_rate", "epochs", "batch_size"]


def train(options: argparse.Namespace, settings: TableSettings) -> None:
    loader = TableLoader(settings, options.seed)
    datasets = loader.load_data(options.data)
    (_, train_y), (_, valid_y), (test_x, test_y) = (
        (x.get_value(True), y.eval()) for x, y in datasets
    )
    classes = loader.schema.classes
    print_notes(loader.notes)
    print_columns(loader.schema)
    print(f"Rows: {len(train_y):,} to train, {len(valid_y):,} to validate, {len(test_y):,} to test")

    batch_size = options.batch_size or max(SMALLEST_BATCH, math.ceil(len(train_y) / MOST_BATCHES))
    engine = LrSegEngine(
        learning_rate=options.learning_rate,
        n_epochs=options.epochs or math.ceil(STEPS / math.ceil(len(train_y) / batch_size)),
        batch_size=batch_size,
        model_path=None,  # it is saved below, once it is finished, together with its columns
        every_row=True,
        judge_by_cost=True,
        verbose=False,
    )
    result = engine.train(datasets)
    model = TableModel(loader.schema, *(param.get_value() for param in engine.classifier.params))
    model.save(options.model)

    confusion = confusion_matrix(test_y, model.probabilities(test_x).argmax(axis=1), len(classes))
    majority = np.bincount(train_y).argmax()
    accuracy, baseline = confusion.trace() / len(test_y), np.mean(test_y == majority)
    print(f"\nTest accuracy: {accuracy:.4f} ({confusion.trace():,} of {len(test_y):,} rows)")
    print(f"Baseline:      {baseline:.4f} (the majority class, {listed([classes[majority]])})\n")
    print_confusion(confusion, classes)

    metrics = {
        "test_accuracy": float(accuracy),
        "baseline_accuracy": float(baseline),
        "validation_accuracy": 1 - result.validation_error,
        "classes": classes,
        "confusion_matrix": confusion.tolist(),
    }
    print(f"\nThe model is in {options.model}")
    save_results(options.out, metrics)
    plots.save_plots(
        options, confusion=plots.confusion_plot(confusion, [listed([c]) for c in classes])
    )


def predict(options: argparse.Namespace, settings: TableSettings) -> None:
    model = TableModel.load(options.model)
    if not options.data and settings.label and not model.schema.has_label(settings.label):
        raise InputError(f"The model predicts {model.schema.label!r}, and not {settings.label!r}.")
    inputs, notes = model.schema.read_inputs(options.predict, settings)
    print_notes(notes)
    probabilities, classes = model.probabilities(inputs), model.schema.classes
    save_predictions(probabilities, classes, options.out / "predictions.csv")
    counts = np.bincount(probabilities.argmax(axis=1))
    found = listed(f"{n:,} as {name}" for n, name in zip(counts, classes, strict=False) if n)
    print(f"Labelled {counted(len(inputs), 'row')}: {found}")
    print(f"The predictions are in {options.out / 'predictions.csv'}")


def main() -> None:
    parser = example_parser("classify_table", __doc__, plots=True, seed=0)
    add = parser.add_argument
    add("--data", type=Path, metavar="FILE", help="the table to train on")
    add("--predict", type=Path, metavar="FILE", help="a table to label, into predictions.csv")
    add("--model", type=Path, metavar="FILE", help="without it, model.json in the results' folder")
    add("--learning-rate", type=positive, default=0.13, help="size of a step")
    add("--epochs", type=count, help=f"most passes; without it, enough for {STEPS} steps")
    add("--batch-size", type=count, help="examples per step; without it, by the table's size")
    add_table_flags(parser)
    options = parser.parse_args()
    if not options.data and not options.predict:
        parser.error("give --data FILE to train, or --predict FILE to label new rows")
    for name in () if options.data else TRAINING_FLAGS:
        if name in options and getattr(options, name) != parser.get_default(name):
            parser.error(f"--{name.replace('_', '-')} is for training, so it needs --data FILE")

    options.model = options.model or options.out / "model.json"
    written = [options.model, options.out / "metrics.json", options.out / "predictions.csv"]
    for table in filter(None, [options.data, options.predict]):
        if table.resolve() in [path.resolve() for path in written]:
            raise InputError(
                f"The results would overwrite {table}. Choose another --out or --model."
            )

    if options.data and options.model.exists() and options.model.suffix != ".json":
        raise InputError(f"The model would overwrite {options.model}. Name a .json file.")

    settings = TableSettings.from_flags(options)
    if options.data:
        train(options, settings)
    if options.predict:
        predict(options, replace(settings, skip=()) if options.data else settings)


if __name__ == "__main__":
    run_example(main)
