"""The *leaves* of a graph: the variables that no node computes, through which values enter.

inputs.py      T.matrix, T.ivector and the like, whose values are given in each call
constants.py   T.constant, whose value is fixed
shared.py      theano.shared, whose value is kept between calls
container.py   the box in which a shared variable keeps that value, and its locks
types.py       T.TensorType, and the check that a value fits a type
"""
