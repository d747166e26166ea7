"""The exceptions that Theano programs catch. Programs import them from `minitheano.errors`."""


class MissingInputError(Exception):
    """An output depends on a variable that is not among the function's inputs."""


class UnusedInputError(Exception):
    """No output or update depends on one of the function's inputs."""


class DisconnectedInputError(ValueError):
    """A gradient was asked for a variable that the cost does not depend on."""


class NullTypeGradError(TypeError):
    """A gradient was asked for that passes through an op whose derivative does not exist."""


class NotScalarConstantError(Exception):
    """`get_scalar_constant_value` was given a variable that is not one fixed number."""


class GradientError(Exception):
    """`verify_grad` found a gradient that disagrees with finite differences."""
