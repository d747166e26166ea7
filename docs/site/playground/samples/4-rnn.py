# A recurrent network
import minitheano as theano
import minitheano.tensor as T

x = T.dvector("x")
w = theano.shared(0.5, "w")


def step(x_t, h_before):
    return T.tanh(w * h_before + x_t)


start = T.constant(0, dtype="float64")
h, _ = theano.scan(step, x, outputs_info=start)
cost = (h[-1] - 0.8) ** 2

# Each step of the loop adds its share to w's gradient.
values = {x: [1.0, -0.5, 0.25]}
rate = theano.shared(0.1, "rate")
updates = {w: w - rate * T.grad(cost, w)}

print("h =", h.eval(values).round(4))
