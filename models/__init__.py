"""The models, data loaders and training loop that the examples share.

The names here need only NumPy. The modules for plots and tables need the `examples` extra.
Saved classifiers name the module of their class, so these modules keep their names.
"""

from models.logistic_regression import LogisticRegression
from models.lr_seg_engine import LrSegEngine
from models.mnist_loader import MnistLoader
from models.seg_loader import SegLoader

__all__ = ["LogisticRegression", "LrSegEngine", "MnistLoader", "SegLoader"]
