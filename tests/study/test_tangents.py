import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import Elementwise, explain
from minitheano.errors import DisconnectedInputError
from minitheano.ifelse import ifelse
from tests.study import networks, subjects


def forward(*model, **options):
    return explain(*model, mode="forward", **options)


def test_each_value_is_followed_by_its_tangent():
    steps = forward(*subjects.small())
    assert [(str(step.target), float(step.value)) for step in steps] == [
        ("dx/dx", 1),
        ("dy/dx", 0),
        ("u", 6),
        ("du/dx", 3),
        ("v1", pytest.approx(np.log(6))),
        ("dv1/dx", 0.5),
        ("c", pytest.approx(np.log(6) + 2)),
        ("dc/dx", 1.5),
    ]
    assert str(steps[5]) == "dv1/dx = du/dx / u" and steps.check


def test_one_pass_gives_one_column_of_the_jacobian():
    x, matrix = T.dvector("x"), np.arange(6.0).reshape(2, 3)
    outputs, values = [T.dot(matrix, x), (x**2).sum()], {x: [1, 2, 3]}
    for direction, column in [(None, 0), ({x: [0, 0, 1]}, 2)]:
        steps = forward(outputs, x, values, direction=direction)
        tangents = {step.variable: step.value.tolist() for step in steps if step.kind == "tangent"}
        assert [tangents[v] for v in outputs] == [matrix[:, column].tolist(), 2 * (column + 1)]
    assert "The Jacobian is 3 by 3" in str(steps) and len(steps.check.rows) == 2


@pytest.mark.parametrize("model", [networks.mlp(), *map(subjects.random_model, range(200, 230))])
def test_the_last_tangent_is_the_gradient_along_the_direction(model):
    cost, wrt, values = model
    gradients = theano.function([*values], T.grad(cost, wrt), on_unused_input="ignore")
    gradients, rng = gradients(*values.values()), np.random.default_rng(0)
    direction = {v: rng.normal(size=g.shape) for v, g in zip(wrt, gradients, strict=True)}
    steps = forward(cost, wrt, values, direction=direction)
    slope = sum(np.sum(g * d) for g, d in zip(gradients, direction.values(), strict=True))
    assert steps[-1].value == pytest.approx(slope) and steps.check


def test_it_uses_the_real_rules_and_the_check_can_fail():
    wrong = Elementwise("wrong", np.sin, lambda g, out, x: g * 7 * x)
    x = T.dscalar("x")
    steps = forward(wrong(x), x, {x: 1})
    assert steps[-1].value == 7 and not steps.check


def test_it_takes_stable_shortcuts():
    z = T.dscalar("z")
    cost = T.log(T.nnet.sigmoid(z))
    assert forward(cost, z, {z: -800})[-1].value == 1
    assert np.isnan(forward(cost, z, {z: -800}, stabilize=False)[-1].value)


def test_an_intermediate_variable_may_move_too():
    x = T.dscalar("x")
    square = x**2
    steps = forward(square * x, [x, square], {x: 3}, direction={x: 1, square: 10})
    assert steps[-1].value == 27 + 10 * 3 and steps.check


def test_a_branch_that_is_not_taken_is_not_computed():
    v, i = T.dvector("v"), T.lscalar("i")
    steps = forward(ifelse(i < v.shape[0], v[i], (v**2).sum()), v, {v: [3, 2], i: 5})
    assert steps[-1].value == 6


def test_a_picture_has_each_tangent_beside_its_value():
    cost, wrt, values = subjects.small()
    source = theano.draw(cost, wrt=wrt, values=values, mode="forward").source
    assert "∂v₁/∂x&#160;= ∂u/∂x / u" in source and "dir=back" not in source


def test_bad_arguments_name_the_cause():
    cost, (x, y), values = subjects.small()
    with pytest.raises(ValueError, match="'reverse' or 'forward'"):
        explain(cost, x, mode="sideways")
    with pytest.raises(ValueError, match="mode='forward'"):
        explain(cost, x, direction={x: 1})
    with pytest.raises(TypeError, match="variables of wrt"):
        forward(cost, x, direction={y: 1})
    with pytest.raises(ValueError, match="shape"):
        forward(cost, x, direction={x: [1, 2]})
    with pytest.raises(TypeError, match="floats"):
        forward(cost, T.iscalar())
    with pytest.raises(DisconnectedInputError):
        forward(cost, T.dscalar())
    with pytest.raises(ValueError, match="needs wrt"):
        theano.draw(cost, mode="forward")
