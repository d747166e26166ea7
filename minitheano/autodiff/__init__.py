"""The gradients of the full library. Read `graph/gradient.py` first: this folder wraps its walk.

How a gradient is built, in the order in which to read it:

    grad.py        `grad`: checks Theano's arguments, and starts a backward pass
    backward.py    the backward pass: the small library's walk, with a more careful step
    masks.py       one step back through a node, which ignores the entries that `switch` rejects
    shares.py      adds up the shares of a variable, and skips the branch that `ifelse` rejects
    shortcuts.py   differentiates an unstable formula, such as log(sigmoid(z)), in its stable form
    undefined.py   gradients that do not exist
    forward.py     `Rop` and `Lop`, which are made of backward passes
    checkpoint.py  `checkpoint`, whose gradient saves memory by computing some values twice

How a gradient is tested:

    check.py       `check_grad` and `verify_grad`
    probing.py     compares a gradient with finite differences
    luck.py        finds a wrong rule that happens to give the right gradient for one cost
"""
