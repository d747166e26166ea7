"""What translated code calls, to get the results of Python 2. `names.py` lists it all."""
