"""What Theano saved opens, and gives Theano's numbers. `make.py` wrote the files."""

import io
import pickle
import pickletools
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.legacy.saved import unpicklers
from minitheano.misc import pkl_utils


def files_in(name):
    with zipfile.ZipFile(Path(__file__).with_name(f"{name}.zip")) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


FILES = {2: files_in("python2"), 3: files_in("python3")}
GRAPHS = FILES[2] | {f"{name}_in_python_3": FILES[3][name] for name in ["mlp", "draws"]}
TRAINED = ["logistic", "mlp", "lenet", "old_convolution", "autoencoder", "rnn", "truncated", "taps"]
TRAINED += ["assorted", "normalised", "mlp_in_python_3"]


@pytest.fixture(params=FILES)
def stored(request):
    return FILES[request.param]


def opened(data, count=1):
    file = io.BytesIO(data)
    found = [unpicklers.load(file) for _ in range(count)]
    return found if count > 1 else found[0]


def saved_again(model):
    data = pickle.dumps(model, 2)
    names = {text for op, text, _ in pickletools.genops(data) if op.name == "GLOBAL"}
    assert not [name for name in names if name.startswith(("theano", "minitheano.legacy"))]
    return pickle.loads(data)


def check_step(model, expected):
    f = theano.function(model["inputs"], model["outputs"], updates=model["updates"])
    for k, (ours, theirs) in enumerate(zip(f(*model["values"]), expected, strict=True)):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), k
        assert_allclose(ours, theirs, rtol=1e-6, atol=1e-12, err_msg=f"output {k}")


@pytest.mark.parametrize("name", [*TRAINED, "chain", "draws", "draws_in_python_3"])
def test_a_model_trains_on_and_is_saved_again(name):
    model, (first, second) = opened(GRAPHS[name], 2)
    check_step(model, first)
    check_step(saved_again(model), second)


@pytest.mark.parametrize("name", TRAINED)
def test_our_gradient_of_a_saved_graph_is_theanos(name):
    model, expected = opened(GRAPHS[name], 2)
    slopes = theano.grad(model["outputs"][0], model["params"])
    model["updates"] = [(p, p - 0.1 * g) for p, g in zip(model["params"], slopes, strict=True)]
    for results in expected:
        check_step(model, results)


def test_floatx_does_not_change_a_saved_graph():
    with theano.change_flags(floatX="float32"):
        model, expected = opened(GRAPHS["assorted"], 2)
        check_step(model, expected[0])


@pytest.mark.parametrize("name", ["logistic", "autoencoder"])
def test_a_saved_cost_gets_its_stable_form(name):
    model = opened(GRAPHS[name])
    for p in model["params"]:
        p.set_value(p.get_value() * 1e5)
    cost = model["outputs"][0]
    f = theano.function(model["inputs"], [cost, *theano.grad(cost, model["params"])])
    assert all(np.isfinite(result).all() for result in f(*model["values"]))


def test_activations_that_a_model_holds_build_new_graphs(stored):
    held = opened(stored["mlp"])["activations"]
    x, value = T.dmatrix(), np.array([[-1.0, 2]])
    e = np.exp(value)
    for activations in held, saved_again(held):
        results = theano.function([x], [f(x) for f in activations])(value)
        assert_allclose(results, [np.tanh(value), e / (1 + e), [[0, 2]], e / e.sum()])


def test_saved_streams_can_be_seeded(stored):
    model = opened(stored["draws"])
    numpys, mrg = model["streams"]
    numpys.seed(3)
    mrg.seed(4)
    f = theano.function([], model["outputs"])
    f()  # as before it was saved
    for ours, theirs in zip(f(), opened(stored["draws"], 2)[1][0], strict=True):
        assert_allclose(ours, theirs)


def test_a_compiled_function_updates_the_parameters_saved_with_it(stored):
    (f, params, values), (costs, U) = opened(stored["compiled"], 2)
    assert_allclose(f(*values)["cost"], costs[0])
    f, params = saved_again([f, params])
    assert_allclose(f(*values, rate=2)["cost"], costs[1])
    assert_allclose(params[0].get_value(), U)


def test_a_function_that_an_older_version_saved():
    (f, value), costs = opened(files_in("version_0.7")["function"], 2)
    assert_allclose([f(value), saved_again(f)(value)], costs)


def check_parameters(W, row, count, same, twin, product):
    assert (W.name, W.dtype, W.tag.note, W.trainable) == ("layer.W", "float32", "kept", True)
    assert (row.broadcastable, count.dtype, count.get_value()) == ((True, False), "int64", 7)
    assert same is W and twin is not W and not hasattr(W.tag, "trace")
    theano.function([], updates={W: 2 * W})()
    assert_array_equal(twin.get_value(), [[2, -4], [1, 6]])
    assert_array_equal(product.eval(), [[3, 2]])


@pytest.mark.filterwarnings("ignore:numpy.core")  # which protocol 5 of an older NumPy names
@pytest.mark.parametrize("unpickler", [unpicklers.Unpickler, unpicklers.PythonUnpickler])
def test_parameters_in_every_protocol(stored, unpickler):
    files = [data for name, data in stored.items() if name.startswith("parameters")]
    assert len(files) >= 3
    for data in files:
        check_parameters(*unpickler(io.BytesIO(data)).load())


def test_a_nodes_own_list_of_outputs(stored):
    assert theano.function([], opened(stored["node_first"]))() == [5, 1]


