"""What old Theano programs need. The rest of minitheano works without this folder.

    scripts.py       `minitheano run`, which starts a script with the folder alias_path/ on its path
    alias.py         makes `import theano` give minitheano
    surroundings.py  brings back names that NumPy, SciPy and Python have dropped (with images.py)
    hints.py         advice after the traceback of an old script
    recording.py     `minitheano run --draw`
    python2/         runs and converts Python 2
    saved/           opens the models that Theano pickled
    protocol/        runs ops that were written for Theano
    paths/           Theano's rarer import paths, such as `theano.gof`

The other files define Theano's rarer functions: queries.py, spellings.py, gradients.py, testing.py
and gpu.py.
"""
