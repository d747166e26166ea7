"""Ops that work along an axis. A *reduction* collapses the axis to one value, as a sum does.

statistics.py   the reductions that users call: sum, mean, var, max, norm and others
kinds.py        the ops behind those functions, with their gradients
running.py      running sums and products, which keep the axis
sorting.py      sorting, searching and counting
"""
