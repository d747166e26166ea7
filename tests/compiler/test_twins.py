"""Shared variables that have one value between them, and default updates under `clone`."""

import copy
import pickle

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor.shared_randomstreams import RandomStreams


def unshared(variable):
    return theano.clone(variable, share_inputs=False)


def pickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("make_twin", [copy.copy, unshared])
def test_twins_always_have_the_same_value(make_twin):
    first = theano.shared(1.0)
    second = make_twin(first)
    second.set_value(3.0)
    theano.function([], updates={first: first + second})()
    assert first is not second and first.get_value() == second.get_value() == 6


def test_a_running_mean_moves_only_where_its_clone_is_used():
    x, mean = T.dscalar("x"), theano.shared(2.0)
    moving = unshared(mean)
    moving.default_update = (moving + x) / 2
    assert theano.function([x], x - mean)(100) == 98
    assert unshared(moving).eval() == 2
    theano.function([x], x + 0 * moving)(4)
    assert mean.get_value() == 3


def test_the_later_update_of_two_twins_is_kept():
    first = theano.shared(0)
    second = unshared(first)
    theano.function([], updates=[(first, first + 1), (second, second + 10)])()
    assert first.get_value() == 10


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy])
def test_twins_that_are_stored_together_stay_twins(duplicate):
    w, rng = theano.shared(1.0), RandomStreams(1).uniform(()).rng
    first, second, one_rng, other_rng = duplicate([w, unshared(w), rng, unshared(rng)])
    first.set_value(2.0)
    assert (second.get_value(), w.get_value()) == (2, 1)
    one_rng.get_value(borrow=True).seed(5)
    assert other_rng.get_value().rand() == np.random.RandomState(5).rand()


def test_a_default_update_can_be_deleted():
    count = theano.shared(0)
    count.default_update = count + 1
    del count.default_update
    f = theano.function([], count)
    assert [f(), f()] == [0, 0]
