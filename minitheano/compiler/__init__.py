"""The compiler of the full library. Read `graph/program.py` and `graph/codegen.py` first.

Those two files turn a graph into NumPy code, with one line for each node. This folder extends their
classes, to make that code stable and fast. A *pass* is one stage of that improvement. Most passes
apply *rules*, each of which swaps a small formula for a better one. `function(...)` goes through
these files in order:

1. From the user's arguments to a program

    build.py          `function`: checks the arguments, and gathers the updates
    specs.py          `In` and `Out`: inputs with names and default values
    replacements.py   `givens`, `updates` and `clone`
    mode.py           `Mode`: which passes to run. passes.py has their names

2. From that program to a better one

    tables.py         computes the update of a large table only on the rows that change
    program.py        runs the passes that consist of rules
    rewrites/         the rules that stabilise and simplify
    branches.py       moves each branch of an `ifelse` into a graph of its own
    patches.py        finds the updates that change only a few entries of an array
    speed/            the rules that someone tuning NumPy would apply

3. From the program to code

    schedule.py       which nodes must run, and which lengths must be checked
    buffers.py        which arrays may be overwritten, and when they can be freed
    codegen.py        writes the code. names.py names its variables
    source.py         adds the helpers that the code calls, for `f.source`

4. A call

    function.py       `Function`: converts the arguments, runs the code, and stores the updates
    process.py        threads, and the memory allocator
    watching.py       the NaN guard, the monitor and the profile
    evaluate.py       runs a graph node by node, to explain a call that has failed

compound.py is the base of the ops that hold graphs, such as a loop. catalog.py lists every op.
"""
