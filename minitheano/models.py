"""The examples' models, to import from anywhere: `from minitheano.models import LrSegEngine`.

Their source is the `models` folder, which lies beside this package in a clone and inside it in
the wheel. Other projects need the name `models`, so we do not install it. Instead, `__path__` tells
Python to look in that folder for this module's submodules, such as `minitheano.models.files`.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
__path__ = [str(_ROOT / "models")]

from minitheano.models.logistic_regression import LogisticRegression  # noqa: E402
from minitheano.models.lr_seg_engine import LrSegEngine  # noqa: E402
from minitheano.models.mnist_loader import MnistLoader  # noqa: E402
from minitheano.models.seg_loader import SegLoader  # noqa: E402

__all__ = ["LogisticRegression", "LrSegEngine", "MnistLoader", "SegLoader"]
