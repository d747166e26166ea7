"""The three parts of the Theano tutorial. Read them in this order:

    logistic_regression  `LogisticRegression`, the model
    seg_loader           `SegLoader`, which gives it data. `mnist_loader` is a second loader
    lr_seg_engine        `LrSegEngine`, which trains it, saves it and labels new rows

Beside them, `layers` has the layers of the larger networks, and `files` saves and loads a model.
The folders `tables` and `support` serve the examples, and mostly need the `examples` extra.

This folder is imported as `models` or as `minitheano.models`, so its own imports are relative.
Saved classifiers name the module of their class, so the modules above keep their names.
"""

from .logistic_regression import LogisticRegression
from .lr_seg_engine import LrSegEngine
from .mnist_loader import MnistLoader
from .seg_loader import SegLoader

__all__ = ["LogisticRegression", "LrSegEngine", "MnistLoader", "SegLoader"]
