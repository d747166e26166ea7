"""Control flow inside a graph: loops and branches.

Python's own `for` and `if` run while a graph is being built, when no variable has a value yet. A
loop or a branch that depends on values must be a node of the graph.

    loops/        `scan`. The loop becomes one op, which holds the graph of a single step. Its
                  gradient is a second loop that runs backwards, and its code is a Python `for`.
    branches.py   `ifelse`. Only the chosen branch is computed, in the gradient too.
"""
