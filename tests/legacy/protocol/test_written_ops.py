"""Ops written for Theano, as its manual and research code write them."""

import copy
import pickle
import pickletools

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile.ops import ViewOp, as_op, view_op
from minitheano.gradient import DisconnectedType, NullTypeGradError, grad_undefined
from minitheano.tests import unittest_tools as utt

AT = np.array([0.5, 1.0, 2.0])


class Scale(theano.Op):
    """factor * x ** n."""

    __props__ = ("factor",)

    def __init__(self, factor):
        self.factor = factor

    def make_node(self, x, n):
        x, n = T.as_tensor_variable(x), T.as_tensor_variable(n)
        return theano.Apply(self, [x, n], [x.type()])

    def perform(self, node, inputs, storage):
        storage[0][0] = np.asarray(self.factor * inputs[0] ** inputs[1], node.outputs[0].dtype)

    def grad(self, inputs, adjoints):
        x, n = inputs
        return [adjoints[0] * n * self(x, n - 1), grad_undefined(self, 1, n, "n is a count.")]


class SinAndCos(theano.Op):
    __props__ = ()
    itypes, otypes = (T.dvector,), (T.dvector, T.dvector)

    def perform(self, node, inputs, storage):
        storage[0][0], storage[1][0] = np.sin(inputs[0]), np.cos(inputs[0])

    def L_op(self, inputs, outputs, adjoints):
        return [adjoints[0] * outputs[1] - adjoints[1] * outputs[0]]

    def infer_shape(self, node, shapes):
        return shapes * 2


class Reverse(ViewOp):
    __props__ = ("weight",)

    def __init__(self, weight):
        self.weight = weight

    def grad(self, inputs, adjoints):
        return [-self.weight * adjoints[0]]


@as_op(itypes=[T.dvector], otypes=[T.dscalar, T.lscalar])
def largest(values):
    return values.max(), values.argmax()


def vector_op(perform, **members):
    members = {"itypes": [T.dvector], "otypes": [T.dvector], "perform": perform, **members}
    return type("Mine", (theano.Op,), members)()


def doubling(self, node, inputs, storage):
    storage[0][0] = 2 * inputs[0]


def test_value_and_two_derivatives():
    x = T.dvector("x")
    y = Scale(2.0)(x, 3)
    slope = T.grad(y.sum(), x)
    got = theano.function([x], [y, slope, T.grad(slope.sum(), x)])(AT)
    assert_allclose(got, [2 * AT**3, 6 * AT**2, 12 * AT])
    utt.verify_grad(lambda x: Scale(2.0)(x, 3), [AT])
    utt.verify_grad(lambda x: Scale(2.0)(x, 3), [AT.astype("float32")])


def test_a_node_shows_the_op_that_was_written():
    x, out = T.dvector("x"), T.dvector("out")
    node = theano.Apply(Scale(2.0), [x, T.constant(2)], [out])
    assert out.owner is node and out.name == "out" and isinstance(node, theano.Apply)
    assert isinstance(node.op, Scale) and not isinstance(node.op, SinAndCos)
    assert node.op == Scale(2.0) == node.op != Scale(3.0) and node.op.factor == 2.0
    assert_allclose(node.op(x, 1).eval({x: AT}), 2 * AT)


def test_equal_ops_are_merged_and_others_are_not():
    x, n = T.dvector("x"), T.constant(2)
    f = theano.function([x], [Scale(factor)(x, n) for factor in (2.0, 2.0, 3.0)])
    assert_allclose(f(AT), [2 * AT**2, 2 * AT**2, 3 * AT**2])
    assert sum(isinstance(node.op, Scale) for node in f.maker.fgraph.toposort()) == 2


def test_an_output_does_not_inherit_the_length_of_a_constant():
    class Tail(theano.Op):
        def make_node(self, x):
            return theano.Apply(self, [x], [x.type()])

        def perform(self, node, inputs, storage):
            storage[0][0] = inputs[0][1:]

    assert_allclose((Tail()(T.constant(AT)) + np.ones(2)).eval(), [2, 3])


