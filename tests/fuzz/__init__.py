"""Random graphs, held to NumPy, to the plain evaluator, to finite differences and to Theano."""
