"""What the full library wraps around the backward walk of `graph/gradient.py`."""
