"""The parts of neural networks. Users reach them as `T.nnet` and `T.signal`.

activations.py         sigmoid, relu, softmax, and the cross-entropy losses
layers.py              batch normalisation, and other formulas made of several ops
windows.py             sliding windows in plain NumPy, used by the next two files
convolution.py         the convolution op, and the two ops of its gradient
pooling.py             the pooling ops, and those of their gradients
convolution_calls.py   conv2d and its relatives, which take Theano's arguments
pooling_calls.py       pool_2d and its relatives, likewise
variants.py            rarer kinds of convolution, and enlarging images
unshared.py            convolution with different filters at each place
neighbours.py          cutting images into patches
"""
