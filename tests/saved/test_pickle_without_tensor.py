"""Ops are stored by name even in a program that has not loaded the list of ops yet."""

SCRIPT = """
import pickle, re, sys
import minitheano as theano
w = theano.shared([1.0, 2.0])
doubled, _ = theano.map(lambda x: 2 * x.exp().log(), w)
assert "minitheano.tensor" not in sys.modules
stored = pickle.dumps(doubled.cumsum(), protocol=0)
print(set(re.findall(rb"minitheano[\\w.]*", stored)), pickle.loads(stored).eval().round(9))
"""


def test_a_pickle_names_only_the_function_that_restores_it(python):
    assert python("-c", SCRIPT).stdout == "{b'minitheano.pickling'} [2. 6.]\n"
