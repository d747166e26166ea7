"""Theano's rarer import paths, such as `theano.gof` and `theano.sandbox.rng_mrg`.

`minitheano/__init__.py` adds this folder to the package's `__path__`. So the folder `gof/` here is
imported as `minitheano.gof`. The files define almost nothing: each lists the names that Theano had
in that module, and imports them from wherever minitheano defines them.
"""
