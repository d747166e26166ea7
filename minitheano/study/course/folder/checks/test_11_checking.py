"""Stage 11: checking gradients."""

import numpy as np
from checking import arcsinh, arctan, cbrt, expm1, finite_differences, is_right
from graph import Elementwise, exp
from shares import slopes
from tools import M, close, gives, m

ONE_ENTRY = (
    " in the first entry alone, where y is 0. No entry may get a g of 0, and every slope must "
    "agree, whatever the sign of the difference."
)


def test_finite_differences():
    """`point` may have any number of axes, or none."""
    x = M.copy()
    found = finite_differences(lambda x: x.sum() ** 2, x, 0.5)
    assert close(x, M), "finite_differences has changed `point`. Work in a copy."
    assert np.shape(found) == x.shape, "Return an array with the shape of `point`."
    assert not np.allclose(found, 4 * M.sum()), "The slopes are doubled: the points are 2 h apart."
    assert np.allclose(found, 2 * M.sum()), (
        "Central differences are exact for a parabola, and yours are not. Move one entry at a "
        "time, by h in both directions, and leave all the others where they were. Then divide by "
        "(2 * h), with its brackets."
    )
    assert close(finite_differences(lambda x: x**3, np.array(1), 0.5), 3.25), (
        "For x ** 3 at the integer 1, with h = 0.5, the slope is 3.25. Use the `h` that is given, "
        "and floats: an array of integers can hold neither the step nor the slope."
    )


def test_is_right():
    """x must fit any `point`, and y need not have the shape of x."""
    for hint, build in {
        "Near a slope of 0, allow a small absolute error.": lambda x: (x - 15) ** 3,
        "For large slopes, allow an error that is relative to their size.": exp,
        "y need not have the shape of x.": lambda x: x[1:].sum(1),
    }.items():
        assert is_right(build, 0 * M + 15), "is_right rejects a right rule. " + hint
    for hint, rule in {
        "is 0.1% too large. Tighten the tolerance.": lambda g, *_: g * 1.001,
        "is too small" + ONE_ENTRY: lambda g, _, x: g * (x > 0),
        "is too large" + ONE_ENTRY: lambda g, _, x: g + g * (x < 1),
        "gives NaN. Every comparison with NaN is false.": lambda g, *_: g * np.nan,
        "forgets g. With the cost y.sum(), g is all ones.": lambda g, *_: g / g,
        "transposes g. Give each entry its own g, and compare slope by slope.": lambda g, *_: g.T,
    }.items():
        wrong = Elementwise("copy", np.positive, rule)
        assert not is_right(wrong, np.arange(4.0).reshape(2, 2)), (
            "is_right accepts a rule that " + hint
        )


def test_the_planted_bug_is_mended():
    for op in (arctan, arcsinh, cbrt, expm1):
        assert gives(op.grad(m, op(m - 1), m - 1), slopes(op.function, M, [M - 1], 0)), (
            "One of the four rules in checking.py is wrong. Find it with is_right, and mend it. If "
            "all four look right, try other kinds of point."
        )
