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

# The playground obeys the line above. Plain
# Python needs these arguments instead.
gradient = T.grad(cost, z, stabilize=stabilize)
as_written = theano.Mode().excluding("stabilize")
mode = None if stabilize else as_written

f = theano.function([z], [cost, gradient], mode)
print("cost and gradient:", *f(values[z]))
