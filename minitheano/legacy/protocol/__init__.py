"""Run the ops that users wrote for Theano.

Theano's `Op` has other methods than ours: `make_node`, `perform` and `grad`. We call an op that has
those methods a *written op*. It never enters a graph itself. An `Adapter`, which is one of our ops,
takes its place there and calls its methods. Where the cost does not use a variable, such an op gets
or gives a marker of `DisconnectedType` in place of the adjoint.

    op.py           the classes that a written op is made with: `Op` and `Apply`
    adapter.py      the `Adapter`
    ready_made.py   written ops that Theano supplied: `as_op`, `ViewOp` and `Assert`
    from_graph.py   another of those, `OpFromGraph`
    stored.py       how these ops are rebuilt from a pickle
"""
