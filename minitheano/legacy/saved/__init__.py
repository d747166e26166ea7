"""Open the models that Theano saved.

A pickle names the class of each object in it, and Theano's classes do not exist here. So each of
Theano's objects is first loaded as a *record*, which only holds the stored attributes. Then the
records of variables are turned into our variables.

    unpicklers.py   the `pickle.load` that notices Theano's classes, and a safe `np.load`
    records.py      the records, and when each is translated
    ops.py          how to build each of Theano's ops from ours
    loops.py        the same for `Scan`
    archives.py     Theano's zip format, `pkl_utils`
"""