def test_several_outputs_of_which_one_is_unused():
    x = T.dvector("x")
    sin, cos = SinAndCos()(x)
    got = theano.function([x], [T.grad((sin * cos).sum(), x), T.grad(cos.sum(), x)])(AT)
    assert_allclose(got, [np.cos(2 * AT), -np.sin(AT)])


def test_a_rule_is_told_which_output_is_unused():
    class LossAndSlope(SinAndCos):
        default_output = 0

        def L_op(self, inputs, outputs, adjoints):
            assert isinstance(adjoints[1].type, DisconnectedType)
            return [adjoints[0] * outputs[1]]

    x = T.dvector("x")
    assert_allclose(T.grad(LossAndSlope()(x).sum(), x).eval({x: AT}), np.cos(AT))


@pytest.mark.parametrize("in_a_loop", [False, True])
def test_an_undefined_gradient_is_a_fault_only_where_it_is_asked_for(in_a_loop):
    x, n = T.dmatrix("x"), T.dscalar("n")
    y = theano.map(lambda r: Scale(1.0)(r, 2 * n), x)[0] if in_a_loop else Scale(1.0)(x, 2 * n)
    with pytest.raises(NullTypeGradError, match="n is a count"):
        T.grad(y.sum(), [x, n])
    assert "n is a count" in T.grad(y.sum(), n, null_gradients="return").type.why_null
    assert_allclose(T.grad(y.sum(), x).eval({x: [AT], n: 1}), [2 * AT])


def test_a_state_that_depends_on_no_target_needs_no_gradient():
    x, one = T.dvector("x"), T.constant(1.0, dtype="float64")
    (rows, _), _ = theano.scan(lambda h, n: [Scale(1.0)(h, n), n + 1], None, [x, one], n_steps=3)
    assert_allclose(T.grad(rows[-1].sum(), x).eval({x: AT}), 6 * AT**5)


def test_an_op_without_a_rule_blocks_only_the_gradients_through_it():
    x, w = T.dvector("x"), T.dscalar("w")
    cost = largest(x)[0] * w
    assert T.grad(cost, w).eval({x: AT, w: 1}) == 2
    with pytest.raises(NullTypeGradError, match="no grad method"):
        T.grad(cost, x)
    with pytest.raises(NullTypeGradError, match="undefined_grad"):
        T.grad(theano.gradient.undefined_grad(w) * 2, w)


def test_connection_pattern_disconnects():
    class Masked(Scale):
        def connection_pattern(self, node):
            return [[True], [False]]

    x, n = T.dvector("x"), T.dscalar("n")
    cost = Masked(1.0)(x, n).sum()
    with pytest.raises(theano.gradient.DisconnectedInputError):
        T.grad(cost, n)
    marker = T.grad(cost, n, disconnected_inputs="ignore", return_disconnected="Disconnected")
    assert isinstance(marker.type, DisconnectedType)


@pytest.mark.parametrize("in_a_loop", [False, True])
def test_forward_mode_uses_R_op(in_a_loop):
    op = vector_op(doubling, R_op=lambda self, inputs, points: [2 * points[0]])
    x, v = T.dvector("x"), T.dvector("v")
    y = theano.scan(op, outputs_info=x**2, n_steps=1)[0][0] if in_a_loop else op(x**2)
    assert_allclose(T.Rop(y, x, v).eval({x: AT, v: AT}), 4 * AT**2)


def test_R_op_may_give_None_for_an_integer_output():
    op = as_op(T.dvector, [T.dvector, T.lscalar])(lambda x: (2 * x, x.argmax()))
    op.R_op = lambda inputs, points: [2 * points[0], None]
    x, v = T.dvector("x"), T.dvector("v")
    assert_allclose(T.Rop(T.mul(*op(x)), x, v).eval({x: AT, v: AT}), 4 * AT)


def test_forward_mode_falls_back_on_grad():
    x, v = T.dvector("x"), T.dvector("v")
    assert_allclose(T.Rop(SinAndCos()(x)[0], x, v).eval({x: AT, v: AT}), AT * np.cos(AT))


