r"""From a graph to mathematics that a person can read. `theano.formula` starts here.

The work has two halves. First the graph is translated, node by node, into *terms*: sums, products
and calls, simplified as they are built. Then the terms are written as text or as LaTeX.

Take the gradient of `(x ** 2).mean()` by the vector x. Leaving out a cast and one more fill, its
graph is `fill(x ** 2, 1 / (x ** 2).shape[0]) * 2 * x ** (2 - 1)`. For each node, a table gives the
rule of its op, and the rule builds a term from the terms of the node's inputs:

    node                 what its rule does                            term
    (x ** 2).shape[0]    finds a plainer array with that length        len(x)
    1 / ...              gives that term the exponent -1               1 / len(x)
    fill(x ** 2, ...)    drops the fill, which broadcasting implies    1 / len(x)
    ... * 2              multiplies the coefficients                   2 / len(x)
    2 - 1                adds like terms                               1
    x ** ...             multiplies the exponents                      x
    ... * ...            joins the two products                        2 * x / len(x)

The last term is a `Product` with the coefficient 2 and the powers {x: 1, len(x): -1}. `Plain`
writes it as `2 * x / len(x)`, and `Latex` as `\frac{2}{N}\,x`.

The files, in the order in which to read them:

    terms.py        what a term is, and how terms are multiplied
    sums.py         adding terms, and the search for the shortest form of a sum
    matrices.py     products, transposes and inverses of matrices
    translate.py    from variables to terms, word for word
    simplify.py     from variables to simplified terms, by a table of rules
    rules/          that table, with a short function for each kind of op
    lengths.py      which axes are equally long, so that one `len(x)` can stand for them all

    writer.py       `Formula`, which lays out the lines and names the repeated parts
    plain.py        terms as text, with a table for particular ops in calls.py
    latex.py        terms as LaTeX, with a table for particular ops in latex_calls.py
    latex_names.py  the user's names in LaTeX

An op that is in none of the tables is written as an ordinary call, such as `sort(x)`.
"""
