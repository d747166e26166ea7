"""Matrix calculus: formulas as a cheat sheet has them, and equal to what the graph computes."""

import shutil
import subprocess

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import formula
from minitheano.tensor import dot, grad, hessian, jacobian, nnet
from minitheano.tensor.nlinalg import det, matrix_inverse, trace
from tests.study import subjects
from tests.study.test_formula import assert_prints_what_it_computes

s = T.dscalar("s")
x, v, b, y = T.dvectors("x", "v", "b", "y")
A, B, W = T.dmatrices("A", "B", "W")
SHAPES = {s: (), x: (3,), v: (3,), b: (2,), y: (2,), A: (3, 3), B: (3, 3), W: (2, 3)}


def random_values(seed):
    rng = np.random.default_rng(seed)
    return {variable: rng.uniform(-1, 1, shape) for variable, shape in SHAPES.items()}


def with_inverse(text):
    return text.replace("inv(", "matrix_inverse(")


CHEAT_SHEET = {
    "x > 0": lambda: grad(nnet.relu(x).sum(), x),
    "1 * (x > 0) - (x < 0)": lambda: grad((nnet.relu(x) + nnet.relu(-x)).sum(), x),
    "outer(y * (dot(W, x) + b > 0), x)": lambda: grad(y.dot(nnet.relu(W.dot(x) + b)), W),
    "x / norm(x)": lambda: grad(x.norm(2), x),
    "A / norm(A)": lambda: grad(A.norm(2), A),
    "sgn(x)": lambda: grad(x.norm(1), x),
    "2 * x": lambda: grad(x.norm(2) ** 2, x),
    "eye(len(x)) / norm(x) - outer(x, x) / norm(x) ** 3": lambda: hessian(x.norm(2), x),
    "B.T": lambda: grad(trace(dot(A, B)), A),
    "3 * dot(A.T, A.T)": lambda: grad(trace(A.dot(A).dot(A)), A),
    "one_hot(0, 2) + 2 * s * one_hot(1, 2)": lambda: jacobian(T.stack([s, s**2]), s),
    "B": lambda: grad(trace(dot(A.T, B)), A),
    "2 * A.T": lambda: grad(trace(dot(A, A)), A),
    "dot(A + A.T, B)": lambda: grad(trace(B.T.dot(A).dot(B)), B),
    "inv(A).T": lambda: grad(T.log(abs(det(A))), A),
    "det(A) * inv(A).T": lambda: grad(det(A), A),
    "-outer(dot(inv(A).T, x), dot(inv(A), v))": lambda: grad(x.dot(T.slinalg.solve(A, v)), A),
    "-dot(inv(A), dot(B, inv(A)))": lambda: T.Rop(matrix_inverse(A), A, B),
    "outer(x, v)": lambda: grad(x.dot(A).dot(v), A),
    "(A + A.T) / 2": lambda: hessian(0.5 * dot(x, dot(A, x)), x),
    "dot(A + A.T, v)": lambda: T.Rop(grad(x.dot(A).dot(x), x), x, v),
    "2 * dot(W.T, W)": lambda: hessian(((W.dot(x) - b) ** 2).sum(), x),
    "W": lambda: jacobian(W.dot(x), x),
    "dot(diag(1 - tanh(dot(W, x)) ** 2), W)": lambda: jacobian(T.tanh(W.dot(x)), x),
    "diag(softmax(x)) - outer(softmax(x), softmax(x))": lambda: jacobian(nnet.softmax(x)[0], x),
    "softmax(x) - one_hot(2, len(x))": lambda: grad(-T.log(nnet.softmax(x)[0, 2]), x),
    "diag(switch(x > 0, 2 * x, 1))": lambda: jacobian(T.switch(x > 0, x**2, x), x),
    "2 * (x - mean(x)) / len(x)": lambda: grad(x.var(), x),
    "stack([outer(one_hot(i, len(W)), x) for i in range(len(W))])": lambda: jacobian(W.dot(x), W),
    "trace(dot(diag(x), A)) + trace(B)": lambda: trace(T.diag(x).dot(A)) + trace(B.T),
    "2 * diag(x * diagonal(A))": lambda: jacobian(T.diag(A) * x**2, x),
    "0.2 * x + v / 3": lambda: (1 - 0.8) * x + (1 / 3) * v,
}


@pytest.mark.parametrize("text", CHEAT_SHEET)
def test_the_cheat_sheet(text):
    expression = CHEAT_SHEET[text]()
    assert str(assert_prints_what_it_computes(expression, random_values(0))) == with_inverse(text)


