"""The ops that the small library in `graph/` does not have, and the functions that apply them.

Each folder is a family, and its `__init__.py` lists its files. Users reach all of this through
`minitheano.tensor`.

    leaves/        where values enter a graph: inputs, constants and shared variables
    elementwise/   ops that work entry by entry, such as sin and clip, and the rules for dtypes
    shapes/        ops that make, reshape, join and index tensors
    reductions/    ops that work along an axis, such as max, cumsum and sort
    linalg/        products, inverses, decompositions and Fourier transforms
    nnet/          activations, losses, convolution and pooling
    random/        random variables
    sparse/        matrices that store only some of their entries

Five files serve all the families:

    traits.py      what the compiler may assume about an op, such as "it cannot fail"
    kernels.py     shortcuts for defining an op
    arguments.py   checks on arguments, such as an axis or a mode
    batching.py    what `vmap` does with each op
    help.py        what `help(T.tanh)` prints

Read `graph/op.py` first, which explains the methods of an op. Many functions here need no op of
their own: they combine other ops, and get their gradients from those.
"""