def test_infer_shape_spares_the_computation():
    op = vector_op(lambda *_: pytest.fail("It ran."), infer_shape=lambda self, node, s: s)
    x = T.dvector("x")
    assert op(x).shape.eval({x: AT}).tolist() == [3]


def test_an_infer_shape_that_fails_is_passed_over():
    op, x = vector_op(doubling, infer_shape=lambda self, node, s: node.fgraph), T.dvector("x")
    assert op(x).shape.eval({x: AT}).tolist() == [3]


def test_a_name_stays_text_in_generated_code():
    op, x = vector_op(doubling, name="1 / 0\nraise SystemExit #"), T.dvector("x")
    assert_allclose(op(x).eval({x: AT}), 2 * AT)


class TestInferShape(utt.InferShapeTester):
    def test_a_wrong_one_is_found(self):
        x = T.dvector("x")
        self._compile_and_check([x], SinAndCos()(x), [AT], SinAndCos)
        wrong = vector_op(doubling, infer_shape=lambda self, node, s: [(s[0][0] + 1,)])
        with pytest.raises(AssertionError, match="infer_shape"):
            self._compile_and_check([x], [wrong(x)], [AT], type(wrong))


@pytest.mark.parametrize("declared", [{}, {"destroy_map": {0: [0]}}, {"view_map": {0: [0]}}])
def test_an_op_that_works_in_place_changes_nobody_elses_array(declared):
    def in_place(self, node, inputs, storage):
        inputs[0] *= 2
        storage[0][0] = inputs[0]

    op, x, w, held = vector_op(in_place, **declared), T.dvector("x"), theano.shared(AT), AT.copy()
    assert_allclose(theano.function([x], op(x) + x + op(w))(held), 5 * AT)
    assert_array_equal([held, w.get_value()], [AT, AT])


def test_an_array_that_the_op_keeps_is_not_overwritten():
    kept = AT.copy()
    op, x = vector_op(lambda self, node, inputs, out: out[0].__setitem__(0, kept)), T.dvector("x")
    assert_allclose(T.exp(op(x)).eval({x: AT}), np.exp(AT))
    assert_array_equal(kept, AT)


def test_an_op_can_refuse_to_be_folded():
    def counting(self, node, inputs, storage):
        self.calls += 1
        storage[0][0] = inputs[0] * self.calls

    op = vector_op(counting, calls=0, do_constant_folding=lambda self, node: False)
    f = theano.function([], op(AT))
    assert_allclose([f(), f()], [AT, 2 * AT])


@pytest.mark.parametrize(
    ("stored", "members", "error", "words"),
    [
        (None, {}, TypeError, "is missing"),
        (np.ones((2, 2)), {}, TypeError, r"declared as float64 \(\?\)"),
        (AT, {"otypes": [T.lvector]}, TypeError, "declared as int64"),
        (AT[:2], {"infer_shape": lambda self, node, s: s}, ValueError, "the length 3"),
        (AT, {"infer_shape": lambda self, node, s: [()]}, ValueError, "one length for each axis"),
        (AT, {"itypes": [T.dmatrix]}, TypeError, "input 0 of Mine"),
        (AT, {"itypes": [T.dvector] * 2}, ValueError, "takes 2 inputs"),
        (AT, {"itypes": None}, NotImplementedError, "make_node"),
        (AT, {"make_node": lambda s, x: theano.Apply(s, [x], [x])}, ValueError, "new variable"),
        (AT, {"make_node": lambda s, x: theano.Apply(s, [1], [x.type()])}, TypeError, "not int"),
    ],
)
def test_a_slip_is_named(stored, members, error, words):
    op = vector_op(lambda self, node, inputs, out: out[0].__setitem__(0, stored), **members)
    x = T.dvector("x")
    with pytest.raises(error, match=words):
        op(x).eval({x: AT})


def test_an_op_with_only_c_code_is_refused():
    class InC(theano.Op):
        itypes = otypes = (T.dvector,)

        def c_code(self, node, name, inputs, outputs, sub):
            return ""

    with pytest.raises(NotImplementedError, match=r"InC has no perform.*C code"):
        InC()(T.dvector())


