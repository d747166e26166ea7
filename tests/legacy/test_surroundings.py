import os
import pickle
from collections import OrderedDict

import numpy as np
import pytest

from minitheano.legacy.saved import unpicklers
from minitheano.legacy.saved.unpicklers import reading_plain_data

# Python 2.7's pickle.dumps(np.array([200], "uint8")).
OLD_ARRAY = (
    b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR(I1\n(I1\ntcnumpy\n"
    b"dtype\n(S'u1'\nI0\nI1\ntR(I3\nS'|'\nNNNI-1\nI-1\nI0\ntbI00\nS'\\xc8'\ntb."
)
SCRIPT = f"""
import collections, inspect, pickle, time, numpy as np, theano
from collections import Mapping
assert (np.float, np.int, np.product([2, 3]), np.NINF) == (float, int, 6, -np.inf)
assert np.cast["float32"](0.5).dtype == "float32" and np.fromstring(b"a", "uint8") == [97]
assert isinstance([], collections.Iterable) and time.clock() >= 0
assert inspect.getargspec(lambda a, b=1, **k: 0) == (["a", "b"], None, "k", (1,))
assert pickle.loads({OLD_ARRAY!r}) == [200] and pickle.loads(pickle.dumps(np.load)) is np.load
np.save("options.npy", {{"a": 1}})
assert np.load("options.npy").item() == {{"a": 1}}
np.save("code.npy", [print])
try: np.load("code.npy")
except ValueError as error: assert "builtins.print" in str(error)
else: assert False
assert "float" not in dir(np) and not hasattr(np, "flaot") and np.random.rand() < 1
print(theano.__version__)
"""


def test_old_names_are_back_under_run_and_install_as_theano(run, python, tmp_path):
    (tmp_path / "main.py").write_text(SCRIPT)
    assert run("main.py").stdout == "1.0.5\n"
    notebook = f"import minitheano; minitheano.install_as_theano(){SCRIPT}"
    assert python("-c", notebook).stdout == "1.0.5\n"


def test_importing_minitheano_changes_nothing(python):
    script = "import minitheano, numpy, time; print(hasattr(numpy, 'cast'), hasattr(time, 'clock'))"
    assert python("-c", script).stdout == "False False\n"


def test_a_python_3_program_loads_neither_numpy_nor_the_translator(run, tmp_path):
    (tmp_path / "main.py").write_text("import sys; print({'numpy', 'fissix'} & set(sys.modules))")
    assert run("main.py").stdout == "set()\n"


def test_a_program_can_still_refuse_pickles(run, tmp_path):
    script = "import numpy as np; np.save('a.npy', {}); np.load('a.npy', allow_pickle=False)"
    (tmp_path / "main.py").write_text(script)
    assert "allow_pickle=False" in run("main.py", status=1).stderr


def test_scipys_image_functions(run, tmp_path):
    """The expected values are those of SciPy 1.2."""
    (tmp_path / "main.py").write_text(
        "import numpy as np\nfrom scipy.misc import imread, imresize, imsave, logsumexp\n"
        "imsave('a.png', np.array([[0., 1], [2, 4]]))\n"
        "print(imread('a.png').tolist(), imresize(imread('a.png'), 2., 'nearest')[3].tolist())"
    )
    assert run("main.py").stdout == "[[0, 64], [128, 255]] [128, 128, 255, 255]\n"


def test_numpy_computes_what_it_computes_without_us(run, python, tmp_path):
    (tmp_path / "main.py").write_text(
        "import numpy as np\na = np.random.RandomState(1).randn(8, 8)\n"
        "print(np.linalg.svd(a), np.linalg.svd(np.asmatrix(a)))\n"
        "print(np.random.default_rng(0).multivariate_normal(a[0], a.T @ a))"
    )
    assert run("main.py").stdout == python("main.py").stdout


class Visitor:
    def __reduce__(self):
        return os.mkdir, ("visited",)


class ArrayOfAddresses:
    def __reduce__(self):
        return np.ndarray, ((1,), "O", bytes(8))


@pytest.fixture
def load(monkeypatch, tmp_path):
    """`np.load` as `run` has it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pickle, "load", unpicklers.load)
    return reading_plain_data(np.load)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.pkl"])
def test_np_load_runs_code_only_if_it_is_told_to(load, name):
    array = np.array([{"nested": [Visitor()]}])
    np.save("a.npy", array), np.savez("a.npz", array), array.dump("a.pkl")

    def read(**options):
        with open(name, "rb") as file:
            loaded = load(file, **options)
            return loaded["arr_0"] if name == "a.npz" else loaded

    with pytest.raises(ValueError, match=r"\.mkdir.*allow_pickle=True"):
        read()
    assert not os.path.exists("visited")
    read(allow_pickle=True)
    assert os.path.exists("visited")


def test_np_load_reads_arrays_containers_and_numbers(load, tmp_path):
    items = [np.arange(2), np.float32(1), {1}, 2j, b"\xff", OrderedDict(a=(1, None)), np.int8]
    np.save("a.npy", np.array(items, object))
    assert repr(load("a.npy").tolist()) == repr(items)
    (tmp_path / "old.pkl").write_bytes(OLD_ARRAY)
    assert load("old.pkl").tolist() == [200]
    (tmp_path / "new.pkl").write_bytes(pickle.dumps(np.arange(2), protocol=5))
    assert load("new.pkl").tolist() == [0, 1]


def test_a_file_cannot_make_an_array_of_addresses(load):
    np.save("a.npy", np.array([ArrayOfAddresses()]))
    with pytest.raises(ValueError, match=r"calls numpy\.ndarray"):
        load("a.npy")


def test_np_load_refuses_all_pickles_if_our_unpickler_is_not_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(pickle, "load", lambda f, **options: pickle.Unpickler(f, **options).load())
    np.save(tmp_path / "a.npy", {})
    with pytest.raises(ValueError, match="allow_pickle"):
        reading_plain_data(np.load)(tmp_path / "a.npy")