def random_expression(rng):
    """A random function of vectors and matrices, whose sides are not all of one length."""

    def pick(options):
        return options[rng.integers(len(options))]

    def of(shape, depth):
        def other(*shape):
            return of(shape, depth - pick([1, 1, 2]))

        def same():
            return other(*shape)

        def regular(n):
            return T.tanh(other(n, n)) + 4 * T.eye(n)

        if depth <= 0:
            leaves = [a for a in SHAPES if SHAPES[a] == shape]
            return pick(leaves or [W.T if shape == (3, 2) else W.dot(W.T)])
        n, first = pick([2, 3, 3]), shape[:1]
        forms = [
            *(lambda: same() + same(), lambda: same() - same(), lambda: same() * same()),
            *(lambda: same() * other(), lambda: other() - same(), lambda: -0.5 * same()),
            *(lambda: T.tanh(same()), lambda: nnet.relu(same() + 0.01), lambda: same() ** 2),
            lambda: T.switch(same() > 0.01, same(), pick([0, 1, same()])),
            lambda: T.maximum(same(), 0.01) / (1 + same() ** 2),
            lambda: T.ones_like(same()) * other(),
        ]
        own = {
            0: lambda: [
                *(lambda: other(n).dot(other(n)), lambda: trace(other(n, n))),
                *(lambda: (other(n) + 0.1).norm(pick([1, 2, 3])), lambda: other(n, 3).mean()),
                *(lambda: other(n).sum(), lambda: other(n)[pick([0, 1, -1])]),
                *(lambda: T.log(det(regular(n))), lambda: other(n).var()),
                lambda: T.log(T.exp(T.tanh(other(n))).sum()),
            ],
            1: lambda: [
                *(lambda: other(*first, n).dot(other(n)), lambda: other(n).dot(other(n, *first))),
                *(lambda: nnet.softmax(same())[0], lambda: nnet.logsoftmax(same()).flatten()),
                *(lambda: T.diag(other(*first, *first)), lambda: other(n, *first).sum(0)),
                *(lambda: T.slinalg.solve(regular(*first), same()), lambda: same()[::-1]),
                *(lambda: other(n, *first)[1], lambda: T.cumsum(same())),
                lambda: T.stack([other() for _ in range(*first)]),
                lambda: other(3)[3 - shape[0] :],
            ],
            2: lambda: [
                *[lambda: other(*first, n).dot(other(n, shape[1]))] * 2,
                *(lambda: other(*shape[::-1]).T, lambda: T.outer(*map(other, shape))),
                *(lambda: same() + other(shape[1]), lambda: same() * other(*first)[:, None]),
                *(lambda: T.diag(other(*first)).dot(same()), lambda: nnet.softmax(same())),
                *(lambda: matrix_inverse(regular(*first)).dot(same()), lambda: T.eye(*shape)),
            ],
        }[len(shape)]()
        return pick(pick([forms, own, own]))()

    return of


@pytest.mark.parametrize("seed", range(60))
def test_random_derivatives_print_what_they_compute(seed):
    rng, values = np.random.default_rng(seed), random_values(seed)
    of = random_expression(rng)
    cost, vector, matrix = of((), 3) + of((), 2), of((2 + seed % 2,), 3), of((2, 3), 2)
    loose = {"disconnected_inputs": "ignore"}
    for expression in [
        cost,
        grad(cost, [A, W][seed % 2], **loose),
        hessian(cost, x, **loose),
        jacobian(vector, x, **loose),
        jacobian([vector, matrix][seed % 2], [W, x, s][seed % 3], **loose),
        T.Rop(vector, [x, A], [v, B]),
    ]:
        assert "scan" not in str(assert_prints_what_it_computes(expression, values))


@pytest.mark.parametrize("seed", range(20))
def test_hessians_of_tensors_that_broadcast(seed):
    cost, (target,), values = subjects.random_model(seed)
    assert_prints_what_it_computes(hessian(cost, target), values, expand=seed % 2 == 0)


def test_a_jacobian_is_right_after_its_inputs_are_replaced():
    J = jacobian(T.tanh(W.dot(x)), x)
    cloned = theano.clone(J, {W: A.T})
    compiled = theano.function([A, x], J, givens={W: A.T})
    for copy in (cloned, compiled):
        assert str(formula(copy)) == "dot(diag(1 - tanh(dot(A.T, x)) ** 2), A.T)"


def test_a_matrix_that_is_known_not_to_be_square_is_not_taken_for_one():
    P, Q = theano.shared(np.ones((2, 3)), "P"), theano.shared(np.arange(12.0).reshape(3, 4), "Q")
    assert_prints_what_it_computes(grad(trace(P.dot(Q)), P), {})
    assert_prints_what_it_computes(T.eye(y.shape[0], x.shape[0]).dot(x), random_values(0))


def test_a_long_chain_of_products_and_transposes_is_written():
    chain = A
    for _ in range(150):
        chain = chain.dot(B).T
    assert_prints_what_it_computes(chain, {A: np.arange(9.0).reshape(3, 3), B: np.eye(3)[::-1]})


def recurrences():
    states, _ = theano.scan(lambda row, h: T.tanh(A.dot(h) + row), B, x)
    (pairs, _), _ = theano.scan(lambda p, q: (p + q * s, p), None, [x, v], n_steps=4)
    taps, _ = theano.scan(lambda p, q: p + q, None, {"initial": b, "taps": [-2, -1]}, n_steps=5)
    doubled, _ = theano.scan(
        lambda p: (2 * p, theano.scan_module.until(p > 3)), None, s**2, n_steps=9
    )
    nested, _ = theano.scan(lambda row: theano.reduce(lambda a, c: c * a + 1, row, s)[0], W)
    return [states, *grad(states[-1].sum(), [A, B, x]), pairs, taps, doubled, nested]


@pytest.mark.parametrize("expression", recurrences(), ids=range(8))
def test_a_loop_is_written_as_its_recurrence(expression):
    assert_prints_what_it_computes(expression, random_values(0))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_typesets(tmp_path):
    of = random_expression(np.random.default_rng(0))
    expressions = [build() for build in CHEAT_SHEET.values()] + recurrences()
    expressions += [jacobian(of((3,), 2), x, disconnected_inputs="ignore") for _ in range(20)]
    odd = [T.dvector(name) for name in subjects.ODD_NAMES if name.isascii()]
    expressions += [hessian((vector**3).mean(), vector) for vector in odd]
    body = "\n\n".join(rf"\[ {formula(expression).latex} \]" for expression in expressions)
    start = r"\documentclass{article} \usepackage{amsmath} \begin{document}"
    (tmp_path / "sheet.tex").write_text(start + body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "sheet.tex"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-1000:]
