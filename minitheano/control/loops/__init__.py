"""Loops in a graph: how a call of `scan` becomes an op, a gradient and code.

    totals, _ = scan(lambda x, total: total + x, xs, 0.0)

`scan` calls the lambda just once, on two new symbolic variables, to get the graph of one step. That
graph, the loop's *body*, is stored in a `Scan` op, and `totals` is an output of that op. `grad`
backpropagates through the body, and makes the result the body of a second `Scan`, which visits the
steps in reverse. `function` writes each `Scan` as a Python `for`.

Read the files in this order:

    scan          what a user calls: `scan`, `map`, `reduce`, `foldl` and `foldr`
    loop          the one simple kind of loop that they all become, and the names of its parts
    lowering      the translation into that loop. It reads the user's arguments with `arguments`
    op            the `Scan` op and its gradient: backpropagation through time
    code          the generated `for`

Each of the other files solves one further problem:

    last_rows     saving memory when a program reads only the last steps
    hoisting      saving time, by computing parts of many steps at once
    lookups       keeping the gradient of a table sparse, when each step looks up a few rows
    edges         keeping log(sigmoid(z)) stable when only one of the two is inside the loop
    no_steps      the shape of the outputs when the loop takes no steps
    vmap          what `vmap` does with loops, branches, draws and ops that have no rule
    jacobian      `jacobian` and `hessian`, which loop over the entries of an expression
    checkpoints   `scan_checkpoints`, whose gradient recomputes steps to save memory
"""
