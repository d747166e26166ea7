"""Ops that make, move, join and index entries, without doing arithmetic on them.

broadcasting.py   read a length, and declare which axes broadcast
lengths.py        turn a shape argument, such as (n, -1), into variables
creation.py       zeros, ones, arange, eye
filling.py        zeros_like and ones_like
reshaping.py      reshape, flatten, transpose, and adding axes
axes.py           NumPy's moveaxis, flip and pad
joining.py        concatenate and stack
repeating.py      repeat, tile, roll and split
indexing.py       take, set_subtensor and inc_subtensor
subscripts.py     the shape of x[...]
diagonals.py      diagonals and triangles of a matrix
positions.py      rarer functions on indices, such as choose and unravel_index
"""
