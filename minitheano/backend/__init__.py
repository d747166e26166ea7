"""The back end: from a graph to a Python function that calls NumPy."""