def test_an_input_may_be_sparse_but_not_an_output():
    s, x, held = theano.sparse.csr_matrix("s"), T.dvector("x"), scipy.sparse.csr_matrix([AT])

    @as_op([s.type, T.dvector], T.dvector)
    def doubled_product(s, x):
        s.data *= 2
        return s @ x

    wrapped = theano.OpFromGraph([s, x], [doubled_product(s, x)])
    assert_allclose(theano.function([s, x], wrapped(s, x))(held, AT), [2 * AT @ AT])
    assert_array_equal(held.data, AT)
    with pytest.raises(NotImplementedError, match="sparse output"):
        view_op(s)


def test_gradient_reversal():
    x = T.dvector("x")
    cost = (Reverse(0.5)(x) ** 2).sum() + view_op(x).sum()
    value, slope = theano.function([x], [cost, T.grad(cost, x)])(AT)
    assert_allclose(value, (AT**2 + AT).sum())
    assert_allclose(slope, 1 - AT)


def model():
    x, inner, w = T.dvector("x"), T.dvector("inner"), theano.shared(2.0)
    scaled = theano.OpFromGraph([inner], [w * inner])
    rows, _ = theano.scan(lambda h: Scale(1.0)(h, 2), outputs_info=scaled(view_op(x)), n_steps=1)
    cost = Reverse(1.0)(rows).sum() + SinAndCos()(x)[0].sum()
    return x, cost, largest(x)[0] + as_op(T.dvector, T.dscalar)(np.median)(x)


@pytest.mark.parametrize("again", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_they_can_be_stored(again):
    x, cost, other = again(model())
    f = theano.function([x], [cost, other, T.grad(cost, x)])
    f(AT)
    value, other, slope = again(f)(AT)
    assert_allclose([value, other], [(4 * AT**2 + np.sin(AT)).sum(), 3])
    assert_allclose(slope, np.cos(AT) - 8 * AT)


def test_a_pickle_names_no_module_of_ours_but_one():
    words = {word for _, word, _ in pickletools.genops(pickle.dumps(model()))}
    assert {w for w in words if str(w).startswith("minitheano")} == {"minitheano.pickling"}


def test_the_study_tools_show_them():
    x = T.dvector("x")
    cost = (Scale(2.0)(x, 3) * SinAndCos()(x)[1]).sum()
    assert "Scale{factor=2.0}(x, 3)" in str(theano.formula(cost))
    assert "SinAndCos" in theano.formula(cost)._repr_latex_()
    assert "SinAndCos" in str(theano.explain(cost, x, {x: AT}))
    assert "SinAndCos" in theano.draw(cost).source
    assert "SinAndCos" in theano.printing.debugprint(cost, file="str")
    assert theano.check_grad(cost, x, {x: AT})
    assert not theano.check_grad(Reverse(1.0)(x).sum(), x, {x: AT})


def test_they_get_test_values():
    with theano.change_flags(compute_test_value="raise"):
        x = T.dvector("x")
        x.tag.test_value = AT
        assert_allclose(SinAndCos()(x)[1].tag.test_value, np.cos(AT))


def test_every_op_is_a_theano_op_but_not_one_of_its_subclasses():
    x = T.dvector("x")
    for y in T.exp(x), x.sum(), Scale(2.0)(x, 2):
        assert isinstance(y.owner.op, theano.Op)
    assert not isinstance(T.exp(x).owner.op, Scale) and not isinstance(x, theano.Op)
    again = theano.Apply(T.exp(x).owner.op, [x], [x.type()]).outputs[0]
    assert_allclose(again.eval({x: AT}), np.exp(AT))


def test_using_an_op_leaves_its_class_as_it_was():
    class Twice(Scale):
        pass

    classes = Twice, Scale, theano.Op, theano.Elementwise.__base__
    before = [dict(vars(kind)) for kind in classes]
    x = T.dvector("x")
    assert_allclose(T.grad(Twice(2.0)(x, 2).sum(), x).eval({x: AT}), 4 * AT)
    assert [dict(vars(kind)) for kind in classes] == before