def test_an_untranslated_op_is_named_when_it_is_used(stored):
    model = opened(stored["untranslatable"])
    for W, x, product, patches in model, saved_again(model):
        assert_array_equal(W.get_value(), np.eye(2))
        assert_array_equal(product.eval({x: [[1, 2]]}), [[1, 2]])
        with pytest.raises(NotImplementedError, match=r"neighbours\.Images2Neibs"):
            patches.eval({x: np.eye(2)})
        with pytest.raises(NotImplementedError, match="Images2Neibs"):
            theano.grad(patches.sum(), W)


def test_a_value_that_is_no_real_tensor_can_be_read_and_is_never_dropped(stored):
    z = opened(stored["complex"])
    assert z.get_value() == [1j]
    with pytest.raises(pickle.PicklingError, match=r"z is a .*get_value"):
        pickle.dumps(z)


@pytest.mark.filterwarnings("ignore:Please import `csc_matrix`")  # SciPy's old module names
def test_a_sparse_shared_variable_opens_and_its_ops_are_not_taken_for_dense_ones(stored):
    s, product = opened(stored["sparse"])
    assert (s.name, s.format) == ("s", "csc")
    assert_array_equal((2 * saved_again(s)).eval().toarray(), [[0, 4], [6, 0]])
    with pytest.raises(NotImplementedError, match="which is sparse"):
        product.eval()


def test_archives(stored):
    model, file = pkl_utils.load(io.BytesIO(stored["archive"])), io.BytesIO()
    others = [theano.shared(1.0, "row"), theano.shared(2.0, "pkl"), np.arange(2)]
    pkl_utils.dump([model, others], file)
    check_parameters(*model)
    check_parameters(*pkl_utils.load(file)[0])
    file.seek(0)
    with np.load(file) as arrays:
        assert set(arrays) == {"layer.W", "row", "count", "row_2", "pkl_2", "array_0", "pkl"}
        assert_array_equal(arrays["layer.W"], [[1, -2], [0.5, 3]])


def test_an_archive_can_insist_on_names():
    def strict(archive):
        return pkl_utils.PersistentSharedVariableID(archive, False, False)

    with pytest.raises(ValueError, match="no name"):
        pkl_utils.dump(theano.shared(1.0), io.BytesIO(), persistent_id=strict)
    with pytest.raises(ValueError, match="the name 'W'"):
        pkl_utils.dump([theano.shared(1.0, "W") for _ in "ab"], io.BytesIO(), persistent_id=strict)


# Theano cannot write these without a GPU, so they are put together from pickle's instructions.


def piece(value):
    return value if isinstance(value, bytes) else pickle.dumps(value, 2)[2:-1]


def instance(path, **state):
    module, _, name = path.rpartition(".")
    pairs = b"".join(piece(key) + piece(value) for key, value in state.items())
    return f"c{module}\n{name}\n".encode() + b")\x81}(" + pairs + b"ub"


def on_gpu(package, prefix, array, **type_state):
    type = instance(f"{package}.type.{prefix}Type", broadcastable=(False,), **type_state)
    held = instance("theano.gof.link.Container", storage=b"]" + array + b"a", strict=False)
    module = "var" if prefix == "CudaNdarray" else "type"
    path = f"{package}.{module}.{prefix}SharedVariable"
    return instance(path, type=type, container=held, name="W", owner=None, index=None) + b"."


@pytest.mark.parametrize(
    ("package", "prefix", "kind", "context"),
    [
        ("theano.sandbox.cuda", "CudaNdarray", "cuda_ndarray", ()),
        ("theano.sandbox.gpuarray", "GpuArray", "gpuarray", (None,)),
        ("theano.gpuarray", "GpuArray", "gpuarray", ("dev1",)),
    ],
)
def test_parameters_saved_on_a_gpu(package, prefix, kind, context):
    value, type_state = np.float32([1, 2]), {"dtype": "float32"} if context else {}
    array = f"c{package}.type\n{prefix}_unpickler\n".encode() + piece((value, *context)) + b"R"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("pkl", on_gpu(package, prefix, f"P{kind}.W\n".encode(), **type_state))
        with archive.open("W", "w") as entry:
            entry.write(b"".join(pickle.dumps(name, 2) for name in context))
            np.save(entry, value)
    for W in opened(on_gpu(package, prefix, array, **type_state)), pkl_utils.load(file):
        theano.function([], updates={W: W * W})()
        assert (W.name, W.dtype, W.get_value().tolist()) == ("W", "float32", [1, 4])


def test_plain_pickle_opens_them_once_we_are_theano(stored, tmp_path):
    (tmp_path / "model.pkl").write_bytes(stored["parameters_2"])
    script = """if True:
        import sys, minitheano
        minitheano.install_as_theano()
        import pickle, _pickle
        assert "minitheano.legacy.saved.records" not in sys.modules
        for module in pickle, _pickle:
            print(module.load(open("model.pkl", "rb"))[-1].eval())
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"[[1.5", b"1.", b"]]"] * 2, done.stderr


@pytest.mark.parametrize("version", FILES)
def test_a_script_opens_its_own_classes(version, run, tmp_path):
    """The first pickle is read before anything has imported theano."""
    for name in "own_classes", "parameters_0":
        (tmp_path / name).write_bytes(FILES[version][name])
    (tmp_path / "main.py").write_text("""if True:
        from pickle import load
        print(load(open("parameters_0", "rb"))[2].get_value())
        import theano

        class Triple(theano.Op):
            itypes = otypes = [theano.tensor.dvector]

            def perform(self, node, inputs, outputs):
                outputs[0][0] = 3 * inputs[0]

        class Net:
            def __setstate__(self, state):
                self.predict = theano.function([state[0]], state[1])

        print(*load(open("own_classes", "rb")).predict([1, 2]))
    """)
    done = run("main.py")
    assert done.stdout.split() == ["7", "6.0", "12.0"], done.stderr
