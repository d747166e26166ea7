"""Python 2 programs, run with Python 2's meaning.

`detect` decides which files are Python 2. `translate` rewrites one as Python 3 that calls
`runtime`, under the name `_py2`, wherever the two languages differ. `importing` does that in
memory, and `convert` on disk.

This runs before a script has set THEANO_FLAGS or OMP_NUM_THREADS, so it must not import
minitheano, which imports NumPy. `alias_path/_py2.py` therefore loads it under another package
name, and that is why the imports in this folder are relative.
"""
