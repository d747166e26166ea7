"""Theano's `gpuarray` package, which says that there is no GPU."""

from minitheano.legacy.gpu import use
from minitheano.messages.public import publish_package

from . import basic_ops, dnn

pygpu = None
pygpu_activated = False

publish_package(__name__)
