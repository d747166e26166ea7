"""Open what Theano saved.

A pickle names the class of each object in it. `classes.py` answers every name of Theano's with a
*record*: an object that only holds the stored attributes. `records.py` then turns the records of
variables into our variables, by the table of ops in `ops.py`. `archives.py` is `pkl_utils`.
"""
