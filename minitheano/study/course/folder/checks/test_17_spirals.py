"""Stage 17: two spirals. The figures for Adam follow from the formulas on the page."""

import numpy as np
import pytest
from graph import function, shared
from spirals import adam, classifier, spirals
from tools import gives


def test_adam():
    """m and v have the shape of their weight, which may have any number of axes, or none."""
    a, b = shared([1.0, 5e-9]), shared(-3.0)
    step = function([], [], adam((a**2).sum() + b**2, [a, b], 0.5))
    step()
    assert gives(a[0], 0.5) and gives(b, -2.5), (
        "Adam's first step moves every weight downhill by just the rate. Use the new m and v, "
        "divide each by its correction with t = 1, and take the square root of v. m and v are two "
        "shared variables, and not one."
    )
    assert gives(a[1], -0.25), (
        "A gradient of 1e-8 must move its weight by half the rate. Add 1e-8 to the divisor, after "
        "the square root. Without it, a gradient of 0 gives 0 / 0."
    )
    step()
    assert gives(b, -2.00421123), (
        "Adam's second step is wrong. t, and each weight's own m and v, are shared variables that "
        "need updates too. They decay by 0.9 and 0.99."
    )


@pytest.mark.seconds(60)
def test_the_classifier():
    """step and predict must both take any number of points."""
    (step, predict), training, (points, labels) = classifier(), spirals(), spirals(1000)
    for _ in range(1000):
        step(*training)
    p = predict(points)
    step(points, labels)
    assert np.isfinite(p).all(), "Training has led to NaN. Stabilize the cost before Adam gets it."
    assert p.shape == (1000, 2) and np.allclose(p.sum(1), 1), (
        "predict must give a row of two probabilities for each point, which add up to 1."
    )
    right = np.mean(p.argmax(1) == labels)
    assert right > 0.97, (
        f"After 1,000 steps, {right:.0%} of new points are right, and over 97% must be. Does the "
        "cost fall, and does each row count only its own label? Layers need tanh between them, "
        "biases, random starting weights and updates. If they have all these, try more units or "
        "another rate."
    )
