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
assert "float" not in dir(np) and not hasattr(np, "flaot") and np.random.rand() < 1
print(theano.__version__)
"""


def test_old_names_are_back_under_run_and_install_as_theano(command, python, tmp_path):
    (tmp_path / "main.py").write_text(SCRIPT)
    assert command("run", "main.py").stdout == "1.0.5\n"
    notebook = f"import minitheano; minitheano.install_as_theano(){SCRIPT}"
    assert python("-c", notebook).stdout == "1.0.5\n"


def test_importing_minitheano_changes_nothing(python):
    script = "import minitheano, numpy, time; print(hasattr(numpy, 'cast'), hasattr(time, 'clock'))"
    assert python("-c", script).stdout == "False False\n"


def test_a_python_3_program_loads_neither_numpy_nor_the_translator(command, tmp_path):
    (tmp_path / "main.py").write_text("import sys; print({'numpy', 'fissix'} & set(sys.modules))")
    assert command("run", "main.py").stdout == "set()\n"


def test_a_program_can_still_refuse_pickles(command, tmp_path):
    script = "import numpy as np; np.save('a.npy', {}); np.load('a.npy', allow_pickle=False)"
    (tmp_path / "main.py").write_text(script)
    assert "allow_pickle=False" in command("run", "main.py", status=1).stderr


def test_scipys_image_functions(command, tmp_path):
    """The expected values are those of SciPy 1.2."""
    (tmp_path / "main.py").write_text(
        "import numpy as np\nfrom scipy.misc import imread, imresize, imsave, logsumexp\n"
        "imsave('a.png', np.array([[0., 1], [2, 4]]))\n"
        "print(imread('a.png').tolist(), imresize(imread('a.png'), 2., 'nearest')[3].tolist())"
    )
    assert command("run", "main.py").stdout == "[[0, 64], [128, 255]] [128, 128, 255, 255]\n"


# The signs along the first row of u, from NumPy 1.16.6.
OLD_SIGNS = {
    (3, 3): "---",
    (8, 8): "-+--+---",
    (17, 17): "+++-+-++--+---+--",
    (25, 25): "-+----+---++--++-++-+-+--",
    (9, 7): "-++--++",
    (20, 4): "-+--",
    (6, 8): "+++-++",
    (4, 16): "--++",
    (32, 32): "-+++--+++--+-+-+--++-++-++-+----",
}
SIGNS = f"""
import numpy as np
for shape in {list(OLD_SIGNS)}:
    a = np.random.RandomState(1).randn(*shape)
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    assert np.allclose(u * s @ vh, a) and np.allclose(np.linalg.svd(a)[0][:, : len(s)], u)
    print("".join("+" if x > 0 else "-" for x in u[0]))
for a in [np.zeros((3, 3)), np.eye(4), np.ones((5, 3), int), np.ones((2, 3, 3)), 1e200 * np.tri(4)]:
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    assert np.allclose(u * s[..., None, :] @ vh, a, atol=1e-9 * abs(a).max())
"""


def test_singular_vectors_have_their_old_signs(command, tmp_path):
    (tmp_path / "main.py").write_text(SIGNS)
    done = command("run", "main.py")
    assert (done.stdout.split(), done.stderr) == (list(OLD_SIGNS.values()), "")
