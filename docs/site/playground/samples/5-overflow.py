# An overflowing sigmoid
import minitheano as theano
import minitheano.tensor as T

z = T.dscalar("z")
p = 1 / (1 + T.exp(-z))
cost = -T.log(p)

# exp(800) is too large for a float.
values = {z: -800.0}

# Set this to True, and run again.
stabilize = False

outputs = [cost, T.grad(cost, z)]
f = theano.function([z], outputs)
print("compiled, cost and gradient:", *f(values[z]))
