"""What minitheano needs in order to tell a user about a mistake, in the user's own terms.

errors.py     the exception classes that Theano programs catch
describe.py   a short text for a variable or a node, such as "(x + y)"
origin.py     the line of the user's program that built a node
faults.py     the full message for a node that cannot be computed
purpose.py    whether a node is being built for the user, or as a working copy
missing.py    the message for a name that does not exist, such as T.sofmax
public.py     how public modules load names lazily, and give that message
"""
