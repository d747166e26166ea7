"""Run a Python 2 program on Python 3, with the results that Python 2 gave.

The program is *translated*: its source is rewritten as Python 3. Wherever the two languages
differ, the new source calls a helper in the *runtime*, which it imports as `_py2`. For example,
`print n / 2` becomes `_py2.print(_py2.div(n, 2))`.

    detect.py       decides which files are Python 2, with the help of reach.py
    importing.py    translates those files in memory, as Python loads them
    convert.py      translates them on disk, for `minitheano convert`
    translate.py    translates one file, by the rules in statements.py and expressions.py
    trees.py        the syntax tree that the rules read, and writer.py, which applies the rules
    changed.py      lists the names whose meaning has changed
    runtime/        the helpers

This code runs before a script has had the chance to set THEANO_FLAGS or OMP_NUM_THREADS, which are
read as minitheano and NumPy are imported. So nothing here may import minitheano. The folder is
loaded under another package name, `_minitheano_legacy`, which is why its imports are relative.
"""
