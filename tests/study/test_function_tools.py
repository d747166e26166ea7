"""What a compiled function shows of itself, on the two tutorial models."""

import ast
import inspect

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile.nanguardmode import NanGuardMode
from models.lr_seg_engine import LrSegEngine
from tests.study import subjects


def test_the_checking_mode_names_the_log_that_overflows_and_its_line():
    cost, wrt, values = subjects.binary_logistic()
    updates = [
        (v, v - 0.1 * g) for v, g in zip(wrt, T.grad(cost, wrt, stabilize=False), strict=True)
    ]
    mode = NanGuardMode(big_is_error=False).excluding("stabilize")
    train = theano.function([*values], cost, updates=updates, mode=mode)
    with pytest.raises(AssertionError) as fault:
        train(*values.values())
    lines, first = inspect.getsourcelines(subjects.binary_logistic)
    (number,) = [k for k, line in enumerate(lines, first) if "T.log(1 - p_1)" in line]
    assert "log(" in str(fault.value).splitlines()[0] and "forward" in str(fault.value)
    assert f"subjects.py, line {number}:" in str(fault.value)


def test_the_engines_training_step_is_short_and_runs_on_numpy_alone(tmp_path):
    engine = LrSegEngine(n_epochs=1, model_path=tmp_path / "model.pkl")
    engine.train()
    f = engine.train_model
    imports = [
        n for n in ast.walk(ast.parse(f.source)) if isinstance(n, ast.Import | ast.ImportFrom)
    ]
    assert [ast.unparse(n) for n in imports] == ["import numpy as np"]
    assert len(f.source.splitlines()) < 60

    namespace = dict(f.constants)
    assert all(isinstance(value, np.ndarray | np.generic) for value in namespace.values())
    exec(f.source, namespace)
    results = namespace["train_model"](np.array(3), *(v.get_value() for v in f.get_shared()))
    expected = [f(3), *(v.get_value() for v in engine.classifier.params)]
    for result, value in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, value)
