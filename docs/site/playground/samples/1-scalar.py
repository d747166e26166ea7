# A scalar expression
import minitheano as theano
import minitheano.tensor as T

x = T.dscalar("x")
w = theano.shared(0.5, "w")
b = theano.shared(-0.25, "b")

y = T.tanh(w * x + b)
cost = (y - 1) ** 2

# The page shows `cost`, at these `values`.
values = {x: 2.0}

print("cost =", cost.eval(values).round(4))
