"""The profile, the picture and the printed tree are all of the program that runs."""

import re

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.ifelse import ifelse

z, y, rows = T.dmatrix("z"), T.lvector("y"), T.lvector("rows")


def cost(scores):
    return T.nnet.categorical_crossentropy(T.nnet.softmax(scores), y).mean()


def slope(scores):
    return T.grad(cost(scores), scores)


def plain(**options):
    return theano.function([z, y], slope(z), **options)


def in_a_patch(**options):
    table = theano.shared(np.zeros((9, 2)), "table")
    part = table[rows]
    updates = {table: T.inc_subtensor(part, -slope(part))}
    return theano.function([rows, y], updates=updates, **options)


def in_a_loop(**options):
    path, _ = theano.scan(lambda at: at - slope(at), outputs_info=z, n_steps=3)
    return theano.function([z, y], path[-1], **options)


def in_a_branch(**options):
    return theano.function([z, y], ifelse(z[0, 0] > 0, slope(z), z), **options)


FUNCTIONS = [plain, in_a_patch, in_a_loop, in_a_branch]


@pytest.mark.parametrize("optimizer", ["fast_run", None])
@pytest.mark.parametrize("build", FUNCTIONS)
def test_a_profile_adds_nothing_to_the_code_but_its_clock(build, optimizer):
    mode = theano.Mode(optimizer=optimizer)
    timed = build(profile=True, mode=mode).writer.source
    assert ("crossentropy_gradient" in timed) == bool(optimizer) and "clock" in timed
    assert re.sub(r"; watch\.clock\(\w+\)", "", timed) == build(mode=mode).writer.source


def test_a_profile_times_a_patch_that_is_written_in_place():
    f = in_a_patch(profile=True)
    (table,) = f.get_shared()
    address = table.get_value(borrow=True).ctypes.data
    f([1, 4], [0, 1])
    assert table.get_value(borrow=True).ctypes.data == address
    assert table.get_value()[[1, 4]].tolist() == [[0.25, -0.25], [-0.25, 0.25]]
    assert {"crossentropy_gradient", "inc_subtensor"} <= {node.op.name for node in f.profile.runs}
    assert "crossentropy_gradient" in str(f.profile)


@pytest.mark.parametrize("build", FUNCTIONS)
def test_the_rewritten_picture_has_the_ops_of_the_speed_pass(build):
    assert "crossentropy_gradient" in theano.draw(build(), rewritten=True).source


def test_the_other_views_have_them_too():
    f = in_a_patch()
    tree = theano.printing.debugprint(f, file="str")
    assert "crossentropy_gradient" in tree and "(update of table)" in tree
    assert "crossentropy_gradient" in {node.op.name for node in f.maker.fgraph.apply_nodes}
    values = {z: np.zeros((1, 2)), y: [0]}
    assert "crossentropy_gradient" in theano.draw(slope(z), rewritten=True, values=values).source


def test_a_backward_pass_is_drawn_on_ops_that_have_derivatives():
    w = theano.shared(np.ones((50, 50)), "w")
    f = theano.function([], (w**2).sum())
    assert "sum_of_squares" in theano.draw(f, rewritten=True).source
    assert "sum_of_squares" not in theano.draw(f, rewritten=True, wrt=w).source
