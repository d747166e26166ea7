"""Running Theano scripts and the examples."""
